// Interpolation without a hardware rasteriser.
#ifndef BARYCENTRICS_GLSL
#define BARYCENTRICS_GLSL

#include "geometry.glsl"
#include "material.glsl"

// Perspective-correct weights of a triangle's corners, and their change to the next pixels.
struct Barycentrics {
    vec3 at;
    vec3 dx;
    vec3 dy;
    bool back_facing;
};

Barycentrics barycentrics(mat3x4 clip, ivec2 pixel) {
    // Homogeneous coordinates around the pixel: precise for tiny triangles, and defined behind the eye.
    mat4x3 rows = transpose(clip);
    vec2 ndc = (vec2(pixel) + 0.5) / frame.half_size - 1.0;
    vec3 w = rows[3];
    vec3 x = (rows[0] - ndc.x * w) * frame.half_size.x, y = (rows[1] - ndc.y * w) * frame.half_size.y;
    vec3 weights = cross(x, y), weights_dx = cross(y, w), weights_dy = cross(w, x);
    float sum = dot(weights, vec3(1.0));
    float scale = sum == 0.0 ? 0.0 : 1.0 / sum;
    vec3 at = weights * scale;
    vec3 dx = (weights_dx - at * dot(weights_dx, vec3(1.0))) * scale;
    vec3 dy = (weights_dy - at * dot(weights_dy, vec3(1.0))) * scale;
    // Snapping lets a sliver cover a sample far outside it, where attributes would run wild.
    at = clamp(at, 1.0e-20, 1.0);
    return Barycentrics(at / dot(at, vec3(1.0)), dx, dy, sum > 0.0);
}

struct CornerPaint {
    mat3x2 uvs;
#ifdef FULL
    mat3x2 second_uvs;
    mat3x4 colors;
#endif
};

CornerPaint corner_paint(Cluster cluster, uvec3 corners) {
    CornerPaint paint;
    [[unroll]] for (int corner = 0; corner < 3; corner++) {
        paint.uvs[corner] = read_uv(cluster, corners[corner]);
#ifdef FULL
        paint.second_uvs[corner] = read_second_uv(cluster, corners[corner]);
        paint.colors[corner] = read_color(cluster, corners[corner]);
#endif
    }
    return paint;
}

// Relative to the first corner, so that large coordinates do not drown the derivatives.
TexCoord interpolate(mat3x2 uvs, Barycentrics weights) {
    mat2 edges = mat2(uvs[1] - uvs[0], uvs[2] - uvs[0]);
    return TexCoord(uvs[0] + edges * weights.at.yz, edges * weights.dx.yz, edges * weights.dy.yz);
}

Paint interpolate(CornerPaint corners, Barycentrics weights) {
    Paint paint = plain_paint(interpolate(corners.uvs, weights));
#ifdef FULL
    paint.second_uv = interpolate(corners.second_uvs, weights);
    paint.color = corners.colors * weights.at;
#endif
    return paint;
}

mat3 corner_positions(Drawn drawn, uvec3 corners) {
    return mat3(relative_position(drawn, corners.x), relative_position(drawn, corners.y),
        relative_position(drawn, corners.z));
}

mat3x4 corner_clips(mat3 relative) {
    return mat3x4(to_clip(frame.now, relative[0]), to_clip(frame.now, relative[1]), to_clip(frame.now, relative[2]));
}

#endif
