#version 460
// Rasterises one large triangle, one tile of a very large one, or one bundle of slivers, a workgroup.
//
// Run over LIST_LARGE_TRIANGLES, it fills a triangle of few tiles itself and queues the tiles of
// any other; run over LIST_TILES, it fills those.
// Variants: MASKED, TEXTURED, FULL

#include "large_triangle.glsl"
#include "lists.glsl"
#include "small_triangle.glsl"

layout(local_size_x = CLUSTER_THREADS) in;

const int BLOCK_PX = 8;
const int TILE_PX = int(RASTER_TILE_PX);
const int TILE_BLOCKS = TILE_PX / BLOCK_PX;
const int MOST_UNQUEUED_TILES = 2;
const int BLOCK_WORDS = TILE_BLOCKS * TILE_BLOCKS / 32;

// BLOCK_WORDS of them. Not an array: see layout.glsl.
shared uvec2 touched_blocks;

ivec2 unflatten(int index, int width) {
    return ivec2(index % width, index / width);
}

// Tiles start at the triangle's own box, on whole blocks.
ivec2 tile_origin(LargeTriangle triangle, ivec2 tile) {
    return (triangle.rect.low & -BLOCK_PX) + tile * TILE_PX;
}

void fill_tile(LargeTriangle triangle, Fragments fragments, ivec2 origin) {
    int thread = int(gl_LocalInvocationIndex);
    TileTriangle tile = enter_tile(triangle, origin);
    ivec2 first = triangle.rect.low - origin, last = triangle.rect.high - origin;

    barrier();
    if (thread < BLOCK_WORDS) touched_blocks[thread] = 0;
    barrier();
    [[unroll]] for (int word = 0; word < BLOCK_WORDS; word++) {
        ivec2 low = unflatten(word * 32 + thread, TILE_BLOCKS) * BLOCK_PX;
        bool touched = all(lessThanEqual(low, last)) && touches(tile, low, low + BLOCK_PX - 1);
        uint bits = subgroupOr(touched ? 1u << thread : 0);
        if (subgroupElect()) atomicOr(touched_blocks[word], bits);
    }
    barrier();

    for (int word = 0; word < BLOCK_WORDS; word++) {
        for (uint bits = touched_blocks[word]; bits != 0; bits &= bits - 1) {
            ivec2 block = unflatten(word * 32 + findLSB(bits), TILE_BLOCKS) * BLOCK_PX;
            [[unroll]] for (int part = 0; part < BLOCK_PX * BLOCK_PX; part += int(CLUSTER_THREADS)) {
                ivec2 offset = block + unflatten(part + thread, BLOCK_PX);
                ivec3 edges = tile.edges + tile.edges_dx * offset.x + tile.edges_dy * offset.y;
                ivec2 margins = (offset - first) | (last - offset);
                if ((edges.x | edges.y | edges.z | margins.x | margins.y) < 0) continue;
                precise float depth =
                    fma(float(offset.x), tile.depth.y, fma(float(offset.y), tile.depth.z, tile.depth.x));
                // Occlusion tests rely on a triangle staying between its corners' depths.
                depth = clamp(depth, triangle.depth_range.x, triangle.depth_range.y);
                // Clipping at the near and far planes, a sample at a time.
                if (depth > 0.0 && depth <= 1.0) write_sample(fragments, origin + offset, depth);
            }
        }
    }
}

void queue_tiles(LargeTriangle triangle, uint id, ivec2 tiles) {
    for (int index = int(gl_LocalInvocationIndex); index < tiles.x * tiles.y; index += int(CLUSTER_THREADS)) {
        ivec2 tile = unflatten(index, tiles.x);
        bool touched = touches(enter_tile(triangle, tile_origin(triangle, tile)), ivec2(0), ivec2(TILE_PX - 1));
        append_if(touched, LIST_TILES + pass.phase, uvec2(id, tile.y << 16 | tile.x));
    }
}

// The invocations are shared out evenly among the slivers.
void fill_bundle(Drawn drawn, uint first_id, uint bundle) {
    int thread = int(gl_LocalInvocationIndex), each = int(CLUSTER_THREADS) / bitCount(bundle);
    for (int skipped = 0; skipped < thread / each; skipped++) bundle &= bundle - 1;
    if (bundle == 0) return;
    uint id = first_id + findLSB(bundle);
    uvec3 corners = read_corners(drawn, id_local(id));
    mat3x4 clip = corner_clips(corner_positions(drawn, corners));
    fill_sliver(prepare_fragments(id, drawn, corners), to_screen(clip[0]), to_screen(clip[1]), to_screen(clip[2]),
        thread % each, each);
}

void main() {
    uint item = list_item(pass.selector + pass.phase, workgroup_index());
    if (item == NONE) return;
    uvec2 work = items[item];
    Drawn drawn = load_drawn(id_item(work.x));
    if (pass.selector == LIST_LARGE_TRIANGLES && work.y != 0) {
        fill_bundle(drawn, work.x, work.y);
        return;
    }
    uvec3 corners = read_corners(drawn, id_local(work.x));
    LargeTriangle triangle = set_up(corner_positions(drawn, corners), is_double_sided(drawn.instance));
    if (is_empty(triangle.rect)) return;

    ivec2 first_tile = ivec2(work.y & 0xFFFF, work.y >> 16);
    ivec2 tiles =
        pass.selector == LIST_TILES ? ivec2(1) : (triangle.rect.high - tile_origin(triangle, ivec2(0))) / TILE_PX + 1;
    if (tiles.x * tiles.y > MOST_UNQUEUED_TILES) {
        queue_tiles(triangle, work.x, tiles);
        return;
    }
    Fragments fragments = prepare_fragments(work.x, drawn, corners);
    for (int index = 0; index < tiles.x * tiles.y; index++) {
        fill_tile(triangle, fragments, tile_origin(triangle, first_tile + unflatten(index, tiles.x)));
    }
}
