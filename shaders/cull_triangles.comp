#version 460
// Culls the triangles of one cluster a workgroup, into a mask.

#include "lists.glsl"
#include "tally.glsl"
#include "triangle_cull.glsl"

shared uint kept[CLUSTER_SIZE / 32];

void main() {
    uint item = list_item(LIST_HARDWARE + pass.phase, workgroup_index());
    if (item == NONE) return;
    uint thread = gl_LocalInvocationIndex;
    if (thread < kept.length()) kept[thread] = 0;
    Drawn drawn = load_drawn(item);
    share_vertices(drawn);

    uvec4 tallies = uvec4(0);
    for (uint t = thread; t < triangle_count(drawn.cluster); t += CLUSTER_THREADS) {
        uint verdict = cull_triangle(read_corners(drawn, t), is_double_sided(drawn.instance));
        if (verdict == KEPT) atomicOr(kept[t / 32], 1 << (t % 32));
        tallies += tally(verdict, 1);
    }
    barrier();
    if (thread == 0) triangle_masks[item] = uvec4(kept[0], kept[1], kept[2], kept[3]);
    report(STAGE_TRIANGLES, tallies);
}
