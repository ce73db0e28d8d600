// Every constant and struct that the host and the shaders share.
//
// build.rs turns this file into Rust, so keep to its forms: one `const uint` or one field a line,
// and no implicit padding. `Frame` is a uniform block, so nothing in it may be an array of scalars.
//
// Nor may an array here have the type and length of a `shared` one: older versions of glslang then
// give that one a stride, which is invalid SPIR-V.

#include "mesh_layout.glsl"

struct Mesh {
    vec4 lod_sphere;
    vec3 center;
    uint first_level; // an empty level that marks where the finest one starts
    vec3 half_extent;
    uint last_level;
    float radius;
    float area;
    vec2 unused;
};

// Instance.flags: a draw class, more bits, then the material's index.
const uint CLASS_DOUBLE_SIDED = 1;
const uint CLASS_MASKED = 2;
const uint CLASS_COUNT = 4;
const uint INSTANCE_MIRRORED = 4;
const uint INSTANCE_BLENDED = 8;
const uint INSTANCE_HIDDEN = 16;
const uint INSTANCE_CHANGES = 32; // it is animated, or has been moved or made another kind of surface
const uint INSTANCE_IN_PVS = 64;
const uint INSTANCE_MATERIAL_SHIFT = 7;
// What single precision drops of a translation is kept in this many bits an axis, in steps of
// the translation over 2^TRANSLATION_LOW_SHIFT.
const uint TRANSLATION_LOW_BITS = 10;
const uint TRANSLATION_LOW_SHIFT = 32;

struct Instance {
    vec4 rows[3];
    uint mesh;
    uint flags;
    float stretch; // no vector grows by more than this; 0 if there is nothing to draw
    uint translation_low;
};

// Neighbouring instances, one for each bit of `members`.
const uint INSTANCE_GROUP_SIZE = 32;
struct InstanceGroup {
    vec3 center;
    uint members;
    vec3 half_extent;
    float cover; // about how much area its members hide, from any side
};

// The members of a group that have changed.
struct GroupUpdate {
    uint group;
    uint changed;
    uint first_instance; // the changed members follow each other from here
    uint first_id; // of all the group's IDs, or NONE if no member has come or gone
};

const uint SLOT_BASE_COLOR = 0;
const uint SLOT_METALLIC_ROUGHNESS = 1;
const uint SLOT_NORMAL = 2;
const uint SLOT_EMISSIVE = 3;
const uint SLOT_OCCLUSION = 4;
const uint SLOT_COUNT = 5;

struct UvMapping {
    vec4 linear; // two columns
    vec2 offset;
    uint second_set;
    uint unused;
};

struct Material {
    vec4 base_color;
    vec3 emissive;
    float alpha_cutoff;
    float metallic;
    float roughness;
    float normal_scale;
    float occlusion_strength;
    uint textures[SLOT_COUNT]; // NONE where there is none
    uint unlit;
    uint unused[2];
    UvMapping mappings[SLOT_COUNT];
};

const uint PHASE_EARLY = 0;
const uint PHASE_LATE = 1;
const uint PHASE_COUNT = 2;

// Work lists; add a phase to get an index. All live in one array of uvec2 items.
// The first two kinds come first so that their items' indices fit in a triangle ID.
const uint LIST_HARDWARE = 0; // instance, cluster
const uint LIST_COMPUTE = 2; // instance, cluster
const uint LIST_INSTANCE_GROUPS = 4; // group, members
const uint LIST_LOD_GROUPS = 6; // instance, LOD group
const uint LIST_CLUSTERS = 8; // instance, cluster
const uint LIST_BLENDED = 10; // instance, cluster; both phases add to the first
const uint LIST_LARGE_TRIANGLES = 12; // triangle ID, and 0 or a bit for each sliver among the 32 from it on
const uint LIST_TILES = 14; // triangle ID, tile
const uint LIST_COUNT = 16;

struct List {
    uint first;
    uint capacity;
    uint items_per_workgroup;
    uint unused;
};

struct ListCounter {
    uint asked; // may pass the capacity
    uint workgroups[3];
};

// Dispatches fold into rows of this many workgroups, since one dimension may end at 65,535.
const uint WORKGROUP_ROW = 256;
const uint CULL_THREADS = 128;
const uint CLUSTER_THREADS = 32;
const uint RASTER_THREADS = 64;
const uint CLUSTERS_PER_DRAW = 64;
const uint DISTANCE_BINS = 128;
const uint PIXEL_TILE = 16;
const uint RASTER_TILE_PX = 64;
// Vertices are snapped to this many bits below a pixel.
const uint SNAP_BITS = 8;
// Each occlusion query is three commands to record, so in larger scenes neighbouring groups share one.
const uint MOST_QUERIES = 4096;
const uint BOX_CORNER_COUNT = 36;
const uint PYRAMID_TILE_PX = 64;
const uint PYRAMID_MAX_LEVELS = 14;
// The pyramid level that is reprojected: it has one texel for sixteen pixels.
const uint SEED_LEVEL = 1;
// Each step of a sort merges this many runs.
const uint SORT_WAYS = 8;
const uint SHADOW_CASCADES = 4;

