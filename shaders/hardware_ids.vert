#version 460
// Whole clusters for the resolve, on devices without mesh shaders.
// Variants: MASKED

#include "pull_vertex.glsl"

layout(location = 0) flat out uint triangle_id;
#ifdef MASKED
layout(location = 1) out vec2 uv;
#endif

void main() {
    Pulled pulled = pull_vertex();
    triangle_id = pulled.triangle_id;
#ifdef MASKED
    uv = read_uv(pulled.drawn.cluster, pulled.vertex);
#endif
}
