#version 460
// Places one of egui's vertices in the window.

layout(push_constant) uniform Window { vec2 size_in_points; };

layout(location = 0) in vec2 position;
layout(location = 1) in vec2 atlas_uv;
layout(location = 2) in vec4 color;

layout(location = 0) out vec2 uv;
layout(location = 1) out vec4 tint;

void main() {
    gl_Position = vec4(2.0 * position / size_in_points - 1.0, 0.0, 1.0);
    uv = atlas_uv;
    tint = color;
}
