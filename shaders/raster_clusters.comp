#version 460
// Rasterises one cluster a workgroup and one small triangle an invocation. Larger triangles are
// queued for raster_large.comp, so that none of them stalls its neighbours.
// Variants: MASKED, TEXTURED, FULL

#include "raster.glsl"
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

// Positive for a back face, since Y points down.
int small_area(ScreenVertex a, ScreenVertex b, ScreenVertex c) {
    ivec2 ab = b.xy - a.xy, ac = c.xy - a.xy;
    return ab.x * ac.y - ab.y * ac.x;
}

uint classify(uvec3 corners, bool double_sided, int most_small_samples, out bool small) {
    small = false;
    ScreenVertex a = shared_vertex(corners.x), b = shared_vertex(corners.y), c = shared_vertex(corners.z);
    ivec2 low = min(a.xy, min(b.xy, c.xy)), high = max(a.xy, max(b.xy, c.xy));
    if ((a.outside & b.outside & c.outside & OUTSIDE_PLANES) != 0) return OFF_SCREEN;
    if (((a.outside | b.outside | c.outside) & (OFF_GRID | OUTSIDE_DEPTH_RANGE)) != 0) return KEPT;

    bool short_edges = all(lessThanEqual(high - low, ivec2(SMALL_SPAN_SUBPIXELS)));
    int facing = small_area(a, b, c);
    if (!short_edges) {
        facing = int(sign(int64_t(b.xy.x - a.xy.x) * (c.xy.y - a.xy.y) - int64_t(b.xy.y - a.xy.y) * (c.xy.x - a.xy.x)));
    }
    PixelRect rect = samples_within(low, high);
    ivec2 size = rect.high - rect.low + 1;
    uint verdict = facing > 0 && !double_sided ? BACK_FACING : facing == 0 || is_empty(rect) ? NO_SAMPLE : KEPT;
    small = verdict == KEPT && short_edges && size.x * size.y <= most_small_samples;
    return verdict;
}

void fill(Fragments fragments, uvec3 corners) {
    ScreenVertex a = shared_vertex(corners.x), b = shared_vertex(corners.y), c = shared_vertex(corners.z);
    PixelRect rect = samples_within(min(a.xy, min(b.xy, c.xy)), max(a.xy, max(b.xy, c.xy)));
    int area = small_area(a, b, c), facing = sign(area);
    // Each edge is named for the corner opposite it, whose weight its function is.
    ivec2 ga = edge_gradient(b.xy, c.xy) * facing, gb = edge_gradient(c.xy, a.xy) * facing, gc = -ga - gb;
    ivec3 gradient_x = ivec3(ga.x, gb.x, gc.x), gradient_y = ivec3(ga.y, gb.y, gc.y);
    ivec2 p = sample_position(rect.low) - a.xy;
    ivec3 edges = gradient_x * p.x + gradient_y * p.y + ivec3(abs(area) + edge_bias(ga), edge_bias(gb), edge_bias(gc));
    precise vec2 slopes = (vec2(b.depth, c.depth) - a.depth) / float(abs(area));

    // One loop, not two: invocations with boxes of different shapes then stay in step.
    int width = rect.high.x - rect.low.x + 1;
    ivec3 step_x = gradient_x * SUBPIXELS, next_row = gradient_y * SUBPIXELS - step_x * width;
    ivec2 pixel = rect.low;
    do {
        if ((edges.x | edges.y | edges.z) >= 0) {
            precise float depth = fma(float(edges.y), slopes.x, fma(float(edges.z), slopes.y, a.depth));
            write_sample(fragments, pixel, abs(depth));
        }
        edges += step_x;
        if (++pixel.x > rect.high.x) {
            edges += next_row;
            pixel = ivec2(rect.low.x, pixel.y + 1);
        }
    } while (pixel.y <= rect.high.y);
}

void main() {
    uint item = list_item(LIST_COMPUTE + pass.phase, workgroup_index());
    if (item == NONE) return;
    Drawn drawn = load_drawn(item);
    if (gl_LocalInvocationIndex == 0) survivor_count = 0;
    for (uint v = gl_LocalInvocationIndex; v < vertex_count(drawn.cluster); v += RASTER_THREADS) {
        share_vertex(v, to_screen(clip_position(drawn, v)));
    }
    barrier();

    int most_small_samples =
        (drawn.instance.flags & CLASS_MASKED) != 0 ? MOST_SMALL_MASKED_SAMPLES : MOST_SMALL_SAMPLES;
    uint tallies = 0;
    for (uint t = gl_LocalInvocationIndex; t < triangle_count(drawn.cluster); t += RASTER_THREADS) {
        uvec3 corners = read_corners(drawn, t);
        bool small;
        uint verdict = classify(corners, is_double_sided(drawn.instance), most_small_samples, small);
        tallies += tally_triangle(verdict);
        survive_if(small, corners, t);
        append_if(verdict == KEPT && !small, LIST_LARGE_TRIANGLES + pass.phase, uvec2(pack_id(item, t), 0));
    }
    report_triangles(tallies);
    barrier();

    for (uint slot = gl_LocalInvocationIndex; slot < survivor_count; slot += RASTER_THREADS) {
        uvec4 triangle = survivor(slot);
        fill(prepare_fragments(pack_id(item, triangle.w), drawn, triangle.xyz), triangle.xyz);
    }
}
