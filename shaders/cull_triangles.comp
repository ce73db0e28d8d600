#version 460
// Culls the triangles of one cluster a workgroup, into a mask.
//
// Triangles of a few pixels hide each other in ways that no pyramid resolves. So with occlusion
// culling this runs twice: first each one marks the samples that it surely covers with its
// farthest depth, then each is dropped if something surely nearer has marked all of its samples.

#include "lists.glsl"
#include "tally.glsl"
#include "triangle_cull.glsl"

layout(local_size_x = CLUSTER_THREADS) in;

// For each pixel, the bits of a depth that the picture will reach or pass.
VIEW(BINDING_VISIBILITY) restrict buffer SureDepthBlock { uint sure_depths[]; };

const int MOST_TESTED_SAMPLES = 16;

shared uint kept[CLUSTER_SIZE / 32];

bool is_opaque;

bool visit_sample(ivec2 pixel, bool surely_covered, vec2 depth_range) {
    uint index = pixel_index(pixel);
    if (pass.selector == TRIANGLES_RETEST) {
        return depth_range.y * (1.0 + 2.0 * DEPTH_SLACK) >= uintBitsToFloat(sure_depths[index]);
    }
    if (pass.selector == TRIANGLES_MARK && surely_covered && is_opaque) {
        atomicMax(sure_depths[index], floatBitsToUint(abs(depth_range.x)));
    }
    return true;
}

void main() {
    uint item = list_item(LIST_HARDWARE + pass.phase, workgroup_index());
    if (item == NONE) return;
    uvec4 candidates = pass.selector == TRIANGLES_RETEST ? triangle_masks[item] : uvec4(NONE);
    if (candidates == uvec4(0)) return;
    uint thread = gl_LocalInvocationIndex;
    if (thread < kept.length()) kept[thread] = 0;
    Drawn drawn = load_drawn(item);
    is_opaque = (drawn.instance.flags & CLASS_MASKED) == 0;
    for (uint v = thread; v < vertex_count(drawn.cluster); v += CLUSTER_THREADS) {
        ScreenVertex screen;
        hardware_vertex(drawn, v, screen);
        share_vertex(v, screen);
    }
    barrier();

    uint tallies = 0, hidden = 0;
    for (uint t = thread; t < triangle_count(drawn.cluster); t += CLUSTER_THREADS) {
        if ((candidates[t / 32] >> (t % 32) & 1) == 0) continue;
        uint verdict = cull_triangle(read_corners(drawn, t), is_double_sided(drawn.instance), MOST_TESTED_SAMPLES);
        if (verdict == KEPT) atomicOr(kept[t / 32], 1 << (t % 32));
        if (verdict != KEPT || pass.selector != TRIANGLES_MARK) tallies += tally_triangle(verdict);
        hidden += uint(verdict == HIDDEN);
    }
    barrier();
    if (thread == 0) triangle_masks[item] = uvec4(kept[0], kept[1], kept[2], kept[3]);
    report_triangles(tallies);
    report_hidden_triangles(hidden);
}
