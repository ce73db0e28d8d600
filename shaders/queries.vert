#version 460
// The box of the instance group that gl_InstanceIndex names.

#include "queries.glsl"

// Corners by their bits along X, Y and Z; faces are counter-clockwise from outside.
const uint CORNERS[BOX_CORNER_COUNT] = uint[](
    0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5);

void main() {
    InstanceGroup group = instance_groups[gl_InstanceIndex];
    vec3 side = vec3(uvec3(CORNERS[gl_VertexIndex]) >> uvec3(0, 1, 2) & 1) * 2.0 - 1.0;
    gl_Position =
        to_clip(frame.now, to_relative(place(WORLD, frame.now), group.center) + side * query_half_extent(group));
}
