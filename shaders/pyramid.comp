#version 460
// Builds the whole depth pyramid in one dispatch. Each workgroup reduces a tile to one texel;
// the one that finishes last reduces those texels. None waits for another.

#include "nearest.glsl"

const uint SIDE = 16;
layout(local_size_x = SIDE * SIDE) in;

VIEW(BINDING_PYRAMID) restrict coherent buffer PyramidBlock { float pyramid[]; };

// Each invocation reduces 4x4 pixels to levels 0 and 1; the workgroup makes four more.
const uint TILE_LEVELS = 6;

shared float reduced[2][SIDE * SIDE];
shared bool is_last;

float farthest(vec4 depths) {
    return min(min(depths.x, depths.y), min(depths.z, depths.w));
}

void store(uint level, uvec2 texel, float depth) {
    PyramidLevel place = frame.pyramid[level];
    if (all(lessThan(texel, place.size))) pyramid[place.first + texel.y * place.size.x + texel.x] = depth;
}

// Reads past an edge repeat it, which changes no minimum.
float load(uint level, uvec2 texel) {
    PyramidLevel place = frame.pyramid[level];
    texel = min(texel, place.size - 1);
    return pyramid[place.first + texel.y * place.size.x + texel.x];
}

float reprojected(uvec2 texel) {
    uvec2 size = frame.pyramid[SEED_LEVEL].size;
    texel = min(texel, size - 1);
    return pyramid[frame.first_seed_texel + texel.y * size.x + texel.x];
}

float depth_at(uvec2 pixel) {
    return nearest_depth_at(ivec2(min(pixel, frame.size - 1)));
}

uvec2 quarter(uvec2 texel, uint index) {
    return 2 * texel + uvec2(index & 1, index >> 1);
}

void reduce_tile(uint thread) {
    uvec2 texel = gl_WorkGroupID.xy * SIDE + uvec2(thread % SIDE, thread / SIDE);
    vec4 quarters;
    [[unroll]] for (uint q = 0; q < 4; q++) {
        vec4 depths;
        [[unroll]] for (uint p = 0; p < 4; p++) depths[p] = depth_at(quarter(quarter(texel, q), p));
        quarters[q] = farthest(depths);
    }
    if (pass.selector == PYRAMID_SEEDED) quarters = max(quarters, reprojected(texel));
    [[unroll]] for (uint q = 0; q < 4; q++) store(0, quarter(texel, q), quarters[q]);
    store(1, texel, reduced[1][thread] = farthest(quarters));

    [[unroll]] for (uint level = 2; level < TILE_LEVELS; level++) {
        barrier();
        uint side = SIDE >> (level - 1);
        if (thread >= side * side) continue;
        uvec2 local = uvec2(thread % side, thread / side);
        [[unroll]] for (uint q = 0; q < 4; q++) {
            uvec2 finer = quarter(local, q);
            quarters[q] = reduced[~level & 1][finer.y * 2 * side + finer.x];
        }
        store(level, gl_WorkGroupID.xy * side + local, reduced[level & 1][thread] = farthest(quarters));
    }
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    if (pass.selector == PYRAMID_AFTER_LATE
        && counters.lists[LIST_HARDWARE + PHASE_LATE].asked + counters.lists[LIST_COMPUTE + PHASE_LATE].asked == 0) return;
    reduce_tile(thread);

    // This invocation wrote the tile's last texel, the only one that another workgroup reads.
    if (thread == 0) {
        memoryBarrierBuffer();
        is_last = atomicAdd(counters.pyramid_tiles_done, 1) == gl_NumWorkGroups.x * gl_NumWorkGroups.y - 1;
        if (is_last) counters.pyramid_tiles_done = 0;
    }
    barrier();
    if (!is_last) return;

    for (uint level = TILE_LEVELS; level < frame.pyramid_levels; level++) {
        memoryBarrierBuffer();
        barrier();
        uvec2 size = frame.pyramid[level].size;
        for (uint index = thread; index < size.x * size.y; index += SIDE * SIDE) {
            uvec2 texel = uvec2(index % size.x, index / size.x);
            vec4 quarters;
            [[unroll]] for (uint q = 0; q < 4; q++) quarters[q] = load(level - 1, quarter(texel, q));
            store(level, texel, farthest(quarters));
        }
    }
}
