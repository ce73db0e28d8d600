// Native occlusion queries on the boxes of instance groups.
//
// They are drawn between the phases. The late phase drops what has no visible sample, and the next
// early phase takes the same counts as its guess, so nothing waits for the CPU or appears late.
#ifndef QUERIES_GLSL
#define QUERIES_GLSL

#include "transform.glsl"

VIEW(BINDING_QUERY_RESULTS) restrict readonly buffer QueryResultBlock { uint query_results[]; };

// A group's box, grown by half a pixel at its far side and by more than depth is rounded. The ray
// through any sample that a member covers then enters the box before it meets that member.
vec3 query_half_extent(InstanceGroup group) {
    float farthest = length(to_relative(place(WORLD, frame.now), group.center)) + length(group.half_extent);
    float pixel = (enabled(FLAG_ORTHOGRAPHIC) ? 1.0 : farthest) / frame.focal_px;
    float depth_steps = enabled(FLAG_ORTHOGRAPHIC) ? frame.depth_range.y - frame.depth_range.x + farthest : farthest;
    return group.half_extent + 0.5 * pixel + depth_steps / 16384.0;
}

#endif
