#version 460
// Narrows the listed instance groups to the frame.most_occluders opaque instances that look largest.
// The first run counts the instances of each rank; the second keeps the best ranks.

#include "box_cull.glsl"
#include "members.glsl"

layout(local_size_x = CULL_THREADS) in;

#include "prefix_sum.glsl"

const float RANKS_PER_OCTAVE = 4.0;

// In the second run, the picked members of each group.
shared uint rank_counts[CULL_THREADS];

// 0 for what may fill the picture, and NONE for what is no occluder.
uint rank_of(Member member) {
    if (!member.is_listed) return NONE;
    Instance instance = instances[member.index];
    Mesh mesh = meshes[instance.mesh];
    Footprint print;
    if ((instance.flags & (CLASS_MASKED | INSTANCE_BLENDED)) != 0
        || cull_box(instance, Bounds(mesh.center, mesh.half_extent, mesh.radius), print) != KEPT) return NONE;
    float distance = max(length(to_relative(place(instance, frame.now), mesh.center)), 0.5 * mesh.radius * instance.stretch);
    float pictures_a_unit = frame.focal_px / (float(frame.size.y) * (enabled(FLAG_ORTHOGRAPHIC) ? 1.0 : distance));
    float share = max(cover_of(instance) * pictures_a_unit * pictures_a_unit, 1.0e-20);
    return uint(clamp(-log2(share) * RANKS_PER_OCTAVE, 0.0, float(CULL_THREADS - 1)));
}

// The last rank that has room is served in no particular order.
bool is_picked(uint rank) {
    uint up_to_it = prefix_sums[rank], before = up_to_it - counters.occluder_ranks[rank];
    if (up_to_it <= frame.most_occluders) return true;
    return before < frame.most_occluders && !enabled(FLAG_DETERMINISTIC)
        && before + atomicAdd(counters.tied_occluders, 1) < frame.most_occluders;
}

void main() {
    Member member = own_member();
    uint thread = gl_LocalInvocationIndex, rank = rank_of(member);
    rank_counts[thread] = 0;
    if (pass.selector == OCCLUDERS_RANK) {
        barrier();
        if (rank != NONE) atomicAdd(rank_counts[rank], 1);
        barrier();
        if (rank_counts[thread] > 0) atomicAdd(counters.occluder_ranks[thread], rank_counts[thread]);
        return;
    }
    sum_before(counters.occluder_ranks[thread]);
    if (rank != NONE && is_picked(rank)) {
        atomicAdd(counters.occluders, 1);
        atomicOr(rank_counts[thread / INSTANCE_GROUP_SIZE], member.bit);
    }
    barrier();
    if (member.bit == 1 && member.item != NONE) items[member.item].y = rank_counts[thread / INSTANCE_GROUP_SIZE];
}
