#version 460
// Adds a layer. Blue is full after 3 of them, red after 8, and green after 24.

layout(location = 0) out vec4 color;

void main() {
    color = vec4(1.0 / 8.0, 1.0 / 24.0, 1.0 / 3.0, 0.0);
}
