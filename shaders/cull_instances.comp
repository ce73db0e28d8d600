#version 460
// Culls instances, and hands on the levels of each one's hierarchy that its distance can call for.

#include "append_run.glsl"
#include "first_sight.glsl"
#include "lod.glsl"
#include "members.glsl"
#include "tally.glsl"

// Up to this many clusters are cheaper to test one by one than through their groups.
const uint MOST_UNGROUPED_CLUSTERS = 24;

shared uint deferred_members[CULL_THREADS / INSTANCE_GROUP_SIZE];

// How many of a mesh's levels, from the finest, are too fine (x) and are not too coarse (y).
uvec2 count_levels(Mesh mesh, vec2 errors) {
    uvec2 count = uvec2(0);
    for (uint level = mesh.first_level + 1; level <= mesh.last_level; level++) {
        count += uvec2(lod_levels[level].greatest_error <= errors.x, lod_levels[level].least_own_error <= errors.y);
    }
    return count;
}

Run candidates(uint index, Instance instance, Mesh mesh) {
    uvec2 levels = mesh.first_level + count_levels(mesh, search_errors(instance, mesh.lod_sphere));
    LodLevel before = lod_levels[levels.x], last = lod_levels[max(levels.x, levels.y)];
    Run run = run_within(LIST_CLUSTERS + pass.phase, index, uvec2(before.cluster_end, last.cluster_end),
        frame.batch_clusters);
    if (run.count <= MOST_UNGROUPED_CLUSTERS) return run;
    uint first = clusters[run.item.y].lod_group;
    return Run(LIST_LOD_GROUPS + pass.phase, uvec2(index, first),
        clusters[run.item.y + run.count - 1].lod_group + 1 - first);
}

bool is_skipped(uint index) {
    return enabled(FLAG_SKIP_OPAQUE | FLAG_SKIP_BLENDED)
        && enabled(is_blended(instances[index]) ? FLAG_SKIP_BLENDED : FLAG_SKIP_OPAQUE);
}

void main() {
    Member member = own_member();
    uint local_group = gl_LocalInvocationIndex / INSTANCE_GROUP_SIZE;
    if (member.bit == 1) deferred_members[local_group] = 0;
    barrier();

    Run run = NO_RUN;
    uint verdict = NONE;
    if (member.is_listed && !is_skipped(member.index)) {
        Instance instance = instances[member.index];
        Mesh mesh = meshes[instance.mesh];
        Footprint print;
        verdict = cull_box(instance, Bounds(mesh.center, mesh.half_extent, mesh.radius), print);
        if (verdict == UNSEEN) {
            vec3 center = to_relative(place(instance, frame.now), mesh.center);
            verdict = is_likely_occluder(print, center, mesh.radius * instance.stretch) ? KEPT : DEFERRED;
        }
        if (verdict == KEPT) run = candidates(member.index, instance, mesh);
        if (verdict == DEFERRED) atomicOr(deferred_members[local_group], member.bit);
    }
    report(STAGE_INSTANCES, verdict, 1);
    append_run(run);
    if (member.bit == 1 && deferred_members[local_group] != 0) {
        waiting_members[member.index / INSTANCE_GROUP_SIZE] = deferred_members[local_group];
    }
}
