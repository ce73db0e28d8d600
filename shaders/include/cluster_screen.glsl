// Projects a cluster's vertices once, for the workgroup that handles its triangles.
// The includer sets the workgroup's size first.
#ifndef CLUSTER_SCREEN_GLSL
#define CLUSTER_SCREEN_GLSL

#include "geometry.glsl"
#include "screen.glsl"

shared uvec4 screen_vertices[CLUSTER_SIZE];

void share_vertex(uint vertex, ScreenVertex screen) {
    screen_vertices[vertex] = uvec4(screen.xy, floatBitsToUint(screen.depth), screen.outside);
}

void share_vertices(Drawn drawn) {
    for (uint v = gl_LocalInvocationIndex; v < vertex_count(drawn.cluster); v += gl_WorkGroupSize.x) {
        share_vertex(v, to_screen(clip_position(drawn, v)));
    }
    barrier();
}

ScreenVertex shared_vertex(uint vertex) {
    uvec4 words = screen_vertices[vertex];
    return ScreenVertex(ivec2(words.xy), uintBitsToFloat(words.z), words.w);
}

#endif
