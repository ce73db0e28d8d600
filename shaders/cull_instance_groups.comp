#version 460
// Culls instances 32 at a time, so that a hidden or off-screen region costs one test.

#include "append_run.glsl"
#include "first_sight.glsl"
#include "queries.glsl"
#include "tally.glsl"

// A box that reaches the near plane, as one around the camera does, is visible whatever its query says.
bool query_saw_nothing(uint index, InstanceGroup group) {
    if (!enabled(FLAG_QUERIES) || index < frame.first_queried_group) return false;
    if (query_results[(index - frame.first_queried_group) / frame.groups_per_query] != 0) return false;
    return is_behind(clip_box(WORLD, frame.now, Bounds(group.center, query_half_extent(group), 0.0)), -NEAR_PLANE);
}

uint members_in_batch(uint group) {
    uint first = group * INSTANCE_GROUP_SIZE;
    uvec2 bits = clamp(frame.batch_instances, first, first + INSTANCE_GROUP_SIZE) - first;
    return bits.x == bits.y ? 0 : (NONE >> (INSTANCE_GROUP_SIZE - (bits.y - bits.x))) << bits.x;
}

void main() {
    uint index = thread_index();
    uint members = 0, verdict = KEPT;
    if (index < frame.instance_group_count) {
        InstanceGroup group = instance_groups[index];
        members = group.members & members_in_batch(index);
        if (pass.phase == PHASE_LATE || enabled(FLAG_CPU_MEMBERS)) members &= waiting_members[index];
        Footprint print;
        if (members != 0) {
            verdict = cull_box(WORLD, Bounds(group.center, group.half_extent, length(group.half_extent)), print);
        }
        if (verdict == UNSEEN) {
            add_cover(print, to_relative(place(WORLD, frame.now), group.center), group.cover);
            verdict = KEPT;
        }
        if (members != 0 && verdict == KEPT && query_saw_nothing(index, group)) {
            verdict = pass.phase == PHASE_EARLY ? DEFERRED : HIDDEN;
        }
        if (pass.phase == PHASE_EARLY) waiting_members[index] = verdict == DEFERRED ? members : 0;
    }
    report(STAGE_INSTANCE_GROUPS, verdict, bitCount(members));
    append_run(Run(LIST_INSTANCE_GROUPS + pass.phase, uvec2(index, members), members != 0 && verdict == KEPT ? 1 : 0));
}
