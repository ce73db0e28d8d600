#version 460
// A vertex of the blended clusters, which are sorted back to front.

#define TEXTURED
#define FULL
#include "surface_varyings.glsl"
#include "whole_vertex.glsl"

layout(location = 6) flat out uint back_facing;

void main() {
    WholeVertex whole = pull_whole_vertex(LIST_BLENDED);
    put_surface(whole.drawn, whole.vertex, uvec2(whole.item, whole.triangle));
    back_facing = uint(whole.back_facing);
}
