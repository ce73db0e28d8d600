#version 460
// Culls the groups of a LOD hierarchy, all levels in one dispatch, and hands on their clusters.

#include "append_run.glsl"
#include "box_cull.glsl"
#include "lod.glsl"
#include "tally.glsl"

void main() {
    uint item = list_item(LIST_LOD_GROUPS + pass.phase, thread_index());
    Run run = NO_RUN;
    uint verdict = NONE;
    if (item != NONE) {
        uvec2 names = items[item];
        Instance instance = instances[names.x];
        LodGroup group = lod_groups[names.y];
        vec2 errors = search_errors(instance, group.sphere);
        verdict = OTHER_DETAIL;
        Footprint print;
        if (group.error > errors.x && group.least_own_error <= errors.y) {
            verdict = cull_part(instance, Bounds(group.center, group.half_extent, group.radius), print);
        }
        uvec2 range = group.first_cluster + uvec2(0, group.cluster_count);
        if (verdict == KEPT) run = run_within(LIST_CLUSTERS + pass.phase, names.x, range, frame.batch_clusters);
        if (verdict == DEFERRED) run = Run(LIST_LOD_GROUPS + PHASE_LATE, names, 1);
    }
    report(STAGE_LOD_GROUPS, verdict, 1);
    append_run(run);
}
