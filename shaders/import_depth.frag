#version 460
// Starts the depth image from the host's.

#include "host_image.glsl"

void main() {
    gl_FragDepth = host_depth_at(ivec2(gl_FragCoord.xy));
}
