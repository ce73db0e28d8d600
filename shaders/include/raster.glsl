// What the compute rasteriser's passes share: the fill rule, and the way into the visibility buffer.
#ifndef RASTER_GLSL
#define RASTER_GLSL

#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

#include "barycentrics.glsl"
#include "screen.glsl"

// Depth above a triangle's ID, so that the largest value is the nearest surface.
VIEW(BINDING_VISIBILITY) restrict buffer VisibilityBlock { uint64_t visibility[]; };

// The gradient of an edge's function, which is positive inside a triangle that is clockwise on screen.
ivec2 edge_gradient(ivec2 from, ivec2 to) {
    return ivec2(from.y - to.y, to.x - from.x);
}

// The top-left rule: a sample exactly on an edge belongs to the triangle to its right or below it.
int edge_bias(ivec2 gradient) {
    return gradient.x > 0 || (gradient.x == 0 && gradient.y > 0) ? 0 : -1;
}

// What a triangle's samples need in order to be written.
struct Fragments {
    uint id;
#ifdef MASKED
    uint masked_material; // NONE if the triangle is opaque
    mat3x4 clip;
    CornerPaint paint;
#endif
};

Fragments prepare_fragments(uint id, Drawn drawn, uvec3 corners) {
    Fragments fragments;
    fragments.id = id;
#ifdef MASKED
    fragments.masked_material = NONE;
    if ((drawn.instance.flags & CLASS_MASKED) != 0) {
        fragments.masked_material = material_index(drawn.instance);
        fragments.clip = corner_clips(corner_positions(drawn, corners));
        fragments.paint = corner_paint(drawn.cluster, corners);
    }
#endif
    return fragments;
}

// `depth` is not negative, so its bits are in the order of its values.
void write_sample(Fragments fragments, ivec2 pixel, float depth) {
    uint index = pixel_index(pixel);
    uint64_t value = pack64(uvec2(fragments.id, floatBitsToUint(depth)));
#ifdef MASKED
    if (fragments.masked_material != NONE) {
        // Values only grow, so even a stale one proves that the texture need not be read.
        if (visibility[index] > value) return;
        if (is_cut_out(fragments.masked_material, interpolate(fragments.paint, barycentrics(fragments.clip, pixel)))) {
            return;
        }
    }
#endif
    atomicMax(visibility[index], value);
}

#endif
