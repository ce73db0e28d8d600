#version 460
// Second half of the counting sort: places each cluster, and writes each class's draw arguments.

#include "draw_order.glsl"
#include "lists.glsl"

layout(local_size_x = CULL_THREADS) in;

#include "prefix_sum.glsl"

const uint BINS_PER_THREAD = BIN_COUNT / CULL_THREADS;

shared uint bin_starts[BIN_COUNT + 1];

void write_arguments(uint first) {
    uint all_draws = 0;
    for (uint draw_class = 0; draw_class < CLASS_COUNT; draw_class++) {
        uint start = bin_starts[draw_class * DISTANCE_BINS];
        uint count = bin_starts[(draw_class + 1) * DISTANCE_BINS] - start;
        uint draw_count = divide_up(count, CLUSTERS_PER_DRAW);
        counters.classes[class_slot(draw_class)] =
            ClassDraws(3 * CLUSTER_SIZE, count, 0, FIRST_WHOLE_INSTANCE + first + start, fold_workgroups(count),
                draw_count);
        all_draws += draw_count;
    }
    counters.sorted[pass.phase] = SortedWorkgroups(fold_workgroups(list_length(LIST_HARDWARE + pass.phase)),
        fold_workgroups(all_draws), uvec2(0));
}

void main() {
    uint first_bin = gl_LocalInvocationIndex * BINS_PER_THREAD;
    uint counts[BINS_PER_THREAD], sum = 0;
    for (uint i = 0; i < BINS_PER_THREAD; i++) {
        counts[i] = counters.bins[pass.phase * BIN_COUNT + first_bin + i];
        sum += counts[i];
    }
    uint start = sum_before(sum);
    if (first_bin == 0) bin_starts[0] = 0;
    for (uint i = 0; i < BINS_PER_THREAD; i++) {
        start += counts[i];
        bin_starts[first_bin + i + 1] = start;
    }
    barrier();

    uint first = frame.lists[LIST_HARDWARE + pass.phase].first;
    uint item = list_item(LIST_HARDWARE + pass.phase, thread_index());
    if (item == NONE) return;
    uint place = order[item].y;
    uint ranked = first + bin_starts[place >> RANK_BITS] + (place & ((1 << RANK_BITS) - 1));
    // Ranks depend on timing. A deterministic frame has sorted the list itself by bin.
    order[enabled(FLAG_DETERMINISTIC) ? item : ranked].x = item;
    if (item == first) write_arguments(first);
}
