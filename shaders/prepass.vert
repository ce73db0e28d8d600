#version 460
// Depth alone. Opaque surfaces have no fragment shader.
// Variants: MASKED, TEXTURED, FULL

#include "pull_vertex.glsl"

#ifdef MASKED
layout(location = 0) flat out uint material;
#include "paint_varyings.glsl"
#endif

void main() {
    Pulled pulled = pull_vertex();
#ifdef MASKED
    put_paint(pulled.drawn.cluster, pulled.vertex);
    material = material_index(pulled.drawn.instance);
#endif
}
