// How a built mesh is stored. It is part of layout.glsl, and keeps to the same forms.

// A cluster has at most 1 << CLUSTER_BITS vertices, and as many triangles.
const uint CLUSTER_BITS = 7;
const uint CLUSTER_SIZE = 1 << CLUSTER_BITS;
const uint NORMAL_AXIS_BITS = 11;
const uint NONE = 0xFFFFFFFF;

// Cluster.format: the vertex and triangle counts less one, each axis's width in bits, then flags.
const uint FORMAT_AXES_SHIFT = 2 * CLUSTER_BITS;
const uint FORMAT_AXIS_BITS = 5;
const uint FORMAT_NORMALS = 1 << 29;
const uint FORMAT_UVS = 1 << 30;
const uint FORMAT_REACHES = 0x80000000;
// A vertex's reach is the length of its longest edge, or 0 if that is short: the top bits of a float.
const uint REACH_BITS = 16;

// Cluster.grid: the grid's step is a power of two, so the bits of its fraction are free for more flags.
const uint GRID_STEP_MASK = 0x7F800000;
const uint GRID_COLORS = 1;
const uint GRID_SECOND_UVS = 2;

// Its bits start at `first_word`: every triangle's three corners, then, from the next whole word,
// every vertex's position, normal, UV and reach, and last every vertex's colour and second UV.
struct Cluster {
    vec3 center;
    uint cone; // snorm8 axis and cutoff
    vec3 half_extent;
    uint lengths; // radius, and longest edge or reach, as unorm16 shares of twice the box's diagonal
    vec3 origin;
    uint grid; // position = origin + integer * step; the step is 0 if positions are plain floats
    uint first_word;
    uint format;
    uint lod_group;
    uint finer_group; // the group that was simplified to make this cluster, or NONE
};

// Clusters that were simplified together. They are drawn while `error` is too large to accept.
struct LodGroup {
    vec4 sphere;
    vec3 center;
    float error;
    vec3 half_extent;
    float least_own_error; // of its clusters as they are
    uint first_cluster;
    uint cluster_count;
    float radius;
    uint unused;
};

// The groups of one round of simplification. They, and their clusters, are contiguous.
struct LodLevel {
    uint group_end;
    uint cluster_end;
    float greatest_error; // of this level and all finer ones
    float least_own_error; // of this level and all coarser ones
};
