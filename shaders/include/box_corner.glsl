// The triangles of a box, for draws of BOX_CORNER_COUNT vertices.
#ifndef BOX_CORNER_GLSL
#define BOX_CORNER_GLSL

#include "bindings.glsl"

// Corners by their bits along X, Y and Z; faces are counter-clockwise from outside.
const uint CORNERS[BOX_CORNER_COUNT] = uint[](
    0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5);

// -1 or 1 on each axis.
vec3 box_corner() {
    return vec3(uvec3(CORNERS[gl_VertexIndex]) >> uvec3(0, 1, 2) & 1) * 2.0 - 1.0;
}

#endif
