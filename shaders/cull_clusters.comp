#version 460
// Picks the clusters with the right detail, culls them, and sends each survivor to a rasteriser.

#include "append_run.glsl"
#include "box_cull.glsl"
#include "geometry.glsl"
#include "lod.glsl"
#include "tally.glsl"

// Where both rasterisers run, clusters with a longer edge go to the hardware.
const float LONGEST_COMPUTE_EDGE_PX = 32.0;

// The radius, and the longest edge that has an end in the cluster.
vec2 lengths(Cluster cluster) {
    return unpackUnorm2x16(cluster.lengths) * 4.0 * length(cluster.half_extent);
}

// The test runs in the mesh's space, where the cone was made. An affine transform keeps the eye
// on the same side of every triangle, so it is exact under mirrors, uneven scale and shear.
bool faces_away(Instance instance, Placement placement, Cluster cluster) {
    if (!enabled(FLAG_CONE) || is_double_sided(instance)) return false;
    mat3 cofactors = normal_matrix(instance, placement);
    float volume = dot(cofactors[0], placement.linear[0]);
    // A nearly flat instance has no inverse worth trusting.
    if (!(volume > 1.0e-4 * instance.stretch)) return false;

    bool parallel = enabled(FLAG_ORTHOGRAPHIC);
    vec3 view = (parallel ? frame.forward : to_relative(placement, cluster.center)) * cofactors / volume;
    vec4 cone = unpackSnorm4x8(cluster.cone);
    // Keeps clusters that are nearly edge-on, whose triangles snapping could turn round.
    const float EDGE_ON = 0.03;
    return dot(view, cone.xyz) > (cone.w + EDGE_ON) * length(view) + (parallel ? 0.0 : lengths(cluster).x);
}

// Depends on no cull, so that switching one never moves a cluster to the other rasteriser.
uint rasteriser_list(Instance instance, Cluster cluster, Footprint print) {
    if (!enabled(FLAG_COMPUTE_RASTER)) return LIST_HARDWARE;
    if (!enabled(FLAG_HARDWARE_RASTER)) return LIST_COMPUTE;
    // Hardware may clip at the picture's border and snap the new vertices. So it takes all that
    // reaches the border, and no edge that it clips is shared with the other rasteriser.
    bool inside = print.bounded && all(lessThan(abs(print.ndc), vec4(1.0)));
    // It also takes every vertex that hardware_vertex leaves unsnapped, and lengths too large to store.
    float most_length =
        print.nearest_w * min(LONGEST_COMPUTE_EDGE_PX / frame.focal_px, enabled(FLAG_ORTHOGRAPHIC) ? 3.0e38 : 1.0);
    bool small = lengths(cluster).y * instance.stretch < most_length && cluster.lengths < 0xFFFF0000;
    return inside && small ? LIST_COMPUTE : LIST_HARDWARE;
}

// A distant instance is one cluster, whose box has just passed the instance's own tests. Only the
// choice between two rasterisers still needs its footprint.
bool is_as_large_as_its_instance(Instance instance, Cluster cluster) {
    return !(enabled(FLAG_COMPUTE_RASTER) && enabled(FLAG_HARDWARE_RASTER))
        && length(cluster.half_extent) >= 0.9 * length(meshes[instance.mesh].half_extent);
}

void main() {
    uint item = list_item(LIST_CLUSTERS + pass.phase, thread_index());
    Run run = NO_RUN;
    uint verdict = NONE;
    if (item != NONE) {
        uvec2 names = items[item];
        Instance instance = instances[names.x];
        Cluster cluster = clusters[names.y];
        Placement placement = place(instance, frame.now);
        Footprint print;
        verdict = !has_right_detail(instance, placement, cluster) ? OTHER_DETAIL
            : faces_away(instance, placement, cluster) ? BACK_FACING
            : is_as_large_as_its_instance(instance, cluster) ? KEPT
            : cull_part(instance, Bounds(cluster.center, cluster.half_extent, lengths(cluster).x), print);
        if (verdict == KEPT) run = Run(rasteriser_list(instance, cluster, print) + pass.phase, names, 1);
        if (verdict == KEPT && is_blended(instance)) {
            run.list = LIST_BLENDED;
            add_to_tally(STAGE_TRIANGLES, KEPT, triangle_count(cluster));
        }
        if (verdict == DEFERRED) run = Run(LIST_CLUSTERS + PHASE_LATE, names, 1);
    }
    report(STAGE_CLUSTERS, verdict, 1);
    append_run(run);
}
