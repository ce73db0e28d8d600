#version 460
// Depth alone. Opaque surfaces have no fragment shader.
// Variants: MASKED

#include "pull_vertex.glsl"

#ifdef MASKED
layout(location = 0) out vec2 uv;
layout(location = 1) flat out uint material;
#endif

void main() {
    Pulled pulled = pull_vertex();
#ifdef MASKED
    uv = read_uv(pulled.drawn.cluster, pulled.vertex);
    material = material_index(pulled.drawn.instance);
#endif
}
