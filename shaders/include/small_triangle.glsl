// Fills a triangle in one invocation, with edge functions of 32 bits.
#ifndef SMALL_TRIANGLE_GLSL
#define SMALL_TRIANGLE_GLSL

#include "raster.glsl"

// Twice the area, positive for a back face, since Y points down. Integers wrap, so it and the
// edge functions are exact wherever the true value fits, whatever the size of the terms.
int small_area(ScreenVertex a, ScreenVertex b, ScreenVertex c) {
    ivec2 ab = b.xy - a.xy, ac = c.xy - a.xy;
    return ab.x * ac.y - ab.y * ac.x;
}

// Each edge is named for the corner opposite it, whose weight its function is.
struct SmallTriangle {
    PixelRect rect;
    ivec3 edges; // at rect.low
    ivec3 edges_dx;
    ivec3 edges_dy;
    vec3 depth_weights; // of 1, and of the last two edges' functions
};

SmallTriangle set_up_small(ScreenVertex a, ScreenVertex b, ScreenVertex c) {
    PixelRect rect = samples_within(min(a.xy, min(b.xy, c.xy)), max(a.xy, max(b.xy, c.xy)));
    int area = small_area(a, b, c), facing = sign(area);
    ivec2 ga = edge_gradient(b.xy, c.xy) * facing, gb = edge_gradient(c.xy, a.xy) * facing, gc = -ga - gb;
    ivec3 gradient_x = ivec3(ga.x, gb.x, gc.x), gradient_y = ivec3(ga.y, gb.y, gc.y);
    ivec2 p = sample_position(rect.low) - a.xy;
    ivec3 edges = gradient_x * p.x + gradient_y * p.y + ivec3(abs(area) + edge_bias(ga), edge_bias(gb), edge_bias(gc));
    precise vec2 slopes = (vec2(b.depth, c.depth) - a.depth) / float(abs(area));
    return SmallTriangle(rect, edges, gradient_x * SUBPIXELS, gradient_y * SUBPIXELS, vec3(a.depth, slopes));
}

void fill_sample(Fragments fragments, vec3 depth_weights, ivec3 edges, ivec2 pixel) {
    if ((edges.x | edges.y | edges.z) < 0) return;
    precise float depth = fma(float(edges.y), depth_weights.y, fma(float(edges.z), depth_weights.z, depth_weights.x));
    write_sample(fragments, pixel, abs(depth));
}

// Visits every sample of the triangle's box.
void fill_small(Fragments fragments, ScreenVertex a, ScreenVertex b, ScreenVertex c) {
    SmallTriangle triangle = set_up_small(a, b, c);
    PixelRect rect = triangle.rect;
    // One loop, not two: invocations with boxes of different shapes then stay in step.
    ivec3 edges = triangle.edges, next_row = triangle.edges_dy - triangle.edges_dx * (rect.high.x - rect.low.x + 1);
    ivec2 pixel = rect.low;
    do {
        fill_sample(fragments, triangle.depth_weights, edges, pixel);
        edges += triangle.edges_dx;
        if (++pixel.x > rect.high.x) {
            edges += next_row;
            pixel = ivec2(rect.low.x, pixel.y + 1);
        }
    } while (pixel.y <= rect.high.y);
}

void order_by_y(inout vec2 upper, inout vec2 lower) {
    vec4 both = upper.y > lower.y ? vec4(lower, upper) : vec4(upper, lower);
    upper = both.xy;
    lower = both.zw;
}

float run_over_rise(vec2 upper, vec2 lower) {
    return (lower.x - upper.x) / max(lower.y - upper.y, 0.5 / float(SUBPIXELS));
}

// For a triangle that leaves most of its box empty. Floats find about where each line of samples
// crosses it, and the same integers as above decide. Lines run across the box's longer side,
// so that each has about as much to do.
void fill_sliver(Fragments fragments, ScreenVertex a, ScreenVertex b, ScreenVertex c, int first_line, int line_step) {
    SmallTriangle triangle = set_up_small(a, b, c);
    ivec2 last = triangle.rect.high - triangle.rect.low, origin = sample_position(triangle.rect.low);
    bool turned = last.x > last.y;
    vec2 top = vec2(a.xy - origin), middle = vec2(b.xy - origin), bottom = vec2(c.xy - origin);
    top = (turned ? top.yx : top) / float(SUBPIXELS);
    middle = (turned ? middle.yx : middle) / float(SUBPIXELS);
    bottom = (turned ? bottom.yx : bottom) / float(SUBPIXELS);
    order_by_y(top, middle);
    order_by_y(middle, bottom);
    order_by_y(top, middle);
    last = turned ? last.yx : last;
    vec3 slopes = vec3(run_over_rise(top, bottom), run_over_rise(top, middle), run_over_rise(middle, bottom));

    const float DOUBT_PX = 1.0 / 64.0;
    for (int line = first_line; line <= last.y; line += line_step) {
        float y = float(line), long_side = top.x + (y - top.y) * slopes.x;
        float short_side = middle.x + (y - middle.y) * (y < middle.y ? slopes.y : slopes.z);
        int end = min(int(floor(max(long_side, short_side) + DOUBT_PX)), last.x);
        for (int along = max(int(ceil(min(long_side, short_side) - DOUBT_PX)), 0); along <= end; along++) {
            ivec2 offset = turned ? ivec2(line, along) : ivec2(along, line);
            ivec3 edges = triangle.edges + triangle.edges_dx * offset.x + triangle.edges_dy * offset.y;
            fill_sample(fragments, triangle.depth_weights, edges, triangle.rect.low + offset);
        }
    }
}

#endif
