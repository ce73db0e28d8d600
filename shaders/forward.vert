#version 460
// Hands on as little as it can: each output leaves room for fewer vertices in flight.
// Variants: TEXTURED

#include "pull_vertex.glsl"

layout(location = 0) out vec3 normal;
layout(location = 1) flat out uint material;
#ifdef TEXTURED
layout(location = 2) out vec2 uv;
#endif

void main() {
    Pulled pulled = pull_vertex();
    Drawn drawn = pulled.drawn;
    normal = normal_matrix(drawn.instance, drawn.placement) * read_normal(drawn.cluster, pulled.vertex);
    material = material_index(drawn.instance);
#ifdef TEXTURED
    uv = read_uv(drawn.cluster, pulled.vertex);
#endif
}
