// Carries a surface through the hardware rasteriser, for fragment shaders that shade it.
#ifndef SURFACE_VARYINGS_GLSL
#define SURFACE_VARYINGS_GLSL

#include "paint_varyings.glsl"

VARYING(0, vec3 vertex_normal);
flat VARYING(1, uint vertex_material);
#ifdef FULL
// The cluster's index in `items`, and the triangle's in the cluster.
flat VARYING(5, uvec2 vertex_triangle);
#endif

#ifdef FRAGMENT_STAGE
#include "material.glsl"
#include "tint.glsl"

Surface get_surface(bool back_facing) {
    vec4 pixel = vec4(gl_FragCoord.xy - frame.half_size, gl_FragCoord.z, 1.0), tint = vec4(0.0);
    vec3 position = (frame.relative_from_pixel * pixel).xyz / gl_FragCoord.w;
#ifdef FULL
    tint = tint_of(vertex_triangle.x, vertex_triangle.y);
#endif
    return Surface(position, dFdx(position), dFdy(position), vertex_normal, get_paint(), back_facing, tint);
}
#else
void put_surface(Drawn drawn, uint vertex, uvec2 triangle) {
    vertex_normal = normal_matrix(drawn.instance, drawn.placement) * read_normal(drawn.cluster, vertex);
    vertex_material = material_index(drawn.instance);
    put_paint(drawn.cluster, vertex);
#ifdef FULL
    vertex_triangle = triangle;
#endif
}
#endif

#endif
