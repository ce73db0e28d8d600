#version 460
// Writes the arguments that draw each list whole.

#include "lists.glsl"

layout(local_size_x = LIST_COUNT) in;

void main() {
    uint list = gl_LocalInvocationIndex;
    // A batch that overflowed is drawn again, and must not be blended twice.
    bool is_void = enabled(FLAG_BATCHED) && counters.overflowed_lists != 0;
    counters.whole_draws[list] = WholeDraw(2 * 3 * CLUSTER_SIZE, is_void ? 0 : list_length(list), 0, 0);
}
