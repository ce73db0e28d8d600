#version 460
// Rasterises one cluster a workgroup and one small triangle an invocation. Larger triangles are
// queued for raster_large.comp, so that none of them stalls its neighbours.
// Variants: MASKED, TEXTURED

#include "raster.glsl"
#include "cluster_screen.glsl"
#include "lists.glsl"
#include "tally.glsl"

// Up to this size, edge functions fit 32 bits.
const int SMALL_SPAN_SUBPIXELS = 96 * SUBPIXELS;

// The triangle is clockwise on screen.
void fill(Fragments fragments, ScreenVertex a, ScreenVertex b, ScreenVertex c, int area, PixelRect rect) {
    // Each edge is named for the corner opposite it, whose weight its function is.
    ivec2 ga = edge_gradient(b.xy, c.xy), gb = edge_gradient(c.xy, a.xy), gc = edge_gradient(a.xy, b.xy);
    ivec3 gradient_x = ivec3(ga.x, gb.x, gc.x), gradient_y = ivec3(ga.y, gb.y, gc.y);
    ivec2 p = sample_position(rect.low);
    ivec3 row = gradient_x * (p.x - ivec3(b.xy.x, c.xy.x, a.xy.x)) + gradient_y * (p.y - ivec3(b.xy.y, c.xy.y, a.xy.y))
        + ivec3(edge_bias(ga), edge_bias(gb), edge_bias(gc));
    precise vec2 slopes = (vec2(b.depth, c.depth) - a.depth) / float(area);

    // One loop, not two: invocations with boxes of different shapes then stay in step.
    ivec2 size = rect.high - rect.low + 1;
    ivec3 step_x = gradient_x * SUBPIXELS, next_row = gradient_y * SUBPIXELS - step_x * (size.x - 1);
    ivec3 edges = row;
    ivec2 pixel = rect.low;
    for (int left = size.x * size.y; left > 0; left--) {
        if ((edges.x | edges.y | edges.z) >= 0) {
            precise float depth = fma(float(edges.y), slopes.x, fma(float(edges.z), slopes.y, a.depth));
            write_sample(fragments, pixel, depth);
        }
        bool wraps = pixel.x == rect.high.x;
        edges += wraps ? next_row : step_x;
        pixel = wraps ? ivec2(rect.low.x, pixel.y + 1) : ivec2(pixel.x + 1, pixel.y);
    }
}

uint draw_if_small(Drawn drawn, uint id, out bool large) {
    large = false;
    uvec3 corners = read_corners(drawn, id_local(id));
    ScreenVertex a = shared_vertex(corners.x), b = shared_vertex(corners.y), c = shared_vertex(corners.z);
    if ((a.outside & b.outside & c.outside & OUTSIDE_PLANES) != 0) return OFF_SCREEN;
    if (((a.outside | b.outside | c.outside) & OFF_GRID) != 0) {
        large = true;
        return KEPT;
    }

    ivec2 ab = b.xy - a.xy, ac = c.xy - a.xy;
    int64_t area = int64_t(ab.x) * ac.y - int64_t(ab.y) * ac.x;
    // With Y down, a front face has a negative cross product.
    if (area > 0 && !is_double_sided(drawn.instance)) return BACK_FACING;
    ivec2 low = min(a.xy, min(b.xy, c.xy)), high = max(a.xy, max(b.xy, c.xy));
    PixelRect rect = samples_within(low, high);
    if (area == 0 || is_empty(rect)) return NO_SAMPLE;

    ivec2 size = rect.high - rect.low + 1;
    large = size.x * size.y > int(frame.tune.y) || any(greaterThan(high - low, ivec2(SMALL_SPAN_SUBPIXELS)));
    if (!large) fill(prepare_fragments(id, drawn, corners), a, area < 0 ? c : b, area < 0 ? b : c, abs(int(area)), rect);
    return KEPT;
}

void main() {
    uint item = list_item(LIST_COMPUTE + pass.phase, workgroup_index());
    if (item == NONE) return;
    Drawn drawn = load_drawn(item);
    share_vertices(drawn);

    uvec4 tallies = uvec4(0);
    for (uint t = gl_LocalInvocationIndex; t < triangle_count(drawn.cluster); t += CLUSTER_THREADS) {
        bool large;
        tallies += tally(draw_if_small(drawn, pack_id(item, t), large), 1);
        append_if(large, LIST_LARGE_TRIANGLES + pass.phase, uvec2(pack_id(item, t), 0));
    }
    report(STAGE_TRIANGLES, tallies);
}
