#version 460
// Stores the changed members of one instance group a workgroup, and fits the group's box to them all.

#define CHANGES_SCENE
#include "transform.glsl"

layout(local_size_x = INSTANCE_GROUP_SIZE) in;

// One buffer: a header of four words for each workgroup, then IDs, and instances from the selector.
JOB(JOB_BUFFER) restrict readonly buffer GroupUpdateBlock { GroupUpdate group_updates[]; };
JOB(JOB_SECOND_BUFFER) restrict readonly buffer NewInstanceBlock { Instance new_instances[]; };
JOB(JOB_THIRD_BUFFER) restrict readonly buffer NewIdBlock { uint new_ids[]; };

const float EPSILON = 1.0 / 8388608.0;

// The box's corners, with the cover beside the low one.
shared vec4 lows[INSTANCE_GROUP_SIZE];
shared vec3 highs[INSTANCE_GROUP_SIZE];
shared uint members;

void main() {
    GroupUpdate update = group_updates[gl_WorkGroupID.x];
    uint member = gl_LocalInvocationIndex, index = update.group * INSTANCE_GROUP_SIZE + member;
    Instance instance;
    if ((update.changed >> member & 1) != 0) {
        instance = new_instances[pass.selector + update.first_instance + bitCount(update.changed & ((1u << member) - 1))];
        instances[index] = instance;
    } else {
        instance = instances[index];
    }
    if (update.first_id != NONE) instance_ids[index] = new_ids[4 * gl_NumWorkGroups.x + update.first_id + member];
    if (member == 0) members = 0;
    barrier();

    lows[member] = vec4(vec3(3.0e38), 0.0);
    highs[member] = vec3(-3.0e38);
    if (instance.stretch != 0.0 && (instance.flags & INSTANCE_HIDDEN) == 0) {
        Mesh mesh = meshes[instance.mesh];
        mat3x4 rows = mat3x4(instance.rows[0], instance.rows[1], instance.rows[2]);
        mat3x4 sizes = mat3x4(abs(rows[0]), abs(rows[1]), abs(rows[2]));
        // More than the roundings here and in drawing, and than the translation's low bits.
        vec3 slack = vec4(12.0 * (abs(mesh.center) + mesh.half_extent), 4.0) * EPSILON * sizes;
        vec3 center = vec4(mesh.center, 1.0) * rows, reach = vec4(mesh.half_extent, 0.0) * sizes + slack;
        lows[member] = vec4(center - reach, cover_of(instance));
        highs[member] = center + reach;
        atomicOr(members, 1u << member);
    }
    for (uint stride = INSTANCE_GROUP_SIZE / 2; stride > 0; stride /= 2) {
        barrier();
        if (member >= stride) continue;
        vec4 own = lows[member], other = lows[member + stride];
        lows[member] = vec4(min(own.xyz, other.xyz), own.w + other.w);
        highs[member] = max(highs[member], highs[member + stride]);
    }
    if (member != 0) return;
    vec3 low = members == 0 ? vec3(0.0) : lows[0].xyz, high = members == 0 ? vec3(0.0) : highs[0];
    vec3 center = 0.5 * low + 0.5 * high;
    instance_groups[update.group] =
        InstanceGroup(center, members, max(high - center, center - low) * (1.0 + 2.0 * EPSILON), lows[0].w);
}
