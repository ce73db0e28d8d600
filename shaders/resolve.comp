#version 460
// Shades each pixel once, from the ID of the triangle that won it.
// Variants: TEXTURED

#include "barycentrics.glsl"
#include "nearest.glsl"

layout(local_size_x = PIXEL_TILE, local_size_y = PIXEL_TILE) in;

VIEW(BINDING_IDS) uniform utexture2D hardware_ids;
layout(set = SET_VIEW, binding = BINDING_COLOR, rgba8) restrict writeonly uniform image2D color;

vec4 shade_triangle(uint id, ivec2 pixel) {
    Drawn drawn = load_drawn(id_item(id));
    Cluster cluster = drawn.cluster;
    uvec3 corners = read_corners(drawn, id_local(id));
    mat3 positions = corner_positions(drawn, corners);
    Barycentrics weights = barycentrics(corner_clips(positions), pixel);
    mat3 normals =
        mat3(read_normal(cluster, corners.x), read_normal(cluster, corners.y), read_normal(cluster, corners.z));
    mat2x3 edges = mat2x3(positions[1] - positions[0], positions[2] - positions[0]);
    return shade(material_index(drawn.instance), Surface(
        positions[0] + edges * weights.at.yz,
        edges * weights.dx.yz,
        edges * weights.dy.yz,
        normal_matrix(drawn.instance, drawn.placement) * (normals * weights.at),
        interpolate(corner_uvs(cluster, corners), weights),
        weights.back_facing && is_double_sided(drawn.instance)));
}

void main() {
    if (any(greaterThanEqual(gl_GlobalInvocationID.xy, frame.size))) return;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    uvec2 nearest = uvec2(NONE, 0);
    if (enabled(FLAG_COMPUTE_RASTER)) {
        nearest = visibility[pixel_index(pixel)];
        // The next batch reuses the IDs, so mark the pixel as shaded.
        if (enabled(FLAG_BATCHED)) visibility[pixel_index(pixel)].x = NONE;
    }
    uint hardware = floatBitsToUint(hardware_depth_at(pixel));
    if (hardware > nearest.y) nearest = uvec2(texelFetch(hardware_ids, pixel, 0).r, hardware);

    if (nearest.y == 0) {
        imageStore(color, pixel, background(pixel));
    } else if (nearest.x != NONE) {
        imageStore(color, pixel, shade_triangle(nearest.x, pixel));
    }
}
