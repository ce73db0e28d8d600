// The coarse order in which the hardware draws clusters: by class, then front to back.
#ifndef DRAW_BIN_GLSL
#define DRAW_BIN_GLSL

#include "transform.glsl"

// Bins are even in the logarithm of depth, since near things cover more of the picture.
const float BINS_PER_OCTAVE = 8.0;

vec3 relative_center(uvec2 names) {
    return to_relative(place(instances[names.x], frame.now), clusters[names.y].center);
}

uint bin_of(uvec2 names) {
    float share = depth_share(relative_center(names));
    float distance_bin = clamp(float(DISTANCE_BINS) + log2(share) * BINS_PER_OCTAVE, 0.0, float(DISTANCE_BINS - 1));
    return instances[names.x].flags % CLASS_COUNT * DISTANCE_BINS + (enabled(FLAG_FRONT_TO_BACK) ? uint(distance_bin) : 0);
}

#endif
