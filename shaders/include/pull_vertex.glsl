// Finds the vertex that a vertex shader was invoked for.
#ifndef PULL_VERTEX_GLSL
#define PULL_VERTEX_GLSL

#include "draw_order.glsl"
#include "hardware_vertex.glsl"

invariant gl_Position;

struct Pulled {
    Drawn drawn;
    uint vertex;
    uint item;
    uint triangle; // in draws of whole clusters only
};

// Also sets gl_Position.
Pulled pull_vertex() {
    uint index = gl_VertexIndex;
    bool whole = gl_InstanceIndex != 0;
    uint item = whole ? order[gl_InstanceIndex - FIRST_WHOLE_INSTANCE].x : id_item(index);
    Drawn drawn = load_drawn(item);
    uint vertex = id_local(index), triangle = index / 3;
    if (whole) {
        // A triangle that was culled or is not there has one vertex at all corners, and draws nothing.
        vertex = (triangle_masks[item][triangle / 32] >> (triangle % 32) & 1) != 0
            ? read_corners(drawn, triangle)[index % 3] : 0;
    }
    ScreenVertex screen;
    gl_Position = hardware_vertex(drawn, vertex, screen);
    return Pulled(drawn, vertex, item, triangle);
}

#endif
