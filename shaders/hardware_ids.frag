#version 460
// Writes the nearest triangle's ID, for the resolve.
// Variants: MASKED, FROM_MESH, TEXTURED, FULL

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
#include "paint_varyings.glsl"
#endif

layout(location = 0) out uint id;

void main() {
    id = triangle_id;
#ifdef MASKED
    uint material = material_index(instances[items[id_item(triangle_id)].x]);
    if (is_cut_out(material, get_paint())) discard;
#endif
}
