#version 460
// Lists the markers to draw. They keep their order, or overlapping ones would flicker.

#include "markers.glsl"

layout(local_size_x = MARKER_THREADS) in;

#include "prefix_sum.glsl"

shared uint drawn_before;

void main() {
    uint group = gl_WorkGroupID.x, thread = gl_LocalInvocationIndex;
    if (marker_counts[group] == 0) return;
    if (thread == 0) drawn_before = 0;
    barrier();
    uint earlier = 0;
    for (uint other = thread; other < group; other += MARKER_THREADS) earlier += marker_counts[other];
    earlier = subgroupAdd(earlier);
    if (subgroupElect()) atomicAdd(drawn_before, earlier);

    uint index = gl_GlobalInvocationID.x;
    bool drawn = index < job.count && (marker_states[index].flags & job.drawn_flags) != 0;
    uint slot = sum_before(uint(drawn));
    if (drawn) drawn_markers[drawn_before + slot] = index;
    if (thread == 0) atomicAdd(job.draw[0], 6 * marker_counts[group]);
}
