#version 460
// Shades a fragment. The opaque variant neither discards nor writes depth, which keeps early-Z on.
// Variants: MASKED, TEXTURED, FULL, IDENTIFYING

#include "surface_varyings.glsl"

#ifndef MASKED
layout(early_fragment_tests) in;
#endif

layout(location = 0) out vec4 color;
#ifdef IDENTIFYING
layout(location = 1) out uint pixel_instance;
#endif

void main() {
    color = shade(vertex_material, get_surface(!gl_FrontFacing));
#ifdef MASKED
    // After a prepass too: a hole may lie at the very depth of the surface behind it.
    if (color.a < materials[vertex_material].alpha_cutoff) discard;
#endif
    color.a = 1.0;
#ifdef IDENTIFYING
    pixel_instance = instance_ids[items[vertex_triangle.x].x] + 1;
#endif
}
