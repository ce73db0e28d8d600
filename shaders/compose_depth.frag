#version 460
// Writes the nearest depth of either rasteriser into the host's depth image.

#include "host_image.glsl"
#include "nearest.glsl"

void main() {
    gl_FragDepth = nearest_depth_at(ivec2(gl_FragCoord.xy) - host_offset());
}
