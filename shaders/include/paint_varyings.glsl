// Carries paint through the hardware rasteriser: as little as the variant needs, since each output
// leaves room for fewer vertices in flight.
#ifndef PAINT_VARYINGS_GLSL
#define PAINT_VARYINGS_GLSL

#include "geometry.glsl"
#include "paint.glsl"

#if defined(FRAGMENT_STAGE)
#define VARYING(slot, declaration) layout(location = slot) in declaration
#elif defined(MESH_EXT_STAGE)
#define VARYING(slot, declaration) layout(location = slot) out declaration[]
#define OF_VERTEX(name) name[vertex]
#else
#define VARYING(slot, declaration) layout(location = slot) out declaration
#define OF_VERTEX(name) name
#endif

#ifdef TEXTURED
VARYING(2, vec2 vertex_uv);
#endif
#ifdef FULL
VARYING(3, vec2 vertex_second_uv);
VARYING(4, vec4 vertex_color);
#endif

#ifdef FRAGMENT_STAGE
TexCoord with_derivatives(vec2 uv) {
    return TexCoord(uv, dFdx(uv), dFdy(uv));
}

Paint get_paint() {
#if defined(FULL)
    return Paint(with_derivatives(vertex_uv), with_derivatives(vertex_second_uv), vertex_color);
#elif defined(TEXTURED)
    return plain_paint(with_derivatives(vertex_uv));
#else
    return plain_paint(TexCoord(vec2(0.0), vec2(0.0), vec2(0.0)));
#endif
}
#else
void put_paint(Cluster cluster, uint vertex) {
#ifdef TEXTURED
    OF_VERTEX(vertex_uv) = read_uv(cluster, vertex);
#endif
#ifdef FULL
    OF_VERTEX(vertex_second_uv) = read_second_uv(cluster, vertex);
    OF_VERTEX(vertex_color) = read_color(cluster, vertex);
#endif
}
#endif

#endif
