#version 460
// Shades a fragment that goes over what is behind it.

#define TEXTURED
#define FULL
#include "surface_varyings.glsl"

layout(early_fragment_tests) in;

layout(location = 6) flat in uint back_facing;

layout(location = 0) out vec4 color;

void main() {
    color = shade(vertex_material, get_surface(back_facing != 0));
    float alpha = color.a < materials[vertex_material].alpha_cutoff ? 0.0 : clamp(color.a, 0.0, 1.0);
    color = vec4(color.rgb * alpha, alpha);
}
