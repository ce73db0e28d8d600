#version 460
// Cuts the holes of alpha-masked surfaces out of the prepass.
// Variants: TEXTURED

#include "material.glsl"

layout(location = 0) in vec2 uv;
layout(location = 1) flat in uint material;

void main() {
    if (is_cut_out(material, TexCoord(uv, dFdx(uv), dFdy(uv)))) discard;
}
