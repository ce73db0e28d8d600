// What the marker passes can reach, beside the view's set.
#ifndef MARKERS_GLSL
#define MARKERS_GLSL

#include "bindings.glsl"

JOB(BINDING_MARKER_JOB) WRITABLE buffer MarkerJobBlock { MarkerJob job; };
JOB(BINDING_MARKERS) restrict readonly buffer MarkerBlock { Marker markers[]; };
JOB(BINDING_MARKER_STATES) WRITABLE buffer MarkerStateBlock { MarkerState marker_states[]; };
// For each workgroup of markers, how many are drawn.
JOB(BINDING_MARKER_COUNTS) WRITABLE buffer MarkerCountBlock { uint marker_counts[]; };
JOB(BINDING_DRAWN_MARKERS) WRITABLE buffer DrawnMarkerBlock { uint drawn_markers[]; };

vec2 half_size_px(Marker marker) {
    return vec2(marker.size_px & 0xFFFF, marker.size_px >> 16) * 0.5;
}

#endif
