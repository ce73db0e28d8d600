#version 460
// Copies a cascade's depth into its place among another view's shadows.

#include "nearest.glsl"

layout(local_size_x = PIXEL_TILE, local_size_y = PIXEL_TILE) in;

JOB(JOB_BUFFER) restrict writeonly buffer ShadowBlock { float shadow_depths[]; };

void main() {
    if (any(greaterThanEqual(gl_GlobalInvocationID.xy, frame.size))) return;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    shadow_depths[pass.selector * frame.size.x * frame.size.y + pixel_index(pixel)] = nearest_depth_at(pixel);
}
