// What every shader can reach. All pipelines share one layout.
#ifndef BINDINGS_GLSL
#define BINDINGS_GLSL

#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require

#include "layout.glsl"

#if defined(COMPUTE_STAGE) || defined(MESH_EXT_STAGE)
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#define WRITABLE restrict
#else
#define WRITABLE restrict readonly
#endif

#define VIEW(index) layout(set = SET_VIEW, binding = index)
#define JOB(index) layout(set = SET_JOB, binding = index)
#ifdef CHANGES_SCENE
#define SCENE(index) layout(set = SET_SCENE, binding = index) restrict buffer
#else
#define SCENE(index) layout(set = SET_SCENE, binding = index) restrict readonly buffer
#endif

#ifdef IN_HOST_SHADER
const Pass pass = Pass(0, 0, 0, 0);
#else
layout(push_constant) uniform PassBlock { Pass pass; };
#endif

VIEW(BINDING_FRAME) uniform FrameBlock { Frame frame; };
VIEW(BINDING_COUNTERS) WRITABLE buffer CounterBlock { Counters counters; };
VIEW(BINDING_ITEMS) WRITABLE buffer ItemBlock { uvec2 items[]; };
// For each instance group, the members that the next phase is to test.
VIEW(BINDING_WAITING_MEMBERS) WRITABLE buffer WaitingMemberBlock { uint waiting_members[]; };
// Beside the hardware lists: x is the item at this sorted position, y is this item's bin and rank.
VIEW(BINDING_ORDER) WRITABLE buffer OrderBlock { uvec2 order[]; };
// Beside the hardware lists: a bit for each triangle that survived.
VIEW(BINDING_TRIANGLE_MASKS) WRITABLE buffer TriangleMaskBlock { uvec4 triangle_masks[]; };
VIEW(BINDING_INDICES) WRITABLE buffer IndexBlock { uint indices[]; };
VIEW(BINDING_DRAWS) WRITABLE buffer DrawBlock { IndexedDraw draws[]; };

SCENE(BINDING_INSTANCE_GROUPS) InstanceGroupBlock { InstanceGroup instance_groups[]; };
SCENE(BINDING_INSTANCES) InstanceBlock { Instance instances[]; };
// Beside the instances, which are in spatial order: the index of each one's handle.
SCENE(BINDING_INSTANCE_IDS) InstanceIdBlock { uint instance_ids[]; };
SCENE(BINDING_MESHES) MeshBlock { Mesh meshes[]; };
SCENE(BINDING_LOD_LEVELS) LodLevelBlock { LodLevel lod_levels[]; };
SCENE(BINDING_LOD_GROUPS) LodGroupBlock { LodGroup lod_groups[]; };
SCENE(BINDING_CLUSTERS) ClusterBlock { Cluster clusters[]; };
SCENE(BINDING_GEOMETRY) GeometryBlock { uint geometry[]; };
SCENE(BINDING_MATERIALS) MaterialBlock { Material materials[]; };

uint pixel_index(ivec2 pixel) {
    return pixel.y * frame.size.x + pixel.x;
}

bool enabled(uint flag) {
    return (frame.flags & flag) != 0;
}

// A triangle's ID is its cluster's index in `items`, then its own in the cluster.
// Vertex indices for the hardware have the same form.
uint pack_id(uint item, uint local) {
    return item << CLUSTER_BITS | local;
}

uint id_item(uint id) {
    return id >> CLUSTER_BITS;
}

uint id_local(uint id) {
    return id & (CLUSTER_SIZE - 1);
}

#endif
