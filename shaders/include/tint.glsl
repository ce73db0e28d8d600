// The colours of the debug views that go by what a triangle belongs to.
#ifndef TINT_GLSL
#define TINT_GLSL

#include "bindings.glsl"

vec3 hue(float turns, float saturation) {
    vec3 wheel = mix(vec3(1.0), clamp(abs(fract(turns + vec3(0, 2, 1) / 3.0) * 6.0 - 3.0) - 1.0, 0.0, 1.0), saturation);
    return wheel * wheel * 0.8;
}

// Neighbouring numbers get unlike colours.
vec3 color_of(uvec3 numbers) {
    uint bits = numbers.x * 0x9E3779B1 ^ numbers.y * 0x85EBCA77 ^ numbers.z * 0xC2B2AE3D;
    bits = (bits ^ bits >> 15) * 0x2C1B3C6D;
    vec4 random = unpackUnorm4x8(bits ^ bits >> 13);
    return hue(random.w, 0.35 + 0.5 * random.z) * (0.45 + 0.55 * random.y);
}

// 0 is full detail.
uint level_of(uvec2 names) {
    Mesh mesh = meshes[instances[names.x].mesh];
    uint level = 0;
    for (uint finer = mesh.first_level + 1; finer < mesh.last_level; finer++) {
        level += uint(names.y >= lod_levels[finer].cluster_end);
    }
    return level;
}

bool is_in_list(uint item, uint list) {
    return item - frame.lists[list].first < frame.lists[list].capacity;
}

vec4 tint_of(uint item, uint triangle) {
    if (frame.tint == TINT_NONE) return vec4(0.0);
    const vec3 BLUE = vec3(0.12, 0.32, 0.8), ORANGE = vec3(0.95, 0.3, 0.03);
    uvec2 names = items[item];
    uint id = instance_ids[names.x];
    bool by_compute = is_in_list(item, LIST_COMPUTE + PHASE_EARLY) || is_in_list(item, LIST_COMPUTE + PHASE_LATE);
    bool is_late = is_in_list(item, LIST_HARDWARE + PHASE_LATE) || is_in_list(item, LIST_COMPUTE + PHASE_LATE);
    switch (frame.tint) {
        case TINT_CLUSTER: return vec4(color_of(uvec3(id, names.y, 0)), 1.0);
        case TINT_TRIANGLE: return vec4(color_of(uvec3(id, names.y, triangle)), 1.0);
        case TINT_INSTANCE: return vec4(color_of(uvec3(id, 0, 0)), 1.0);
        case TINT_LOD: return vec4(hue(float(level_of(names)) / 13.0, 0.8), 1.0);
        case TINT_PHASE: return vec4(is_late ? ORANGE : BLUE, 1.0);
        default: return vec4(by_compute ? BLUE : ORANGE, 1.0);
    }
}

#endif
