#version 460
// The caller's box that gl_InstanceIndex names.
//
// An orthographic view's depth range ends where the scene does, and a box may lie on either side of
// it. So there its depth goes round the clipper, to be clamped a fragment at a time.

#include "box_corner.glsl"
#include "transform.glsl"

JOB(JOB_BUFFER) restrict readonly buffer BoxBlock { Box boxes[]; };

// The depth, and the distance past the near plane.
layout(location = 0) out vec2 parallel_depth;

void main() {
    Box box = boxes[gl_InstanceIndex];
    vec3 corner = box.center.xyz + box_corner() * box.half_extent.xyz;
    gl_Position = to_clip(frame.now, corner);
    parallel_depth = vec2(gl_Position.z, dot(corner, frame.forward) - frame.near);
    if (enabled(FLAG_ORTHOGRAPHIC)) gl_Position.z = 0.5;
}
