// Draws lines over a finished picture, an invocation each. Hidden stretches are dashed, or left out.
#ifndef LINES_GLSL
#define LINES_GLSL

#include "color_image.glsl"
#include "nearest.glsl"
#include "sky.glsl"

void draw_line(Line line, bool dashes_hidden) {
    const vec4 PLANES[5] = vec4[](vec4(1, 0, 0, 1), vec4(-1, 0, 0, 1), vec4(0, 1, 0, 1), vec4(0, -1, 0, 1), vec4(0, 0, -1, 1));
    vec2 kept = vec2(0.0, 1.0);
    for (int plane = 0; plane < PLANES.length(); plane++) {
        float from = dot(line.from, PLANES[plane]), to = dot(line.to, PLANES[plane]);
        if (from < 0.0 && to < 0.0) return;
        if (from < 0.0) kept.x = max(kept.x, from / (from - to));
        if (to < 0.0) kept.y = min(kept.y, from / (from - to));
    }
    vec4 from = mix(line.from, line.to, kept.x), to = mix(line.from, line.to, kept.y);
    if (!(kept.x < kept.y && min(from.w, to.w) > 0.0)) return;
    vec3 start = from.xyz / from.w, end = to.xyz / to.w;
    vec2 span_px = min(abs(end.xy - start.xy), 2.0) * frame.half_size;
    int steps = min(int(max(span_px.x, span_px.y)) + 1, 1 << PYRAMID_MAX_LEVELS);
    // A box's edges often lie on the surface inside it.
    const float LEEWAY = 1.01;
    vec4 shown = vec4(encode(line.color.rgb), 1.0);
    for (int nth = 0; nth <= steps; nth++) {
        vec3 at = mix(start, end, float(nth) / float(steps));
        ivec2 pixel = clamp(ivec2((at.xy + 1.0) * frame.half_size), ivec2(0), ivec2(frame.size) - 1);
        if (at.z * LEEWAY >= nearest_depth_at(pixel) || (dashes_hidden && nth % 12 < 4)) imageStore(color, pixel, shown);
    }
}

#endif
