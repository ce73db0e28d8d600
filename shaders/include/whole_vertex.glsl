// Finds the vertex in a draw of a whole list, which has an instance for each cluster: first its
// back faces, turned round, and then its front faces. Back-face culling drops the rest of each half.
#ifndef WHOLE_VERTEX_GLSL
#define WHOLE_VERTEX_GLSL

#include "hardware_vertex.glsl"

struct WholeVertex {
    Drawn drawn;
    uint vertex;
    uint item;
    uint triangle;
    bool back_facing;
};

// Also sets gl_Position.
WholeVertex pull_whole_vertex(uint list) {
    uint item = frame.lists[list].first + gl_InstanceIndex;
    Drawn drawn = load_drawn(item);
    uint triangle = gl_VertexIndex / 3 % CLUSTER_SIZE, corner = gl_VertexIndex % 3, vertex = 0;
    bool back_facing = gl_VertexIndex < 3 * CLUSTER_SIZE;
    // A triangle that is not there has one vertex at all corners, and draws nothing.
    if (triangle < triangle_count(drawn.cluster) && (!back_facing || is_double_sided(drawn.instance))) {
        vertex = read_corners(drawn, triangle)[back_facing ? 2 - corner : corner];
    }
    ScreenVertex screen;
    gl_Position = hardware_vertex(drawn, vertex, screen);
    return WholeVertex(drawn, vertex, item, triangle, back_facing);
}

#endif
