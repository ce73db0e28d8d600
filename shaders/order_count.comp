#version 460
// First half of a counting sort of the hardware list: gives each cluster a bin and a rank in it.

#include "draw_order.glsl"
#include "lists.glsl"
#include "transform.glsl"

layout(local_size_x = CULL_THREADS) in;

// Bins are even in the logarithm of depth, since near things cover more of the picture.
const float BINS_PER_OCTAVE = 8.0;

shared uint bin_counts[BIN_COUNT];

uint bin_of(uvec2 names) {
    Instance instance = instances[names.x];
    float share = depth_share(to_relative(place(instance, frame.now), clusters[names.y].center));
    float distance_bin = clamp(float(DISTANCE_BINS) + log2(share) * BINS_PER_OCTAVE, 0.0, float(DISTANCE_BINS - 1));
    return instance.flags % CLASS_COUNT * DISTANCE_BINS + (enabled(FLAG_FRONT_TO_BACK) ? uint(distance_bin) : 0);
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    for (uint bin = thread; bin < BIN_COUNT; bin += CULL_THREADS) bin_counts[bin] = 0;
    barrier();

    uint item = list_item(LIST_HARDWARE + pass.phase, workgroup_index() * CULL_THREADS + thread);
    uint own_bin = item == NONE ? 0 : bin_of(items[item]);
    uint rank = item == NONE ? 0 : atomicAdd(bin_counts[own_bin], 1);
    barrier();

    for (uint bin = thread; bin < BIN_COUNT; bin += CULL_THREADS) {
        if (bin_counts[bin] > 0) {
            bin_counts[bin] = atomicAdd(counters.bins[pass.phase * BIN_COUNT + bin], bin_counts[bin]);
        }
    }
    barrier();
    if (item != NONE) order[item].y = own_bin << RANK_BITS | (bin_counts[own_bin] + rank);
}
