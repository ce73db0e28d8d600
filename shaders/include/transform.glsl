// From a mesh's space to the eye's and to clip space.
//
// Everything here is `precise`: culling, the prepass and the colour pass must get the same bits.
#ifndef TRANSFORM_GLSL
#define TRANSFORM_GLSL

#include "bindings.glsl"

// For what is in world space already.
const Instance WORLD = Instance(vec4[3](vec4(1, 0, 0, 0), vec4(0, 1, 0, 0), vec4(0, 0, 1, 0)), 0, 0, 1.0, 0);

// An instance's transform, less the eye's position.
struct Placement {
    mat3 linear;
    vec3 translation;
    vec3 translation_low;
};

Placement place(Instance instance, Viewpoint viewpoint) {
    mat4x3 matrix = transpose(mat3x4(instance.rows[0], instance.rows[1], instance.rows[2]));
    const int BITS = int(TRANSLATION_LOW_BITS);
    ivec3 steps = ivec3(instance.translation_low) << (32 - BITS * ivec3(1, 2, 3)) >> (32 - BITS);
    precise vec3 high = matrix[3] - viewpoint.eye.xyz;
    precise vec3 low = fma(vec3(steps), matrix[3] * exp2(-float(TRANSLATION_LOW_SHIFT)), -viewpoint.eye_low.xyz);
    return Placement(mat3(matrix), high, low);
}

vec3 to_relative(Placement placement, vec3 p) {
    mat3 m = placement.linear;
    precise vec3 relative = fma(m[0], p.xxx, fma(m[1], p.yyy, fma(m[2], p.zzz, placement.translation)))
        + placement.translation_low;
    return relative;
}

vec4 to_clip(Viewpoint viewpoint, vec3 relative) {
    mat4 m = viewpoint.clip_from_relative;
    precise vec4 clip = fma(m[0], relative.xxxx, fma(m[1], relative.yyyy, fma(m[2], relative.zzzz, m[3])));
    return clip;
}

// How far into the scene a point is along the view axis, from 0 to 1.
float depth_share(vec3 relative) {
    // A flat scene at the eye has a denormal range, which may be flushed to zero.
    float range = max(frame.depth_range.y - frame.depth_range.x, 1.0e-30);
    return clamp((dot(relative, frame.forward) - frame.depth_range.x) / range, 1.0e-9, 1.0);
}

bool is_mirrored(Instance instance) {
    return (instance.flags & INSTANCE_MIRRORED) != 0;
}

bool is_double_sided(Instance instance) {
    return (instance.flags & CLASS_DOUBLE_SIDED) != 0;
}

bool is_blended(Instance instance) {
    return (instance.flags & INSTANCE_BLENDED) != 0;
}

// A convex body hides a quarter of its surface's area, on average over all directions (Cauchy).
float cover_of(Instance instance) {
    float volume = abs(determinant(mat3(instance.rows[0].xyz, instance.rows[1].xyz, instance.rows[2].xyz)));
    float scale = volume > 0.0 ? pow(volume, 1.0 / 3.0) : 0.0;
    return is_blended(instance) ? 0.0 : meshes[instance.mesh].area * scale * scale / 4.0;
}

uint material_index(Instance instance) {
    return instance.flags >> INSTANCE_MATERIAL_SHIFT;
}

// The inverse transpose times a positive factor, which exists for flattened instances too.
mat3 normal_matrix(Instance instance, Placement placement) {
    mat3 m = placement.linear * (1.0 / instance.stretch);
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return is_mirrored(instance) ? -cofactors : cofactors;
}

#endif
