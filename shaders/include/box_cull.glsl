// Frustum, sample and two-phase occlusion tests for the box around an instance or any part of one.
#ifndef BOX_CULL_GLSL
#define BOX_CULL_GLSL

#include "hiz.glsl"
#include "screen.glsl"
#include "transform.glsl"

// Eight roundings of single precision: more than a vertex gathers on its way to clip space.
const float ROUNDING = 8.0 / 16777216.0;

// What is inside both a box and a sphere about its centre. The sphere is the tighter one for
// round things that are turned on screen.
struct Bounds {
    vec3 center;
    vec3 half_extent;
    float radius;
};

// A box in clip space. Every vertex inside it is within `slack` of where it should be.
struct ClipBox {
    vec4 center;
    mat3x4 axes;
    vec4 slack;
    float radius; // in world units
};

ClipBox clip_box(Instance instance, Viewpoint viewpoint, Bounds bounds) {
    vec3 center = bounds.center, half_extent = bounds.half_extent;
    Placement placement = place(instance, viewpoint);
    mat3 m = placement.linear;
    mat4 clip = viewpoint.clip_from_relative;
    vec3 magnitude = mat3(abs(m[0]), abs(m[1]), abs(m[2])) * (abs(center) + half_extent) + abs(placement.translation);
    return ClipBox(
        to_clip(viewpoint, to_relative(placement, center)),
        mat3x4(clip) * mat3(m[0] * half_extent.x, m[1] * half_extent.y, m[2] * half_extent.z),
        mat4(abs(clip[0]), abs(clip[1]), abs(clip[2]), abs(clip[3])) * vec4(magnitude, 1.0) * ROUNDING,
        bounds.radius * instance.stretch);
}

// How far dot(plane, p) can be from its value at the centre, for p in the box.
float reach(ClipBox box, vec4 plane) {
    return dot(abs(plane * box.axes), vec3(1.0)) + dot(abs(plane), box.slack);
}

bool is_behind(ClipBox box, vec4 plane) {
    return dot(box.center, plane) + reach(box, plane) < 0.0;
}

const vec4 NEAR_PLANE = vec4(0, 0, -1, 1);

// Conservative: true only if the whole box is behind one plane.
bool is_outside_frustum(ClipBox box) {
    return is_behind(box, vec4(1, 0, 0, 1)) || is_behind(box, vec4(-1, 0, 0, 1))
        || is_behind(box, vec4(0, 1, 0, 1)) || is_behind(box, vec4(0, -1, 0, 1))
        || is_behind(box, vec4(0, 0, 1, 0)) || is_behind(box, NEAR_PLANE);
}

// What a box can touch on the screen.
struct Footprint {
    bool bounded; // false if it reaches the near plane; the rest then means nothing
    PixelRect samples;
    float nearest_depth;
    float nearest_w;
    vec4 ndc; // low and high corner
};

// Narrows a range of device coordinates to the sphere's. For p in the sphere and a middle m,
// p.x / p.w - m is (p.x - m * p.w) / p.w, whose numerator is linear and zero at the centre.
void narrow_to_sphere(ClipBox box, Viewpoint viewpoint, float nearest_w, inout vec3 low, inout vec3 high) {
    mat4x3 rows = transpose(mat3x4(viewpoint.clip_from_relative));
    vec3 middle = box.center.xyz / box.center.w;
    vec3 slopes = vec3(length(rows[0] - middle.x * rows[3]), length(rows[1] - middle.y * rows[3]),
        length(rows[2] - middle.z * rows[3]));
    vec3 spread = slopes * (box.radius * (1.0 + 4.0 * ROUNDING) / nearest_w);
    low = max(low, middle - spread);
    high = min(high, middle + spread);
}

Footprint footprint(ClipBox box, Viewpoint viewpoint) {
    vec3 low = vec3(3.0e38), high = vec3(-3.0e38);
    [[unroll]] for (int corner = 0; corner < 8; corner++) {
        vec4 clip = box.center + box.axes * (vec3(corner & 1, corner >> 1 & 1, corner >> 2) * 2.0 - 1.0);
        vec3 ndc = clip.xyz * (1.0 / clip.w);
        low = min(low, ndc);
        high = max(high, ndc);
    }
    float nearest_w = box.center.w - reach(box, vec4(0, 0, 0, 1));
    narrow_to_sphere(box, viewpoint, nearest_w, low, high);
    vec3 slack = (box.slack.xyz + box.slack.w * max(abs(low), abs(high))) / nearest_w;
    vec4 ndc = vec4(low.xy - slack.xy, high.xy + slack.xy);
    bool bounded = nearest_w > 0.0 && is_behind(box, -NEAR_PLANE);
    return Footprint(bounded, samples_within_ndc(ndc.xy, ndc.zw), high.z + slack.z, nearest_w, ndc);
}

bool is_hidden(Footprint print) {
    return print.bounded && !is_empty(print.samples)
        && is_hidden_finely(print.samples.low, print.samples.high, print.nearest_depth);
}

// The early phase only guesses: whatever it defers is tested again, against this frame's depth.
uint verdict_of_last_frame(Instance instance, Bounds bounds) {
    if (!enabled(FLAG_HISTORY)) return UNSEEN;
    ClipBox box = clip_box(instance, frame.history, bounds);
    if (is_outside_frustum(box)) return UNSEEN;
    Footprint then = footprint(box, frame.history);
    // Something that fell between the samples then was hidden if its neighbour was.
    then.samples.low = min(then.samples.low, ivec2(frame.size) - 1);
    then.samples.high = max(then.samples.high, then.samples.low);
    return is_hidden(then) ? DEFERRED : KEPT;
}

// May be UNSEEN.
uint cull_box(Instance instance, Bounds bounds, out Footprint print) {
    ClipBox box = clip_box(instance, frame.now, bounds);
    if (enabled(FLAG_FRUSTUM) && is_outside_frustum(box)) return OFF_SCREEN;
    print = footprint(box, frame.now);
    if (!print.bounded) return KEPT;
    if (enabled(FLAG_TRIANGLE) && is_empty(print.samples)) return NO_SAMPLE;
    if (!enabled(FLAG_HIZ)) return KEPT;
    if (pass.phase == PHASE_LATE) return is_hidden(print) ? HIDDEN : KEPT;
    return verdict_of_last_frame(instance, bounds);
}

// For parts of an instance: where the last frame is no guide, they follow the instance.
uint cull_part(Instance instance, Bounds bounds, out Footprint print) {
    uint verdict = cull_box(instance, bounds, print);
    return verdict == UNSEEN ? KEPT : verdict;
}

#endif
