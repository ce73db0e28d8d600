#version 460
// egui's colours are premultiplied, and meant to be mixed while they are sRGB-encoded.

layout(binding = 0) uniform sampler2D atlas;

layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 tint;

layout(location = 0) out vec4 color;

void main() {
    color = tint * texture(atlas, uv);
}
