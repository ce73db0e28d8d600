// What a material reads of a surface's vertices.
#ifndef PAINT_GLSL
#define PAINT_GLSL

// A texture coordinate, and its change to the next pixel to the right and down.
struct TexCoord {
    vec2 at;
    vec2 dx;
    vec2 dy;
};

struct Paint {
    TexCoord uv;
    TexCoord second_uv;
    vec4 color;
};

Paint plain_paint(TexCoord uv) {
    return Paint(uv, uv, vec4(1.0));
}

#endif
