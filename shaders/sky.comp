#version 460
// Fills the pixels that the forward pass left empty.

#include "color_image.glsl"
#include "nearest.glsl"
#include "sky.glsl"

layout(local_size_x = PIXEL_TILE, local_size_y = PIXEL_TILE) in;

void main() {
    if (any(greaterThanEqual(gl_GlobalInvocationID.xy, frame.size))) return;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (hardware_depth_at(pixel) == 0.0) imageStore(color, pixel, background(pixel));
}
