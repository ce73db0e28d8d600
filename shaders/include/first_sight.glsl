// Chooses the early phase's occluders among instances that the last frame could not see, as after
// a cut: those with little in front of them. The rest wait for the late phase, so a wrong guess
// costs only time.
//
// Instance groups add the area that they cover to a coarse grid over the picture and its depth.
#ifndef FIRST_SIGHT_GLSL
#define FIRST_SIGHT_GLSL

#include "box_cull.glsl"

// What a cell holds for one layer over its whole tile.
const float ONE_LAYER = 1024.0;
// Small things scattered at random leave a gap in 1 of e^N pixels after N layers.
const float LAYERS_OF_SMALL_THINGS = 5.0;
// Things of half a tile or more leave few gaps between them.
const float LAYERS_OF_LARGE_THINGS = 1.5;
const vec2 COVER_TILES = vec2(COVER_COLUMNS, COVER_ROWS);

uvec2 tile_at(vec2 ndc) {
    return uvec2(clamp((ndc * 0.5 + 0.5) * COVER_TILES, vec2(0.0), COVER_TILES - 1.0));
}

uint first_cell(uvec2 tile) {
    return (tile.y * COVER_COLUMNS + tile.x) * COVER_SLICES;
}

// Finer near the camera, where things are larger.
uint slice_at(vec3 relative) {
    return min(uint(sqrt(depth_share(relative)) * float(COVER_SLICES)), COVER_SLICES - 1);
}

vec2 size_in_tiles(Footprint print) {
    return (print.ndc.zw - print.ndc.xy) * 0.5 * COVER_TILES;
}

void add_cover(Footprint print, vec3 relative_center, float area) {
    vec2 tiles_a_unit = frame.focal_px / to_clip(frame.now, relative_center).w * COVER_TILES / vec2(frame.size);
    // The corners of a footprint are mostly empty, so the area goes to its middle half.
    vec4 middle = mix(print.ndc, print.ndc.zwxy, 0.25);
    uvec2 low = tile_at(middle.xy), high = tile_at(middle.zw);
    vec2 tiles = max(vec2(high - low + 1), size_in_tiles(print) * 0.5);
    float layers = min(area * tiles_a_unit.x * tiles_a_unit.y / (tiles.x * tiles.y), 1.0);
    uint slice = slice_at(relative_center);
    for (uint y = low.y; y <= high.y; y++) {
        for (uint x = low.x; x <= high.x; x++) {
            atomicAdd(counters.cover[first_cell(uvec2(x, y)) + slice], uint(layers * ONE_LAYER + 0.5));
        }
    }
}

bool is_likely_occluder(Footprint print, vec3 relative_center, float radius) {
    uint first = first_cell(tile_at((print.ndc.xy + print.ndc.zw) * 0.5));
    uint own_slice = slice_at(relative_center - frame.forward * radius), in_front = 0;
    for (uint slice = 0; slice < COVER_SLICES; slice++) {
        in_front += slice < own_slice ? counters.cover[first + slice] : 0;
    }
    bool large = any(greaterThan(size_in_tiles(print), vec2(0.5)));
    return float(in_front) < (large ? LAYERS_OF_LARGE_THINGS : LAYERS_OF_SMALL_THINGS) * ONE_LAYER;
}

#endif
