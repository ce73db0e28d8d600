#version 460
// Culls the groups of a LOD hierarchy, all levels in one dispatch, and hands on their clusters.

#include "append_run.glsl"
#include "box_cull.glsl"
#include "lod.glsl"
#include "tally.glsl"

void main() {
    uint item = list_item(LIST_LOD_GROUPS + pass.phase, thread_index());
    Run run = NO_RUN;
    uvec4 tallies = uvec4(0);
    if (item != NONE) {
        uvec2 names = items[item];
        Instance instance = instances[names.x];
        LodGroup group = lod_groups[names.y];
        vec2 errors = search_errors(instance, group.sphere);
        uint verdict = OTHER_DETAIL;
        Footprint print;
        if (group.error > errors.x && group.least_own_error <= errors.y) {
            verdict = cull_box(instance, group.center, group.half_extent, UNSEEN_GOES_EARLY, print);
        }
        uvec2 range = group.first_cluster + uvec2(0, group.cluster_count);
        if (verdict == KEPT) run = run_within(LIST_CLUSTERS + pass.phase, names.x, range, frame.batch_clusters);
        if (verdict == DEFERRED) run = Run(LIST_LOD_GROUPS + PHASE_LATE, names, 1);
        tallies = tally(verdict, 1);
    }
    report(STAGE_LOD_GROUPS, tallies);
    append_run(run);
}
