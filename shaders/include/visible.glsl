// The triangle that won a pixel on the paths that draw IDs, and its surface there.
#ifndef VISIBLE_GLSL
#define VISIBLE_GLSL

#include "barycentrics.glsl"
#include "nearest.glsl"

VIEW(BINDING_IDS) uniform utexture2D hardware_ids;

// A triangle's ID, then its depth's bits, which are 0 where nothing was drawn.
// The ID is NONE where the depth is the host's, or an earlier batch's.
uvec2 nearest_at(ivec2 pixel) {
    uvec2 nearest = enabled(FLAG_COMPUTE_RASTER) ? visibility[pixel_index(pixel)] : uvec2(NONE, 0);
    uint hardware = floatBitsToUint(hardware_depth_at(pixel));
    return hardware > nearest.y ? uvec2(texelFetch(hardware_ids, pixel, 0).r, hardware) : nearest;
}

Surface surface_at(Drawn drawn, uint triangle, ivec2 pixel) {
    Cluster cluster = drawn.cluster;
    uvec3 corners = read_corners(drawn, triangle);
    mat3 positions = corner_positions(drawn, corners);
    Barycentrics weights = barycentrics(corner_clips(positions), pixel);
    mat3 normals =
        mat3(read_normal(cluster, corners.x), read_normal(cluster, corners.y), read_normal(cluster, corners.z));
    mat2x3 edges = mat2x3(positions[1] - positions[0], positions[2] - positions[0]);
    return Surface(
        positions[0] + edges * weights.at.yz,
        edges * weights.dx.yz,
        edges * weights.dy.yz,
        normal_matrix(drawn.instance, drawn.placement) * (normals * weights.at),
        interpolate(corner_paint(cluster, corners), weights),
        weights.back_facing && is_double_sided(drawn.instance),
        vec4(0.0));
}

#endif
