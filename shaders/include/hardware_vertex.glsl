// A vertex as the hardware rasteriser gets it.
#ifndef HARDWARE_VERTEX_GLSL
#define HARDWARE_VERTEX_GLSL

#include "geometry.glsl"
#include "screen.glsl"

// Returns the clip position, moved to where the hardware will snap it onto the same grid point
// as the compute rasteriser. Depth is then interpolated over exactly the triangle that is drawn.
//
// That moves nothing by more than 1/512 px, unless an edge leads from here to behind the eye: a
// distant corner of a floor would tilt it visibly underfoot. Such a vertex is left as it is.
vec4 hardware_vertex(Drawn drawn, uint vertex, out ScreenVertex screen) {
    vec4 clip = clip_position(drawn, vertex);
    screen = to_screen(clip);
    precise float reach = read_reach(drawn.cluster, vertex) * drawn.instance.stretch;
    if (clip.w < reach && !enabled(FLAG_ORTHOGRAPHIC)) screen.outside |= UNSNAPPED;
    precise vec2 xy = vec2(screen.xy - center_subpixels()) / (frame.half_size * float(SUBPIXELS)) * clip.w;
    return (screen.outside & (OFF_GRID | UNSNAPPED)) != 0 ? clip : vec4(xy, clip.zw);
}

#endif
