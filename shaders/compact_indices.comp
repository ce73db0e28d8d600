#version 460
// Turns the surviving triangles of CLUSTERS_PER_DRAW sorted clusters into one indexed draw.
//
// If the index buffer is full, the draw takes its clusters whole instead, through the counting
// indices at the buffer's start. That is slower, and gives the same picture.

#include "draw_order.glsl"
#include "geometry.glsl"
#include "lists.glsl"

layout(local_size_x = CLUSTERS_PER_DRAW) in;

#include "prefix_sum.glsl"

const uint COUNTING_INDICES = 3 * CLUSTER_SIZE;

shared uint first_triangle;

void write_indices(uint item, uvec4 mask, uint at) {
    Drawn drawn = load_drawn(item);
    [[unroll]] for (uint word = 0; word < 4; word++) {
        for (uint bits = mask[word]; bits != 0; bits &= bits - 1) {
            uvec3 corners = read_corners(drawn, word * 32 + findLSB(bits));
            [[unroll]] for (uint corner = 0; corner < 3; corner++) indices[at++] = pack_id(item, corners[corner]);
        }
    }
}

uint claim_triangles(ClassDraws sorted, uint first_cluster, uint count) {
    if (!enabled(FLAG_DETERMINISTIC)) return atomicAdd(counters.indexed_triangles, count);
    // Each cluster has room for all its triangles, so that no draw's place depends on another's.
    uint before = sorted.first_instance - FIRST_WHOLE_INSTANCE - frame.lists[LIST_HARDWARE + pass.phase].first;
    if (pass.phase == PHASE_LATE) before += list_length(LIST_HARDWARE + PHASE_EARLY);
    uint first = (before + first_cluster) * CLUSTER_SIZE;
    atomicMax(counters.indexed_triangles, first + count);
    return first;
}

void main() {
    uint draw = workgroup_index(), draw_class = 0;
    while (draw_class < CLASS_COUNT && draw >= counters.classes[class_slot(draw_class)].draw_count) {
        draw -= counters.classes[class_slot(draw_class++)].draw_count;
    }
    if (draw_class == CLASS_COUNT) return;
    ClassDraws sorted = counters.classes[class_slot(draw_class)];
    uint thread = gl_LocalInvocationIndex;
    uint first_cluster = draw * CLUSTERS_PER_DRAW;
    uint cluster_count = min(sorted.cluster_count - first_cluster, CLUSTERS_PER_DRAW);
    if (workgroup_index() == 0) {
        for (uint i = thread; i < COUNTING_INDICES; i += CLUSTERS_PER_DRAW) indices[i] = i;
    }

    uint item = thread < cluster_count ? sorted_item(sorted, first_cluster + thread) : NONE;
    uvec4 mask = item == NONE ? uvec4(0) : triangle_masks[item];
    ivec4 counts = bitCount(mask);
    uint before = sum_before(counts.x + counts.y + counts.z + counts.w);
    uint total = prefix_sums[CLUSTERS_PER_DRAW - 1];
    if (thread == 0) first_triangle = claim_triangles(sorted, first_cluster, total);
    barrier();

    // Only a draw of whole clusters knows which triangle a vertex belongs to.
    bool fits = total == 0 || (first_triangle + total <= frame.index_capacity_triangles && frame.tint != TINT_TRIANGLE);
    uint first_index = total == 0 ? 0 : COUNTING_INDICES + 3 * first_triangle;
    if (fits && mask != uvec4(0)) write_indices(item, mask, first_index + 3 * before);
    if (thread == 0) {
        draws[class_slot(draw_class) * frame.draws_per_class + draw] = fits
            ? IndexedDraw(3 * total, 1, first_index, 0, 0)
            : IndexedDraw(COUNTING_INDICES, cluster_count, 0, 0, sorted.first_instance + first_cluster);
    }
}
