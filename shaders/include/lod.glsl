// Chooses the level of detail.
//
// A group's sphere holds those of the finer groups under it, and its error is larger than theirs.
// So along any path from fine to coarse, the test flips once, and exactly one level is drawn.
#ifndef LOD_GLSL
#define LOD_GLSL

#include "transform.glsl"

// Passes before the clusters' own only narrow the search, and leave this much room for rounding.
const float LOD_SEARCH_SLACK = 1.01;

// The least and the greatest error, in the mesh's units, that is accepted anywhere in `sphere`.
vec2 accepted_errors(Instance instance, Placement placement, vec4 sphere) {
    vec3 center = to_relative(placement, sphere.xyz);
    // Depth sets a thing's size in pixels. Outside the picture distance takes over, or all that
    // is beside the camera would have full detail when nothing culls it.
    precise float depth = max(dot(center, frame.forward), length(center) * frame.corner_cosine);
    precise vec2 depths = max(depth + vec2(-1.0, 1.0) * (sphere.w * instance.stretch), frame.near);
    precise vec2 errors = (frame.lod_slope * depths + frame.lod_constant) / instance.stretch;
    // The coarsest groups have the largest float as their error, and are never given up.
    return min(errors, 1.0e37);
}

bool can_give_up(Instance instance, Placement placement, uint group) {
    return lod_groups[group].error <= accepted_errors(instance, placement, lod_groups[group].sphere).x;
}

bool has_right_detail(Instance instance, Placement placement, Cluster cluster) {
    bool fine_enough = cluster.finer_group == NONE || can_give_up(instance, placement, cluster.finer_group);
    return fine_enough && !can_give_up(instance, placement, cluster.lod_group);
}

// The same, widened: a cluster can have the right detail only if its group's error is above x
// and its own is at most y.
vec2 search_errors(Instance instance, vec4 sphere) {
    return accepted_errors(instance, place(instance, frame.now), sphere)
        * vec2(1.0 / LOD_SEARCH_SLACK, LOD_SEARCH_SLACK);
}

#endif
