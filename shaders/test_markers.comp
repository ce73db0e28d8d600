#version 460
// Projects each marker, and tests it against the screen and the depth under its centre.
// src/visibility/markers.rs does the first two on the CPU.

#include "markers.glsl"
#include "nearest.glsl"
#include "transform.glsl"

layout(local_size_x = MARKER_THREADS) in;

JOB(JOB_IMAGE) uniform texture2D own_depth;

shared uint drawn_count;

// Along the view axis.
float distance_to_surface(ivec2 pixel) {
    float depth = job.has_own_depth != 0 ? texelFetch(own_depth, pixel, 0).r : nearest_depth_at(pixel);
    vec4 surface = frame.relative_from_pixel * vec4(0.0, 0.0, depth, 1.0);
    return depth == 0.0 ? 3.0e38 : dot(surface.xyz, frame.forward) / surface.w;
}

MarkerState test(Marker marker) {
    vec3 relative = vec3(marker.position[0], marker.position[1], marker.position[2]) + job.origin;
    vec4 clip = to_clip(frame.now, relative);
    MarkerState state = MarkerState((clip.xy / clip.w + 1.0) * frame.half_size, dot(relative, frame.forward), 0);
    bool overlaps = all(lessThanEqual(abs(state.pixel - frame.half_size), frame.half_size + half_size_px(marker)));
    if (!(overlaps && state.distance >= frame.near && state.distance <= job.far)) return state;
    // A centre that has left the picture goes by the nearest pixel in it.
    ivec2 pixel = clamp(ivec2(state.pixel), ivec2(0), ivec2(frame.size) - 1);
    state.flags = MARKER_ON_SCREEN | (state.distance - job.bias <= distance_to_surface(pixel) ? MARKER_UNHIDDEN : 0);
    return state;
}

void main() {
    if (gl_LocalInvocationIndex == 0) drawn_count = 0;
    barrier();
    uint index = gl_GlobalInvocationID.x, flags = 0;
    if (index < job.count) {
        MarkerState state = test(markers[index]);
        marker_states[index] = state;
        flags = state.flags;
    }
    uint drawn = subgroupBallotBitCount(subgroupBallot((flags & job.drawn_flags) != 0));
    if (subgroupElect()) atomicAdd(drawn_count, drawn);
    barrier();
    if (gl_LocalInvocationIndex == 0) marker_counts[gl_WorkGroupID.x] = drawn_count;
}
