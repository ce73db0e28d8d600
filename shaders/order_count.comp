#version 460
// First half of a counting sort of the hardware list: gives each cluster a bin and a rank in it.

#include "draw_bin.glsl"
#include "draw_order.glsl"
#include "lists.glsl"

layout(local_size_x = CULL_THREADS) in;

shared uint bin_counts[BIN_COUNT];

void main() {
    uint thread = gl_LocalInvocationIndex;
    for (uint bin = thread; bin < BIN_COUNT; bin += CULL_THREADS) bin_counts[bin] = 0;
    barrier();

    uint item = list_item(LIST_HARDWARE + pass.phase, thread_index());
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
