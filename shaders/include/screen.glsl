// Puts vertices on the subpixel grid. Every raster path and the triangle culls use this one
// snapping, so they agree on which samples a triangle covers and leave no seam between them.
#ifndef SCREEN_GLSL
#define SCREEN_GLSL

#include "bindings.glsl"

const int SUBPIXEL_BITS = int(SNAP_BITS);
const int SUBPIXELS = 1 << SUBPIXEL_BITS;
// In subpixels from the picture's centre; keeps edge functions within their integers.
const float GUARD_BAND = float(1 << 22);

// ScreenVertex.outside has a bit for each clipping plane, then these.
const uint OUTSIDE_PLANES = 63;
const uint OUTSIDE_DEPTH_RANGE = 16 | 32;
const uint OFF_GRID = 64; // behind the eye or beyond the guard band: `xy` means nothing
const uint UNSNAPPED = 128; // see hardware_vertex

struct ScreenVertex {
    ivec2 xy; // subpixels from the top left
    float depth;
    uint outside;
};

ivec2 center_subpixels() {
    return ivec2(frame.size) * (SUBPIXELS / 2);
}

ScreenVertex to_screen(vec4 clip) {
    precise float inverse_w = 1.0 / clip.w;
    precise vec2 from_center = roundEven(clip.xy * inverse_w * (frame.half_size * float(SUBPIXELS)));
    precise float depth = clip.z * inverse_w;
    bool on_grid = clip.w > 0.0 && all(lessThan(abs(from_center), vec2(GUARD_BAND)));
    uint outside = (clip.x < -clip.w ? 1 : 0) | (clip.x > clip.w ? 2 : 0)
        | (clip.y < -clip.w ? 4 : 0) | (clip.y > clip.w ? 8 : 0)
        | (clip.z < 0.0 ? 16 : 0) | (clip.z > clip.w ? 32 : 0) | (on_grid ? 0 : OFF_GRID);
    return ScreenVertex(ivec2(on_grid ? from_center : vec2(0.0)) + center_subpixels(), depth, outside);
}

// The pixels from `low` to `high`, both included.
struct PixelRect {
    ivec2 low;
    ivec2 high;
};

bool is_empty(PixelRect rect) {
    return any(greaterThan(rect.low, rect.high));
}

// The pixels of the picture whose centres lie in a box given in subpixels.
PixelRect samples_within(ivec2 low, ivec2 high) {
    return PixelRect(
        max((low + (SUBPIXELS / 2 - 1)) >> SUBPIXEL_BITS, 0),
        min((high - SUBPIXELS / 2) >> SUBPIXEL_BITS, ivec2(frame.size) - 1));
}

ivec2 sample_position(ivec2 pixel) {
    return pixel * SUBPIXELS + SUBPIXELS / 2;
}

// The same for a box in normalised device coordinates, grown by what snapping can add.
PixelRect samples_within_ndc(vec2 low, vec2 high) {
    vec2 scale = frame.half_size * float(SUBPIXELS);
    int slack = int(frame.snap_slack) + 2;
    return samples_within(
        ivec2(clamp(low, -2.0, 2.0) * scale) + center_subpixels() - slack,
        ivec2(clamp(high, -2.0, 2.0) * scale) + center_subpixels() + slack);
}

#endif
