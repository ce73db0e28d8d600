// Reads the triangles and vertices of a cluster, as src/mesh/encode.rs writes them.
#ifndef GEOMETRY_GLSL
#define GEOMETRY_GLSL

#include "transform.glsl"

uint vertex_count(Cluster cluster) {
    return (cluster.format & (CLUSTER_SIZE - 1)) + 1;
}

uint triangle_count(Cluster cluster) {
    return (cluster.format >> CLUSTER_BITS & (CLUSTER_SIZE - 1)) + 1;
}

// The 32 bits that start `shift` bits into `low`.
uint funnel(uint low, uint high, uint shift) {
    return low >> shift | high << 1 << (31 - shift);
}

uint read_word(Cluster cluster, uint bit) {
    uint word = cluster.first_word + (bit >> 5);
    return funnel(geometry[word], geometry[word + 1], bit & 31);
}

float grid_step(Cluster cluster) {
    return uintBitsToFloat(cluster.grid & GRID_STEP_MASK);
}

uvec3 axis_bits(Cluster cluster) {
    uvec3 shifts = FORMAT_AXES_SHIFT + FORMAT_AXIS_BITS * uvec3(0, 1, 2);
    return grid_step(cluster) == 0.0 ? uvec3(32) : uvec3(cluster.format) >> shifts & ((1 << FORMAT_AXIS_BITS) - 1);
}

// Where a vertex's position, normal, UV and reach start, in bits.
uvec4 vertex_fields(Cluster cluster, uint vertex) {
    uvec3 axes = axis_bits(cluster);
    uint normal = axes.x + axes.y + axes.z;
    uint uv = normal + ((cluster.format & FORMAT_NORMALS) != 0 ? 2 * NORMAL_AXIS_BITS : 0);
    uint reach = uv + ((cluster.format & FORMAT_UVS) != 0 ? 64 : 0);
    uint stride = reach + ((cluster.format & FORMAT_REACHES) != 0 ? REACH_BITS : 0);
    uint first = (triangle_count(cluster) * 3 * CLUSTER_BITS + 31) & ~31;
    return first + vertex * stride + uvec4(0, normal, uv, reach);
}

vec3 read_position(Cluster cluster, uint vertex) {
    uvec3 axes = axis_bits(cluster);
    uvec3 bit = vertex_fields(cluster, vertex).x + uvec3(0, axes.x, axes.x + axes.y);
    uvec3 words = uvec3(read_word(cluster, bit.x), read_word(cluster, bit.y), read_word(cluster, bit.z));
    if (grid_step(cluster) == 0.0) return uintBitsToFloat(words);
    // Exact, so that every cluster that shares a vertex gets the same float.
    precise vec3 position = fma(vec3(words & ((uvec3(1) << axes) - 1)), vec3(grid_step(cluster)), cluster.origin);
    return position;
}

// Zero where the mesh is shaded flat.
vec3 read_normal(Cluster cluster, uint vertex) {
    if ((cluster.format & FORMAT_NORMALS) == 0) return vec3(0.0);
    const int BITS = int(NORMAL_AXIS_BITS);
    int word = int(read_word(cluster, vertex_fields(cluster, vertex).y));
    vec2 folded =
        vec2(bitfieldExtract(word, 0, BITS), bitfieldExtract(word, BITS, BITS)) / float((1 << (BITS - 1)) - 1);
    float z = 1.0 - abs(folded.x) - abs(folded.y);
    float unfold = max(-z, 0.0);
    return normalize(vec3(folded + mix(vec2(unfold), vec2(-unfold), greaterThanEqual(folded, vec2(0.0))), z));
}

vec2 read_vec2(Cluster cluster, uint bit) {
    return uintBitsToFloat(uvec2(read_word(cluster, bit), read_word(cluster, bit + 32)));
}

vec2 read_uv(Cluster cluster, uint vertex) {
    if ((cluster.format & FORMAT_UVS) == 0) return vec2(0.0);
    return read_vec2(cluster, vertex_fields(cluster, vertex).z);
}

float read_reach(Cluster cluster, uint vertex) {
    if ((cluster.format & FORMAT_REACHES) == 0) return 0.0;
    return uintBitsToFloat(read_word(cluster, vertex_fields(cluster, vertex).w) << (32 - REACH_BITS));
}

// Where a vertex's colour and second UV start, in bits. They lie apart, so that only shading pays for them.
uvec2 extra_fields(Cluster cluster, uint vertex) {
    uint second_uv = (cluster.grid & GRID_COLORS) != 0 ? 32 : 0;
    uint stride = second_uv + ((cluster.grid & GRID_SECOND_UVS) != 0 ? 64 : 0);
    return vertex_fields(cluster, vertex_count(cluster)).x + vertex * stride + uvec2(0, second_uv);
}

// Linear colour and alpha; white where the mesh has none.
vec4 read_color(Cluster cluster, uint vertex) {
    if ((cluster.grid & GRID_COLORS) == 0) return vec4(1.0);
    vec4 srgb = unpackUnorm4x8(read_word(cluster, extra_fields(cluster, vertex).x));
    vec3 curved = pow((srgb.rgb + 0.055) / 1.055, vec3(2.4));
    return vec4(mix(curved, srgb.rgb / 12.92, lessThanEqual(srgb.rgb, vec3(0.04045))), srgb.a);
}

// The first set where the mesh has no other.
vec2 read_second_uv(Cluster cluster, uint vertex) {
    if ((cluster.grid & GRID_SECOND_UVS) == 0) return read_uv(cluster, vertex);
    return read_vec2(cluster, extra_fields(cluster, vertex).y);
}

// A cluster of an instance, as the draw lists name it.
struct Drawn {
    Instance instance;
    Placement placement;
    Cluster cluster;
};

Drawn load_drawn(uint item) {
    uvec2 names = items[item];
    Instance instance = instances[names.x];
    return Drawn(instance, place(instance, frame.now), clusters[names.y]);
}

// A triangle's vertices, counter-clockwise from the front under a mirror too.
uvec3 read_corners(Drawn drawn, uint triangle) {
    uint word = read_word(drawn.cluster, triangle * 3 * CLUSTER_BITS);
    uvec3 corners = uvec3(word) >> (CLUSTER_BITS * uvec3(0, 1, 2)) & (CLUSTER_SIZE - 1);
    return is_mirrored(drawn.instance) ? corners.xzy : corners;
}

vec3 relative_position(Drawn drawn, uint vertex) {
    return to_relative(drawn.placement, read_position(drawn.cluster, vertex));
}

vec4 clip_position(Drawn drawn, uint vertex) {
    return to_clip(frame.now, relative_position(drawn, vertex));
}

#endif
