#version 460
// Fills the picture with a grid of depths: the pyramid level that the selector names, or if that
// is NONE, the job's. Near is bright, and nothing at all is dark blue.

#include "color_image.glsl"
#include "hiz.glsl"
#include "sky.glsl"
#include "transform.glsl"

layout(local_size_x = PIXEL_TILE, local_size_y = PIXEL_TILE) in;

// Distances along the view axis, and 0 for nothing. The pass's steps are the grid's size.
JOB(JOB_BUFFER) restrict readonly buffer DistanceBlock { float distances[]; };

float distance_at(uvec2 pixel) {
    if (pass.selector == NONE) {
        uvec2 size = uvec2(pass.step, pass.last_step), texel = pixel * size / frame.size;
        return distances[texel.y * size.x + texel.x];
    }
    uint shown = min(pass.selector, frame.pyramid_levels - 1);
    PyramidLevel level = frame.pyramid[shown];
    uvec2 texel = pixel >> (shown + 1);
    float depth = pyramid[level.first + texel.y * level.size.x + texel.x];
    vec4 surface = frame.relative_from_pixel * vec4(0.0, 0.0, depth, 1.0);
    return depth == 0.0 ? 0.0 : dot(surface.xyz, frame.forward) / surface.w;
}

void main() {
    if (any(greaterThanEqual(gl_GlobalInvocationID.xy, frame.size))) return;
    float distance = distance_at(gl_GlobalInvocationID.xy);
    const float OCTAVES = 10.0;
    float nearness = min(-log2(depth_share(frame.forward * distance)) / OCTAVES, 1.0);
    vec3 shown = distance == 0.0 ? vec3(0.0, 0.01, 0.06) : vec3(0.03 + 0.97 * nearness * nearness);
    imageStore(color, ivec2(gl_GlobalInvocationID.xy), vec4(encode(shown), 1.0));
}