// The run of the sorted hardware list that one pipeline draws, and the arguments that draw it.
struct ClassDraws {
    uint corner_count; // these four are a VkDrawIndirectCommand
    uint cluster_count;
    uint first_corner;
    uint first_instance;
    uint mesh_workgroups[3];
    uint draw_count;
};

// Dispatches over the whole sorted hardware list.
struct SortedWorkgroups {
    uint per_cluster[3];
    uint per_draw[3];
    uvec2 unused;
};

// A VkDrawIndirectCommand for both sides of a list's clusters.
struct WholeDraw {
    uint corner_count;
    uint cluster_count;
    uint first_corner;
    uint first_instance;
};

struct IndexedDraw {
    uint index_count;
    uint instance_count;
    uint first_index;
    uint vertex_offset;
    uint first_instance;
};

const uint STAGE_INSTANCE_GROUPS = 0; // counted in instances
const uint STAGE_INSTANCES = 1;
const uint STAGE_LOD_GROUPS = 2;
const uint STAGE_CLUSTERS = 3;
const uint STAGE_TRIANGLES = 4;
const uint STAGE_COUNT = 5;

const uint KEPT = 0;
const uint OFF_SCREEN = 1;
const uint BACK_FACING = 2;
const uint NO_SAMPLE = 3;
const uint HIDDEN = 4;
const uint OTHER_DETAIL = 5;
const uint DEFERRED = 6; // to the late phase
const uint UNSEEN = 7; // by the last frame; each stage decides what becomes of it
const uint VERDICT_COUNT = 8;

// Copies of each tally, since atomics on one address queue up.
const uint TALLY_STRIPES = 32;

const uint COVER_COLUMNS = 16;
const uint COVER_ROWS = 8;
const uint COVER_SLICES = 64;

// Zeroed when a frame starts. A later part of the frame zeroes only from some field to the end,
// and the host reads what comes before `classes`.
struct Counters {
    uint occluders; // of the prepass that seeded the pyramid
    uint overflowed_lists;
    uint unused[2];
    uint tallies[TALLY_STRIPES * PHASE_COUNT * STAGE_COUNT * VERDICT_COUNT];
    ListCounter lists[LIST_COUNT];
    uint indexed_triangles; // may pass the capacity
    uint pyramid_tiles_done;
    uint tied_occluders;
    uint spare;
    ClassDraws classes[PHASE_COUNT * CLASS_COUNT];
    SortedWorkgroups sorted[PHASE_COUNT];
    WholeDraw whole_draws[LIST_COUNT];
    uint bins[PHASE_COUNT * CLASS_COUNT * DISTANCE_BINS];
    uint cover[COVER_COLUMNS * COVER_ROWS * COVER_SLICES];
    uint occluder_ranks[CULL_THREADS + 4]; // the last four only make its length differ
};

const uint FLAG_FRUSTUM = 1;
const uint FLAG_CONE = 2;
const uint FLAG_TRIANGLE = 4;
const uint FLAG_HIZ = 8;
const uint FLAG_HISTORY = 16; // the pyramid holds what Frame.history saw
const uint FLAG_ORTHOGRAPHIC = 32;
const uint FLAG_HARDWARE_RASTER = 64;
const uint FLAG_COMPUTE_RASTER = 128;
const uint FLAG_FRONT_TO_BACK = 256;
const uint FLAG_EXACT_SNAP = 512; // the hardware's grid is ours, and floats reach every point of it
const uint FLAG_CPU_MEMBERS = 1024; // the CPU has chosen which instances to start from
const uint FLAG_QUERIES = 2048;
const uint FLAG_BATCHED = 4096; // more of this picture may follow
const uint FLAG_SKIP_OPAQUE = 1 << 13;
const uint FLAG_SKIP_BLENDED = 1 << 14;
const uint FLAG_REDRAW = 1 << 15; // what another camera's culls kept is drawn again
const uint FLAG_DETERMINISTIC = 1 << 16;
const uint FLAG_LINEAR_COLOR = 1 << 17;
const uint FLAG_NO_SKY = 1 << 18;
const uint FLAG_INSTANCE_IDS = 1 << 19;

// Frame.tint: what surfaces are coloured by.
const uint TINT_NONE = 0;
const uint TINT_CLUSTER = 1;
const uint TINT_TRIANGLE = 2;
const uint TINT_INSTANCE = 3;
const uint TINT_LOD = 4;
const uint TINT_PHASE = 5;
const uint TINT_RASTERISER = 6;

// Shaders work relative to the eye, which is `eye + eye_low`, to stay precise far from the origin.
struct Viewpoint {
    mat4 clip_from_relative;
    vec4 eye;
    vec4 eye_low;
};

struct PyramidLevel {
    uvec2 size;
    uint first;
    uint unused;
};

struct Light {
    vec3 to_sun;
    float haze;
    vec4 sun;
    vec4 zenith;
    vec4 horizon;
    vec4 ground;
};

struct Cascade {
    mat4 map_from_relative; // to texels and depth
    vec3 unused;
    float texel; // in world units
};

