// A cluster's vertices, projected once for the workgroup that handles its triangles.
#ifndef CLUSTER_SCREEN_GLSL
#define CLUSTER_SCREEN_GLSL

#include "screen.glsl"

shared uvec4 screen_vertices[CLUSTER_SIZE];

void share_vertex(uint vertex, ScreenVertex screen) {
    screen_vertices[vertex] = uvec4(screen.xy, floatBitsToUint(screen.depth), screen.outside);
}

ScreenVertex shared_vertex(uint vertex) {
    uvec4 words = screen_vertices[vertex];
    return ScreenVertex(ivec2(words.xy), uintBitsToFloat(words.z), words.w);
}

#endif
