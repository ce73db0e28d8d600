#version 460
// Writes the nearest triangle's ID, for the resolve.
// Variants: MASKED, TEXTURED, FROM_MESH

#ifdef FROM_MESH
#extension GL_EXT_mesh_shader : require
#define PER_TRIANGLE perprimitiveEXT flat
#else
#define PER_TRIANGLE flat
#endif

#include "material.glsl"
#include "transform.glsl"

layout(location = 0) PER_TRIANGLE in uint triangle_id;
#ifdef MASKED
layout(location = 1) in vec2 uv;
#endif

layout(location = 0) out uint id;

void main() {
    id = triangle_id;
#ifdef MASKED
    uint material = material_index(instances[items[id_item(triangle_id)].x]);
    if (is_cut_out(material, TexCoord(uv, dFdx(uv), dFdy(uv)))) discard;
#endif
}
