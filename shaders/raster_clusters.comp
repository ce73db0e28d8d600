#version 460
// Rasterises one cluster a workgroup and one small triangle an invocation. Larger triangles are
// queued for raster_large.comp, so that none of them stalls its neighbours: slivers in bundles, others alone.
// Variants: MASKED, TEXTURED, FULL

#include "small_triangle.glsl"
#include "cluster_screen.glsl"
#include "compact.glsl"
#include "lists.glsl"
#include "tally.glsl"

layout(local_size_x = RASTER_THREADS) in;

// Up to this size, edge functions fit 32 bits.
const int SMALL_SPAN_SUBPIXELS = 96 * SUBPIXELS;

// Around more samples than this, the wait for one invocation costs more than the queue.
const int MOST_SMALL_SAMPLES = 128;
// Each sample of a masked triangle also waits for its texture.
const int MOST_SMALL_MASKED_SAMPLES = 16;

// A sliver has at most this many lines and covered samples together.
const int MOST_SLIVER_STEPS = 384;
const int MASKED_SAMPLE_STEPS = MOST_SMALL_SAMPLES / MOST_SMALL_MASKED_SAMPLES;
const int SLIVER_SPAN_SUBPIXELS = 1024 * SUBPIXELS;
// Each gets an eighth of a workgroup, or more.
const uint SLIVERS_A_BUNDLE = 8;

const uint SMALL = 0;
const uint SLIVER = 1;
const uint LARGE = 2;

shared uint slivers[CLUSTER_SIZE / 32];

// `route` is NONE unless the triangle is kept.
uint classify(uvec3 corners, bool double_sided, bool masked, out uint route) {
    route = NONE;
    ScreenVertex a = shared_vertex(corners.x), b = shared_vertex(corners.y), c = shared_vertex(corners.z);
    ivec2 low = min(a.xy, min(b.xy, c.xy)), high = max(a.xy, max(b.xy, c.xy));
    if ((a.outside & b.outside & c.outside & OUTSIDE_PLANES) != 0) return OFF_SCREEN;
    if (((a.outside | b.outside | c.outside) & (OFF_GRID | OUTSIDE_DEPTH_RANGE)) != 0) {
        route = LARGE;
        return KEPT;
    }

    int span = max(high.x - low.x, high.y - low.y), area = small_area(a, b, c);
    if (span > SMALL_SPAN_SUBPIXELS) {
        int64_t whole = int64_t(b.xy.x - a.xy.x) * (c.xy.y - a.xy.y) - int64_t(b.xy.y - a.xy.y) * (c.xy.x - a.xy.x);
        area = int(clamp(whole, int64_t(-0x7FFFFFFF), int64_t(0x7FFFFFFF)));
    }
    PixelRect rect = samples_within(low, high);
    if (area > 0 && !double_sided) return BACK_FACING;
    if (area == 0 || is_empty(rect)) return NO_SAMPLE;

    ivec2 size = rect.high - rect.low + 1;
    route = SMALL;
    if (span > SMALL_SPAN_SUBPIXELS || size.x * size.y > (masked ? MOST_SMALL_MASKED_SAMPLES : MOST_SMALL_SAMPLES)) {
        int covered = abs(area) >> (2 * SUBPIXEL_BITS + 1), work = masked ? MASKED_SAMPLE_STEPS * covered : covered;
        route = span <= SLIVER_SPAN_SUBPIXELS && max(size.x, size.y) + work <= MOST_SLIVER_STEPS ? SLIVER : LARGE;
    }
    return KEPT;
}

void queue_slivers(uint first_id, uint waiting) {
    while (waiting != 0) {
        uint rest = waiting;
        for (uint taken = 0; taken < SLIVERS_A_BUNDLE; taken++) rest &= rest - 1;
        append_if(true, LIST_LARGE_TRIANGLES + pass.phase, uvec2(first_id, waiting ^ rest));
        waiting = rest;
    }
}

void main() {
    uint item = list_item(LIST_COMPUTE + pass.phase, workgroup_index());
    if (item == NONE) return;
    Drawn drawn = load_drawn(item);
    if (gl_LocalInvocationIndex == 0) survivor_count = 0;
    if (gl_LocalInvocationIndex < slivers.length()) slivers[gl_LocalInvocationIndex] = 0;
    for (uint v = gl_LocalInvocationIndex; v < vertex_count(drawn.cluster); v += RASTER_THREADS) {
        share_vertex(v, to_screen(clip_position(drawn, v)));
    }
    barrier();

    bool masked = (drawn.instance.flags & CLASS_MASKED) != 0;
    uint tallies = 0;
    for (uint t = gl_LocalInvocationIndex; t < triangle_count(drawn.cluster); t += RASTER_THREADS) {
        uvec3 corners = read_corners(drawn, t);
        uint route;
        tallies += tally_triangle(classify(corners, is_double_sided(drawn.instance), masked, route));
        survive_if(route == SMALL, corners, t);
        if (route == SLIVER) atomicOr(slivers[t / 32], 1u << t % 32);
        append_if(route == LARGE, LIST_LARGE_TRIANGLES + pass.phase, uvec2(pack_id(item, t), 0));
    }
    report_triangles(tallies);
    barrier();

    uint word = gl_LocalInvocationIndex;
    if (word < slivers.length()) queue_slivers(pack_id(item, 32 * word), slivers[word]);
    for (uint slot = gl_LocalInvocationIndex; slot < survivor_count; slot += RASTER_THREADS) {
        uvec4 triangle = survivor(slot);
        Fragments fragments = prepare_fragments(pack_id(item, triangle.w), drawn, triangle.xyz);
        fill_small(fragments, shared_vertex(triangle.x), shared_vertex(triangle.y), shared_vertex(triangle.z));
    }
}
