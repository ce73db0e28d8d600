#version 460
// Starts the visibility buffer from the host's depth.

#include "host_image.glsl"
#include "nearest.glsl"

layout(local_size_x = PIXEL_TILE, local_size_y = PIXEL_TILE) in;

void main() {
    if (any(greaterThanEqual(gl_GlobalInvocationID.xy, frame.size))) return;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    visibility[pixel_index(pixel)] = uvec2(NONE, floatBitsToUint(host_depth_at(pixel)));
}
