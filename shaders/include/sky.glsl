// The sky, and the way from light to the picture's bytes.
#ifndef SKY_GLSL
#define SKY_GLSL

#include "bindings.glsl"

// The sky's light from a direction with this Y, blurred the more the larger `blur` is, up to 1.
vec3 sky_light(float up, float blur) {
    float low = 1.0 - max(up, 0.0);
    vec3 sky = mix(frame.light.zenith.rgb, frame.light.horizon.rgb, mix(low * low * low, 0.6, blur));
    return mix(frame.light.ground.rgb, sky, clamp(0.5 + up * 0.5 / max(blur, 0.02), 0.0, 1.0));
}

// The sRGB transfer function, unless the picture holds linear light.
vec3 encode(vec3 linear) {
    linear = max(linear, 0.0);
    if (enabled(FLAG_LINEAR_COLOR)) return linear;
    return mix(1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, 12.92 * linear, lessThan(linear, vec3(0.0031308)));
}

// Shadows deepen a little. Colours keep their hue and saturation up to a knee; above it the
// brightest channel approaches 1 and the rest follow towards white.
vec3 to_display(vec3 light) {
    const float KNEE = 0.7;
    const float ROOM = 1.0 - KNEE;
    const float TOE = 0.035;
    light = clamp(light, 0.0, 1.0e4);
    if (enabled(FLAG_LINEAR_COLOR)) return light;
    light *= (light + 0.3 * TOE) / (light + TOE);
    float peak = max(light.r, max(light.g, light.b));
    float over = max(peak - KNEE, 0.0);
    float lost = over * over / (over + ROOM);
    return encode(mix(vec3(peak - lost), light * (1.0 - lost / max(peak, KNEE)), 1.0 / (1.0 + 0.25 * lost)));
}

// The picture where nothing was drawn.
vec4 background(ivec2 pixel) {
    if (enabled(FLAG_NO_SKY)) return vec4(0.0);
    vec2 at = vec2(pixel) + 0.5;
    vec3 ray = normalize(frame.sky_rays[0].xyz * at.x + frame.sky_rays[1].xyz * at.y + frame.sky_rays[2].xyz);
    // Below the horizon the haze darkens slowly: an edge there would read as a floor.
    vec3 light = mix(sky_light(max(ray.y, 0.02), 0.0), frame.light.ground.rgb, smoothstep(0.0, 1.1, -ray.y));
    float off_sun = 1.0 - dot(ray, frame.light.to_sun);
    light += frame.light.sun.rgb * (0.35 * exp2(-30.0 * off_sun) + 12.0 * exp2(-12000.0 * off_sun));
    // Half a step of ordered noise hides the bands of so slow a gradient.
    float noise = fract(dot(at, vec2(0.7548777, 0.5698403))) - 0.5;
    return vec4(to_display(light) + (enabled(FLAG_LINEAR_COLOR) ? 0.0 : noise / 255.0), 1.0);
}

#endif
