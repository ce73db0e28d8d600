#version 460
// Shades each pixel once, from the ID of the triangle that won it.
// Variants: TEXTURED, FULL

#include "color_image.glsl"
#include "tint.glsl"
#include "visible.glsl"

layout(local_size_x = PIXEL_TILE, local_size_y = PIXEL_TILE) in;

#ifdef FULL
layout(set = SET_VIEW, binding = BINDING_PIXEL_INSTANCES, r32ui) restrict writeonly uniform uimage2D pixel_instances;
#endif

void shade_triangle(uint id, ivec2 pixel) {
    Drawn drawn = load_drawn(id_item(id));
    Surface surface = surface_at(drawn, id_local(id), pixel);
#ifdef FULL
    surface.tint = tint_of(id_item(id), id_local(id));
    if (enabled(FLAG_INSTANCE_IDS)) imageStore(pixel_instances, pixel, uvec4(instance_ids[items[id_item(id)].x] + 1));
#endif
    imageStore(color, pixel, vec4(shade(material_index(drawn.instance), surface).rgb, 1.0));
}

void main() {
    if (any(greaterThanEqual(gl_GlobalInvocationID.xy, frame.size))) return;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    uvec2 nearest = nearest_at(pixel);
    // The next batch reuses the IDs, so mark the pixel as shaded.
    if (enabled(FLAG_BATCHED) && enabled(FLAG_COMPUTE_RASTER)) visibility[pixel_index(pixel)].x = NONE;
    if (nearest.y == 0) {
        imageStore(color, pixel, background(pixel));
    } else if (nearest.x != NONE) {
        shade_triangle(nearest.x, pixel);
    }
}
