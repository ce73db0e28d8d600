// Looks the sun's shadow up in the cascades, nearest first.
#ifndef SHADOWS_GLSL
#define SHADOWS_GLSL

#include "bindings.glsl"

// The cascades' depths, one square after another.
VIEW(BINDING_SHADOWS) restrict readonly buffer ShadowBlock { float shadow_depths[]; };

// In texels. A lookup moves this far off its surface, to clear the filter's width on a slope and
// the difference between the two views' levels of detail.
const float SHADOW_LIFT_FACING = 1.5;
const float SHADOW_LIFT_GRAZING = 3.0;
const int SHADOW_TAPS = 4;

// A box three texels wide, which slides smoothly over them.
float filter_shadow(uint cascade, vec3 at) {
    vec2 corner = at.xy - 1.5, slide = fract(corner);
    uint side = frame.shadow_size_px, first = (cascade * side + uint(corner.y)) * side + uint(corner.x);
    vec4 columns = vec4(1.0 - slide.x, 1.0, 1.0, slide.x), rows = vec4(1.0 - slide.y, 1.0, 1.0, slide.y);
    float lit = 0.0;
    [[unroll]] for (int y = 0; y < SHADOW_TAPS; y++) {
        [[unroll]] for (int x = 0; x < SHADOW_TAPS; x++) {
            lit += shadow_depths[first + y * side + x] <= at.z ? columns[x] * rows[y] : 0.0;
        }
    }
    return lit / 9.0;
}

float sunlit_share(vec3 position, vec3 normal) {
    float facing = clamp(dot(normal, frame.light.to_sun), 0.0, 1.0);
    vec3 lift = normal * mix(SHADOW_LIFT_FACING, SHADOW_LIFT_GRAZING, sqrt(1.0 - facing * facing));
    for (uint cascade = 0; cascade < frame.cascade_count; cascade++) {
        vec3 lifted = position + lift * frame.cascades[cascade].texel;
        vec3 at = (frame.cascades[cascade].map_from_relative * vec4(lifted, 1.0)).xyz;
        float half_side = 0.5 * float(frame.shadow_size_px);
        if (all(lessThan(abs(at.xy - half_side), vec2(half_side - float(SHADOW_TAPS))))) {
            return filter_shadow(cascade, vec3(at.xy, max(at.z, 0.0)));
        }
    }
    return 1.0;
}

#endif
