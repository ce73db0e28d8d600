// The hardware list, sorted by draw class and then by distance.
#ifndef DRAW_ORDER_GLSL
#define DRAW_ORDER_GLSL

#include "bindings.glsl"

const uint BIN_COUNT = CLASS_COUNT * DISTANCE_BINS;
// order[item].y is the item's bin, then its rank among that bin's items.
const uint RANK_BITS = 23;

// A draw of whole clusters has one instance a cluster; its index is one more than the cluster's
// position in `order`. Instance 0 marks a draw of compacted indices.
const uint FIRST_WHOLE_INSTANCE = 1;

uint class_slot(uint draw_class) {
    return pass.phase * CLASS_COUNT + draw_class;
}

// The item of a class's nth cluster.
uint sorted_item(ClassDraws sorted, uint nth) {
    return order[sorted.first_instance - FIRST_WHOLE_INSTANCE + nth].x;
}

#endif
