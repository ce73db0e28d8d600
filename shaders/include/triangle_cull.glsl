// Triangle tests ahead of the hardware rasteriser.
//
// Each holds even if the hardware moves every vertex by frame.snap_slack subpixels.
#ifndef TRIANGLE_CULL_GLSL
#define TRIANGLE_CULL_GLSL

#include "cluster_screen.glsl"
#include "hiz.glsl"

// Triangles around at most this many samples have each of them tested.
const int MOST_TESTED_SAMPLES = 8;

// The least and the greatest that cross(a, b) can be, if each coordinate is off by up to `slack`.
vec2 cross_range(vec2 a, vec2 b, float slack) {
    vec2 terms = a * b.yx;
    float doubt = slack * (dot(abs(a) + abs(b), vec2(1.0)) + 2.0 * slack) + dot(abs(terms), vec2(1.0e-6));
    return terms.x - terms.y + vec2(-doubt, doubt);
}

bool may_cover(ivec2 a, ivec2 b, ivec2 c, PixelRect rect, bool double_sided) {
    float slack = float(frame.snap_slack);
    for (int y = rect.low.y; y <= rect.high.y; y++) {
        for (int x = rect.low.x; x <= rect.high.x; x++) {
            ivec2 p = sample_position(ivec2(x, y));
            vec2 pa = vec2(a - p), pb = vec2(b - p), pc = vec2(c - p);
            vec2 ab = cross_range(pa, pb, slack), bc = cross_range(pb, pc, slack), ca = cross_range(pc, pa, slack);
            if (max(ab.x, max(bc.x, ca.x)) <= 0.0) return true;
            if (double_sided && min(ab.y, min(bc.y, ca.y)) >= 0.0) return true;
        }
    }
    return false;
}

uint cull_triangle(uvec3 corners, bool double_sided) {
    if (!enabled(FLAG_TRIANGLE)) return KEPT;
    ScreenVertex a = shared_vertex(corners.x), b = shared_vertex(corners.y), c = shared_vertex(corners.z);
    if ((a.outside & b.outside & c.outside & OUTSIDE_PLANES) != 0) return OFF_SCREEN;
    // Clipping makes new vertices, about which nothing is known.
    if ((a.outside | b.outside | c.outside) != 0) return KEPT;

    // With Y down, a front face has a negative cross product.
    int slack = int(frame.snap_slack);
    if (!double_sided && cross_range(vec2(b.xy - a.xy), vec2(c.xy - a.xy), 2.0 * slack).x > 0.0) return BACK_FACING;

    PixelRect rect = samples_within(min(a.xy, min(b.xy, c.xy)) - slack, max(a.xy, max(b.xy, c.xy)) + slack);
    if (is_empty(rect)) return NO_SAMPLE;
    ivec2 size = rect.high - rect.low + 1;
    if (size.x * size.y <= MOST_TESTED_SAMPLES && !may_cover(a.xy, b.xy, c.xy, rect, double_sided)) return NO_SAMPLE;

    // Only the late phase has a pyramid of this frame, whose verdict is final.
    bool test_depth = enabled(FLAG_HIZ) && pass.phase == PHASE_LATE;
    return test_depth && is_hidden(rect.low, rect.high, max(a.depth, max(b.depth, c.depth))) ? HIDDEN : KEPT;
}

#endif
