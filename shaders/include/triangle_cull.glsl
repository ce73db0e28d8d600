// Triangle tests ahead of the hardware rasteriser.
//
// Each holds even if the hardware moves every vertex by frame.snap_slack subpixels.
// The includer provides `visit_sample`.
#ifndef TRIANGLE_CULL_GLSL
#define TRIANGLE_CULL_GLSL

#include "cluster_screen.glsl"
#include "hardware_vertex.glsl"
#include "hiz.glsl"

// Told of each sample that a small triangle may cover, and whether it surely does.
// Returns whether the triangle may be seen there.
bool visit_sample(ivec2 pixel, bool surely_covered, vec2 depth_range);

// Edge functions are exact in integers for triangles this small.
// Moving each end of an edge by s along each axis changes its function at a point p by at most
// s times the distances along both axes from p to the ends, and 2s².
uint cull_by_samples(ivec2 a, ivec2 b, ivec2 c, PixelRect rect, bool double_sided, vec2 depth_range) {
    int slack = int(frame.snap_slack);
    uint verdict = NO_SAMPLE;
    ivec2 size = rect.high - rect.low + 1, pixel = rect.low;
    for (int left = size.x * size.y; left > 0; left--) {
        ivec2 p = sample_position(pixel);
        ivec3 x = ivec3(a.x, b.x, c.x) - p.x, y = ivec3(a.y, b.y, c.y) - p.y;
        // With Y down, these are positive inside a front face.
        ivec3 edges = y * x.yzx - x * y.yzx;
        ivec3 reach = abs(x) + abs(y) + slack;
        ivec3 doubt = (reach + reach.yzx) * slack;
        ivec3 most = edges + doubt, least = edges - doubt;
        bool may_cover =
            min(most.x, min(most.y, most.z)) >= 0 || (double_sided && max(least.x, max(least.y, least.z)) <= 0);
        if (may_cover) {
            bool surely =
                min(least.x, min(least.y, least.z)) > 0 || (double_sided && max(most.x, max(most.y, most.z)) < 0);
            verdict = visit_sample(pixel, surely, depth_range) || verdict == KEPT ? KEPT : HIDDEN;
        }
        pixel = pixel.x == rect.high.x ? ivec2(rect.low.x, pixel.y + 1) : ivec2(pixel.x + 1, pixel.y);
    }
    return verdict;
}

// Triangles around at most `most_samples` samples have each of them tested.
uint cull_triangle(uvec3 corners, bool double_sided, int most_samples) {
    if (!enabled(FLAG_TRIANGLE)) return KEPT;
    ScreenVertex a = shared_vertex(corners.x), b = shared_vertex(corners.y), c = shared_vertex(corners.z);
    if ((a.outside & b.outside & c.outside & OUTSIDE_PLANES) != 0) return OFF_SCREEN;
    // Clipping makes new vertices, about which nothing is known.
    uint outside = a.outside | b.outside | c.outside;
    if ((outside & ~UNSNAPPED) != 0) return KEPT;

    // With Y down, a back face has a positive cross product.
    int slack = int(frame.snap_slack);
    vec2 ab = vec2(b.xy - a.xy), ac = vec2(c.xy - a.xy), terms = ab * ac.yx;
    float doubt = 2.0 * slack * (dot(abs(ab) + abs(ac), vec2(1.0)) + 4.0 * slack) + dot(abs(terms), vec2(1.0e-6));
    if (!double_sided && terms.x - terms.y > doubt) return BACK_FACING;

    PixelRect rect = samples_within(min(a.xy, min(b.xy, c.xy)) - slack, max(a.xy, max(b.xy, c.xy)) + slack);
    // Floats hold whole numbers exactly below 2^24.
    bool no_area = enabled(FLAG_EXACT_SNAP) && outside == 0 && terms.x == terms.y && abs(terms.x) < 16777216.0;
    if (is_empty(rect) || no_area) return NO_SAMPLE;
    vec2 depth_range = vec2(min(a.depth, min(b.depth, c.depth)), max(a.depth, max(b.depth, c.depth)));
    // Only the late phase has a pyramid of this frame, whose verdict is final.
    if (enabled(FLAG_HIZ) && pass.phase == PHASE_LATE && is_hidden(rect.low, rect.high, depth_range.y)) return HIDDEN;
    ivec2 size = rect.high - rect.low + 1;
    return size.x * size.y > most_samples ? KEPT : cull_by_samples(a.xy, b.xy, c.xy, rect, double_sided, depth_range);
}

#endif
