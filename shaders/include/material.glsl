// glTF's metallic-roughness material under a sun and a sky. Every raster path shades with this.
#ifndef MATERIAL_GLSL
#define MATERIAL_GLSL

#include "sky.glsl"

// A texture coordinate, and its change to the next pixel to the right and down.
struct TexCoord {
    vec2 at;
    vec2 dx;
    vec2 dy;
};

struct Surface {
    vec3 position; // relative to the eye
    vec3 position_dx;
    vec3 position_dy;
    vec3 normal; // of the front, at any length; zero for flat shading
    TexCoord uv;
    bool back_facing;
};

#ifdef TEXTURED
layout(set = SET_SCENE, binding = BINDING_TEXTURES) uniform sampler2D textures[];
#endif

// White where there is no texture.
vec4 sample_texture(uint index, TexCoord uv) {
#if !defined(TEXTURED)
    return vec4(1.0);
#elif defined(FRAGMENT_STAGE)
    // A quad has one material, so its implicit derivatives are defined, and they are faster.
    return index == NONE ? vec4(1.0) : texture(textures[nonuniformEXT(index)], uv.at);
#else
    return index == NONE ? vec4(1.0) : textureGrad(textures[nonuniformEXT(index)], uv.at, uv.dx, uv.dy);
#endif
}

bool is_cut_out(uint material, TexCoord uv) {
    float alpha = materials[material].base_color.a * sample_texture(materials[material].base_color_texture, uv).a;
    return alpha < materials[material].alpha_cutoff;
}

vec3 normalize_or(vec3 v, vec3 fallback) {
    float squared = dot(v, v);
    return squared > 1.0e-36 ? v * inversesqrt(squared) : fallback;
}

vec3 shading_normal(Material material, Surface surface, vec3 to_eye) {
    vec3 normal = surface.normal;
    if (normal == vec3(0.0)) {
        normal = cross(normalize_or(surface.position_dy, to_eye), surface.position_dx);
        // Next to a horizon the derivatives may come from beyond it, and point backwards.
        if ((dot(normal, to_eye) < 0.0) != surface.back_facing) normal = -normal;
    }
    normal = normalize_or(normal, surface.back_facing ? -to_eye : to_eye);
#ifdef TEXTURED
    if (material.normal_texture != NONE) {
        // The directions in which U and V grow, from how they and the position change on screen.
        TexCoord uv = surface.uv;
        float handedness = sign(uv.dx.x * uv.dy.y - uv.dy.x * uv.dx.y);
        vec3 along_u = (surface.position_dx * uv.dy.y - surface.position_dy * uv.dx.y) * handedness;
        vec3 along_v = (surface.position_dy * uv.dx.x - surface.position_dx * uv.dy.x) * handedness;
        vec3 tangent = normalize_or(along_u - normal * dot(normal, along_u), vec3(0.0));
        vec3 bitangent = cross(normal, tangent);
        // Green points up the texture, against V.
        if (dot(bitangent, along_v) > 0.0) bitangent = -bitangent;
        vec3 bump = sample_texture(material.normal_texture, uv).xyz * 2.0 - 1.0;
        normal =
            normalize_or((tangent * bump.x + bitangent * bump.y) * material.normal_scale + normal * bump.z, normal);
    }
#endif
    return surface.back_facing ? -normal : normal;
}

float fifth_power(float x) {
    return x * x * (x * x) * x;
}

vec4 shade(uint material_index, Surface surface) {
    Material material = materials[material_index];
    vec3 base = material.base_color.rgb * sample_texture(material.base_color_texture, surface.uv).rgb;
    vec2 finish = vec2(material.roughness, material.metallic)
        * sample_texture(material.metallic_roughness_texture, surface.uv).gb;
    // A perfect mirror would show a point-like sun in no pixel, or flicker with it.
    float roughness = max(finish.x, 0.08);
    vec3 diffuse = base * (1.0 - finish.y);
    vec3 head_on = mix(vec3(0.04), base, finish.y);

    vec3 to_eye = enabled(FLAG_ORTHOGRAPHIC) ? -frame.forward : normalize(-surface.position);
    vec3 normal = shading_normal(material, surface, to_eye);
    vec3 halfway = normalize_or(to_eye + frame.light.to_sun, normal);
    float n_v = clamp(dot(normal, to_eye), 1.0e-3, 1.0);
    float n_l = max(dot(normal, frame.light.to_sun), 0.0);
    float n_h = clamp(dot(normal, halfway), 0.0, 1.0);

    // GGX with Hammon's form of Smith's visibility; π is part of the sun's colour.
    float alpha = roughness * roughness;
    float peak = alpha / (n_h * n_h * (alpha * alpha - 1.0) + 1.0);
    float lobe = peak * peak * 0.5 / mix(2.0 * n_l * n_v, n_l + n_v, alpha);
    vec3 fresnel = mix(head_on, vec3(1.0), fifth_power(1.0 - dot(to_eye, halfway)));
    vec3 light = mix(diffuse, vec3(lobe), fresnel) * frame.light.sun.rgb * n_l;

    vec3 grazing = max(vec3(1.0 - roughness), head_on);
    vec3 mirrored = mix(head_on, grazing, fifth_power(1.0 - n_v));
    float reflected_up = mix(2.0 * n_v * normal.y - to_eye.y, normal.y, alpha * alpha);
    // Part of any point's sky is hidden by its surroundings.
    const float OPEN_SKY = 0.62;
    light += mix(diffuse * sky_light(normal.y, 1.0) * OPEN_SKY, sky_light(reflected_up, roughness), mirrored);
    light += material.emissive * sample_texture(material.emissive_texture, surface.uv).rgb;

    float clear = exp(-frame.light.haze * length(surface.position));
    return to_display(mix(frame.light.horizon.rgb, light, clear));
}

#endif
