#version 460
// A vertex of the colour pass.
// Variants: TEXTURED, FULL

#include "pull_vertex.glsl"
#include "surface_varyings.glsl"

void main() {
    Pulled pulled = pull_vertex();
    put_surface(pulled.drawn, pulled.vertex, uvec2(pulled.item, pulled.triangle));
}
