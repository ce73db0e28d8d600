// The nearest surface at a pixel, whichever rasterisers are in use.
#ifndef NEAREST_GLSL
#define NEAREST_GLSL

#include "bindings.glsl"

// A triangle's ID, then its depth's bits.
VIEW(BINDING_VISIBILITY) WRITABLE buffer VisibilityBlock { uvec2 visibility[]; };
VIEW(BINDING_DEPTH) uniform texture2D hardware_depth;

// Interpolation can round past 1, and a fragment's depth there is undefined.
float compute_depth_at(ivec2 pixel) {
    return enabled(FLAG_COMPUTE_RASTER) ? min(uintBitsToFloat(visibility[pixel_index(pixel)].y), 1.0) : 0.0;
}

float hardware_depth_at(ivec2 pixel) {
    return enabled(FLAG_HARDWARE_RASTER) ? texelFetch(hardware_depth, pixel, 0).r : 0.0;
}

float nearest_depth_at(ivec2 pixel) {
    return max(compute_depth_at(pixel), hardware_depth_at(pixel));
}

#endif
