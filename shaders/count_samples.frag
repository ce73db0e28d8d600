#version 460
// The depth that a counted box is tested at.

#include "bindings.glsl"

layout(location = 0) in vec2 parallel_depth;

void main() {
    if (enabled(FLAG_ORTHOGRAPHIC) && parallel_depth.y < 0.0) discard;
    gl_FragDepth = enabled(FLAG_ORTHOGRAPHIC) ? clamp(parallel_depth.x, 0.0, 1.0) : gl_FragCoord.z;
}
