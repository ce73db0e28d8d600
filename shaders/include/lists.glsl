// Work lists: a pass appends, and the next is dispatched indirectly over what it appended.
#ifndef LISTS_GLSL
#define LISTS_GLSL

#include "bindings.glsl"

uint workgroup_index() {
    return gl_WorkGroupID.y * WORKGROUP_ROW + gl_WorkGroupID.x;
}

// In a dispatch of CULL_THREADS a workgroup.
uint thread_index() {
    return workgroup_index() * CULL_THREADS + gl_LocalInvocationIndex;
}

uint divide_up(uint total, uint each) {
    return (total + each - 1) / each;
}

uint[3] fold_workgroups(uint count) {
    return uint[3](min(count, WORKGROUP_ROW), divide_up(count, WORKGROUP_ROW), 1);
}

uint list_length(uint list) {
    return min(counters.lists[list].asked, frame.lists[list].capacity);
}

// The index in `items` of a list's slot, or NONE past its end.
uint list_item(uint list, uint slot) {
    return slot < list_length(list) ? frame.lists[list].first + slot : NONE;
}

// Claims `count` slots and returns the first. Slots past the capacity must not be written.
uint reserve(uint list, uint count) {
    uint first = atomicAdd(counters.lists[list].asked, count);
    List place = frame.lists[list];
    uint start = min(first, place.capacity);
    if (count > place.capacity - start) atomicOr(counters.overflowed_lists, 1 << list);

    uint[3] before = fold_workgroups(divide_up(start, place.items_per_workgroup));
    uint[3] after = fold_workgroups(divide_up(min(start + count, place.capacity), place.items_per_workgroup));
    if (after[0] > before[0]) atomicMax(counters.lists[list].workgroups[0], after[0]);
    if (after[1] > before[1]) atomicMax(counters.lists[list].workgroups[1], after[1]);
    if (first == 0) counters.lists[list].workgroups[2] = 1;
    return start;
}

// Appends `item` for each invocation that `wants` to, with one atomic a subgroup.
void append_if(bool wants, uint list, uvec2 item) {
    uvec4 ballot = subgroupBallot(wants);
    uint count = subgroupBallotBitCount(ballot);
    if (count == 0) return;
    uint first = 0;
    if (subgroupElect()) first = reserve(list, count);
    uint slot = subgroupBroadcastFirst(first) + subgroupBallotExclusiveBitCount(ballot);
    if (wants && slot < frame.lists[list].capacity) items[frame.lists[list].first + slot] = item;
}

#endif
