#version 460
// Sorts a list of clusters into an order that depends on nothing but the clusters: blended ones
// back to front, and others by their draw bins.
//
// Step 0 makes the keys. Each later step merges SORT_WAYS sorted runs: an item's place is the number
// of items before it in all of them. The last step writes the list.

#include "draw_bin.glsl"
#include "lists.glsl"

layout(local_size_x = CULL_THREADS) in;

// Two halves, which steps write in turn. No two keys are equal.
VIEW(BINDING_SORT_KEYS) restrict buffer SortKeyBlock { uvec4 keys[]; };

uint farthest_first(vec3 relative) {
    uint bits = floatBitsToUint(enabled(FLAG_ORTHOGRAPHIC) ? dot(relative, frame.forward) : length(relative));
    return int(bits) < 0 ? bits : 0x7FFFFFFF - bits;
}

// Surfaces at one place keep the order of their instances' handles.
uvec4 key_of(uint list, uvec2 names) {
    return uvec4(list == LIST_BLENDED ? farthest_first(relative_center(names)) : bin_of(names), instance_ids[names.x], names);
}

bool is_before(uvec4 a, uvec4 b) {
    return a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.w < b.w;
}

uint count_before(uvec4 key, uint first, uint length) {
    uint count = 0;
    for (uint stride = length == 0 ? 0 : 1 << findMSB(length); stride > 0; stride >>= 1) {
        if (count + stride <= length && is_before(keys[first + count + stride - 1], key)) count += stride;
    }
    return count;
}

void main() {
    uint list = pass.selector + pass.phase, slot = thread_index(), total = list_length(list);
    if (slot >= total) return;
    uint written = pass.step % 2 * frame.sort_capacity, read = frame.sort_capacity - written;
    if (pass.step == 0) {
        keys[written + slot] = key_of(list, items[frame.lists[list].first + slot]);
        return;
    }
    uvec4 key = keys[read + slot];
    uint run = 1 << findMSB(SORT_WAYS) * (pass.step - 1), start = slot - slot % (run * SORT_WAYS), place = start;
    for (uint way = 0; way < SORT_WAYS; way++) {
        uint first = min(start + way * run, total);
        place += count_before(key, read + first, min(run, total - first));
    }
    if (pass.step == pass.last_step) {
        items[frame.lists[list].first + place] = key.zw;
    } else {
        keys[written + place] = key;
    }
}
