#version 460
// Two triangles for each listed marker.

#include "markers.glsl"

layout(location = 0) out vec2 from_center;
layout(location = 1) flat out vec4 color;

const vec2 CORNERS[6] = vec2[](vec2(-1, -1), vec2(-1, 1), vec2(1, 1), vec2(-1, -1), vec2(1, 1), vec2(1, -1));

void main() {
    uint index = drawn_markers[gl_VertexIndex / 6];
    MarkerState state = marker_states[index];
    from_center = CORNERS[gl_VertexIndex % 6];
    // Alpha says whether it is hidden.
    color = vec4(unpackUnorm4x8(markers[index].color).rgb, (state.flags & MARKER_UNHIDDEN) != 0);
    gl_Position = vec4((state.pixel + from_center * half_size_px(markers[index])) / frame.half_size - 1.0, 0.0, 1.0);
}
