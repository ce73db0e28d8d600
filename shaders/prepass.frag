#version 460
// Cuts the holes of alpha-masked surfaces out of the prepass.
// Variants: TEXTURED, FULL

#include "material.glsl"
#include "paint_varyings.glsl"

layout(location = 0) flat in uint material;

void main() {
    if (is_cut_out(material, get_paint())) discard;
}
