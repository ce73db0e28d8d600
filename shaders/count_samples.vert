#version 460
// The caller's box that gl_InstanceIndex names.

#include "box_corner.glsl"
#include "transform.glsl"

JOB(JOB_BUFFER) restrict readonly buffer BoxBlock { Box boxes[]; };

void main() {
    Box box = boxes[gl_InstanceIndex];
    gl_Position = to_clip(frame.now, box.center.xyz + box_corner() * box.half_extent.xyz);
}
