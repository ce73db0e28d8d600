// How the culling passes hand on their survivors: one global atomic a workgroup and list.
#ifndef APPEND_RUN_GLSL
#define APPEND_RUN_GLSL

#include "lists.glsl"

layout(local_size_x = CULL_THREADS) in;

// Longer runs are written by the whole workgroup, so that one large mesh stalls nothing.
const uint LONGEST_SOLO_RUN = 32;

// `count` items for `list`: `item`, then the same with y counting up.
struct Run {
    uint list;
    uvec2 item;
    uint count;
};

const Run NO_RUN = Run(0, uvec2(0), 0);

shared uint list_slots[LIST_COUNT];
shared uint long_run_count;
shared uvec4 long_runs[CULL_THREADS];

// Every invocation of the workgroup must call this, once.
void append_run(Run run) {
    uint thread = gl_LocalInvocationIndex;
    if (thread < LIST_COUNT) list_slots[thread] = 0;
    if (thread == 0) long_run_count = 0;
    barrier();
    uint slot = run.count > 0 ? atomicAdd(list_slots[run.list], run.count) : 0;
    barrier();
    if (thread < LIST_COUNT && list_slots[thread] > 0) list_slots[thread] = reserve(thread, list_slots[thread]);
    barrier();

    List place = frame.lists[run.list];
    slot = min(slot + list_slots[run.list], place.capacity);
    uint count = min(run.count, place.capacity - slot);
    uint first = place.first + slot;
    if (count > LONGEST_SOLO_RUN) {
        long_runs[atomicAdd(long_run_count, 1)] = uvec4(run.item, first, count);
    } else {
        for (uint i = 0; i < count; i++) items[first + i] = run.item + uvec2(0, i);
    }
    barrier();
    for (uint r = 0; r < long_run_count; r++) {
        uvec4 shared_run = long_runs[r];
        for (uint i = thread; i < shared_run.w; i += CULL_THREADS) {
            items[shared_run.z + i] = shared_run.xy + uvec2(0, i);
        }
    }
}

// The part of [range.x, range.y) inside `bounds`, as a run.
Run run_within(uint list, uint instance, uvec2 range, uvec2 bounds) {
    range = clamp(range, bounds.x, bounds.y);
    return Run(list, uvec2(instance, range.x), range.y - range.x);
}

#endif