// The accepted error at a distance is lod_slope * distance + lod_constant, in world units.
struct Frame {
    Viewpoint now;
    Viewpoint history;
    List lists[LIST_COUNT];
    PyramidLevel pyramid[PYRAMID_MAX_LEVELS];
    Light light;
    Cascade cascades[SHADOW_CASCADES];
    mat4 clip_from_last_clip;
    mat4 relative_from_pixel; // from (x, y, depth, 1) times w, with x and y from the centre
    vec4 sky_rays[3]; // a pixel looks along x * [0] + y * [1] + [2]
    vec3 forward;
    float near;
    uvec2 size;
    vec2 half_size;
    uvec2 batch_instances; // only these ranges are drawn
    uvec2 batch_clusters;
    vec2 depth_range; // of the scene, along `forward`
    uint flags;
    uint pyramid_levels;
    float lod_slope;
    float lod_constant;
    float corner_cosine; // of the angle between `forward` and the picture's farthest corner
    float focal_px;
    uint instance_group_count;
    uint index_capacity_triangles;
    uint draws_per_class;
    uint snap_slack; // how many subpixels the hardware may move a snapped vertex
    uint groups_per_query;
    uint first_queried_group;
    uint most_occluders;
    uint first_seed_texel; // the reprojected depths follow the pyramid
    uint cascade_count;
    uint shadow_size_px;
    uint sort_capacity;
    uint tint;
};

// Selectors of cull_triangles.comp.
const uint TRIANGLES_ONCE = 0;
const uint TRIANGLES_MARK = 1;
const uint TRIANGLES_RETEST = 2;

// Selectors of pick_occluders.comp.
const uint OCCLUDERS_RANK = 0;
const uint OCCLUDERS_PICK = 1;

// Selectors of pyramid.comp.
const uint PYRAMID_PLAIN = 0;
const uint PYRAMID_SEEDED = 1;
const uint PYRAMID_AFTER_LATE = 2;

// Selectors of compose.frag.
const uint COMPOSE_AS_IT_IS = 0;
const uint COMPOSE_DECODED = 1;

// Push constants.
struct Pass {
    uint phase;
    uint selector; // a draw class, list, mode or count, where the pass has one
    uint step; // of a pass that repeats
    uint last_step;
};

const uint SET_VIEW = 0;
const uint BINDING_FRAME = 0;
const uint BINDING_COUNTERS = 1;
const uint BINDING_ITEMS = 2;
const uint BINDING_WAITING_MEMBERS = 3;
const uint BINDING_ORDER = 4;
const uint BINDING_TRIANGLE_MASKS = 5;
const uint BINDING_INDICES = 6;
const uint BINDING_DRAWS = 7;
const uint BINDING_PYRAMID = 8;
const uint BINDING_VISIBILITY = 9;
const uint BINDING_QUERY_RESULTS = 10;
const uint BINDING_SORT_KEYS = 11;
const uint BINDING_SHADOWS = 12;
const uint BINDING_DEPTH = 13;
const uint BINDING_IDS = 14;
const uint BINDING_COLOR = 15;
const uint BINDING_PIXEL_INSTANCES = 16;

const uint SET_SCENE = 1;
const uint BINDING_INSTANCE_GROUPS = 0;
const uint BINDING_INSTANCES = 1;
const uint BINDING_INSTANCE_IDS = 2;
const uint BINDING_MATERIALS = 3;
const uint BINDING_MESHES = 4;
const uint BINDING_LOD_LEVELS = 5;
const uint BINDING_LOD_GROUPS = 6;
const uint BINDING_CLUSTERS = 7;
const uint BINDING_GEOMETRY = 8;
const uint BINDING_TEXTURES = 9;

// What only a few passes read or write: some buffers, and an image.
const uint SET_JOB = 2;
const uint JOB_BUFFER = 0;
const uint JOB_SECOND_BUFFER = 1;
const uint JOB_THIRD_BUFFER = 2;
const uint JOB_IMAGE = 5;

const uint BINDING_MARKER_JOB = 0;
const uint BINDING_MARKERS = 1;
const uint BINDING_MARKER_STATES = 2;
const uint BINDING_MARKER_COUNTS = 3;
const uint BINDING_DRAWN_MARKERS = 4;

// Relative to the eye.
struct Box {
    vec4 center;
    vec4 half_extent;
};

// In clip space.
struct Line {
    vec4 from;
    vec4 to;
    vec4 color;
};

const uint MARKER_THREADS = 256;
const uint MARKER_ON_SCREEN = 1;
const uint MARKER_UNHIDDEN = 2;

struct Marker {
    float position[3]; // from MarkerJob.origin
    uint size_px; // width and height, 16 bits each
    uint color;
};

struct MarkerState {
    vec2 pixel;
    float distance;
    uint flags;
};

struct MarkerJob {
    uint draw[4]; // a VkDrawIndirectCommand
    vec3 origin; // relative to the eye
    float bias;
    uint count;
    uint drawn_flags; // a marker with any of these is drawn
    uint has_own_depth;
    float far;
    uint draw_count;
    uint unused[3];
};
