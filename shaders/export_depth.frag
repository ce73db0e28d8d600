#version 460
// Merges the compute rasteriser's depth into the depth image, through the depth test.

#include "nearest.glsl"

void main() {
    gl_FragDepth = compute_depth_at(ivec2(gl_FragCoord.xy));
}
