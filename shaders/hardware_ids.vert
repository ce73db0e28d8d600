#version 460
// Whole clusters for the resolve, on devices without mesh shaders.
// Variants: MASKED, TEXTURED, FULL

#include "pull_vertex.glsl"

layout(location = 0) flat out uint triangle_id;
#ifdef MASKED
#include "paint_varyings.glsl"
#endif

void main() {
    Pulled pulled = pull_vertex();
    triangle_id = pack_id(pulled.item, pulled.triangle);
#ifdef MASKED
    put_paint(pulled.drawn.cluster, pulled.vertex);
#endif
}
