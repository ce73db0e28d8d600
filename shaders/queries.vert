#version 460
// The box of the instance group that gl_InstanceIndex names.

#include "box_corner.glsl"
#include "queries.glsl"

void main() {
    InstanceGroup group = instance_groups[gl_InstanceIndex];
    // A group with no members has no box.
    vec3 half_extent = group.members == 0 ? vec3(0.0) : query_half_extent(group);
    gl_Position = to_clip(frame.now, to_relative(place(WORLD, frame.now), group.center) + box_corner() * half_extent);
}
