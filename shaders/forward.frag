#version 460
// Shades a fragment. The opaque variant neither discards nor writes depth, which keeps early-Z on.
// Variants: MASKED, TEXTURED

#include "material.glsl"

#ifndef MASKED
layout(early_fragment_tests) in;
#endif

layout(location = 0) in vec3 normal;
layout(location = 1) flat in uint material;
#ifdef TEXTURED
layout(location = 2) in vec2 uv;
#else
const vec2 uv = vec2(0.0);
#endif

layout(location = 0) out vec4 color;

void main() {
    vec4 pixel = vec4(gl_FragCoord.xy - frame.half_size, gl_FragCoord.z, 1.0);
    vec3 position = (frame.relative_from_pixel * pixel).xyz / gl_FragCoord.w;
    TexCoord coord = TexCoord(uv, dFdx(uv), dFdy(uv));
    color = shade(material, Surface(position, dFdx(position), dFdy(position), normal, coord, !gl_FrontFacing));
#ifdef MASKED
    // After a prepass too: a hole may lie at the very depth of the surface behind it.
    if (is_cut_out(material, coord)) discard;
#endif
}
