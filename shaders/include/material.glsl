// glTF's metallic-roughness material under a sun and a sky. Every raster path shades with this.
#ifndef MATERIAL_GLSL
#define MATERIAL_GLSL

#include "paint.glsl"
#include "shadows.glsl"
#include "sky.glsl"

struct Surface {
    vec3 position; // relative to the eye
    vec3 position_dx;
    vec3 position_dy;
    vec3 normal; // of the front, at any length; zero for flat shading
    Paint paint;
    bool back_facing;
    vec4 tint; // if its alpha is 1, a plain colour in place of the material
};

#ifdef TEXTURED
layout(set = SET_SCENE, binding = BINDING_TEXTURES) uniform sampler2D textures[];
#endif

TexCoord mapped_uv(uint material, uint slot, Paint paint) {
#ifdef FULL
    UvMapping mapping = materials[material].mappings[slot];
    TexCoord uv = mapping.second_set != 0 ? paint.second_uv : paint.uv;
    mat2 linear = mat2(mapping.linear);
    return TexCoord(linear * uv.at + mapping.offset, linear * uv.dx, linear * uv.dy);
#else
    return paint.uv;
#endif
}

// White where there is no texture.
vec4 sample_texture(uint material, uint slot, Paint paint) {
#ifdef TEXTURED
    uint index = materials[material].textures[slot];
    if (index == NONE) return vec4(1.0);
    TexCoord uv = mapped_uv(material, slot, paint);
#ifdef FRAGMENT_STAGE
    // A quad has one material, so its implicit derivatives are defined, and they are faster.
    return texture(textures[nonuniformEXT(index)], uv.at);
#else
    return textureGrad(textures[nonuniformEXT(index)], uv.at, uv.dx, uv.dy);
#endif
#else
    return vec4(1.0);
#endif
}

vec4 base_color(uint material, Paint paint) {
    return materials[material].base_color * paint.color * sample_texture(material, SLOT_BASE_COLOR, paint);
}

bool is_cut_out(uint material, Paint paint) {
    return base_color(material, paint).a < materials[material].alpha_cutoff;
}

vec3 normalize_or(vec3 v, vec3 fallback) {
    float squared = dot(v, v);
    return squared > 1.0e-36 ? v * inversesqrt(squared) : fallback;
}

// Of the front, before any normal map.
vec3 smooth_normal(Surface surface, vec3 to_eye) {
    vec3 normal = surface.normal;
    if (normal == vec3(0.0)) {
        normal = cross(normalize_or(surface.position_dy, to_eye), surface.position_dx);
        // Next to a horizon the derivatives may come from beyond it, and point backwards.
        if ((dot(normal, to_eye) < 0.0) != surface.back_facing) normal = -normal;
    }
    return normalize_or(normal, surface.back_facing ? -to_eye : to_eye);
}

vec3 shading_normal(uint material, Surface surface, vec3 normal) {
#ifdef TEXTURED
    if (materials[material].textures[SLOT_NORMAL] != NONE) {
        // The directions in which U and V grow, from how they and the position change on screen.
        TexCoord uv = mapped_uv(material, SLOT_NORMAL, surface.paint);
        float handedness = sign(uv.dx.x * uv.dy.y - uv.dy.x * uv.dx.y);
        vec3 along_u = (surface.position_dx * uv.dy.y - surface.position_dy * uv.dx.y) * handedness;
        vec3 along_v = (surface.position_dy * uv.dx.x - surface.position_dx * uv.dy.x) * handedness;
        vec3 tangent = normalize_or(along_u - normal * dot(normal, along_u), vec3(0.0));
        vec3 bitangent = cross(normal, tangent);
        // Green points up the texture, against V.
        if (dot(bitangent, along_v) > 0.0) bitangent = -bitangent;
        vec3 bump = sample_texture(material, SLOT_NORMAL, surface.paint).xyz * 2.0 - 1.0;
        bump.xy *= materials[material].normal_scale;
        normal = normalize_or(tangent * bump.x + bitangent * bump.y + normal * bump.z, normal);
    }
#endif
    return surface.back_facing ? -normal : normal;
}

float fifth_power(float x) {
    return x * x * (x * x) * x;
}

// The colour as the picture stores it, and the material's alpha.
vec4 shade(uint material, Surface surface) {
    vec4 color = base_color(material, surface.paint);
    vec2 finish = vec2(materials[material].roughness, materials[material].metallic)
        * sample_texture(material, SLOT_METALLIC_ROUGHNESS, surface.paint).gb;
    vec3 base = color.rgb, to_eye = enabled(FLAG_ORTHOGRAPHIC) ? -frame.forward : normalize(-surface.position);
    vec3 front = smooth_normal(surface, to_eye), normal = shading_normal(material, surface, front);
    float sun_share = 1.0, sky_share = 1.0;
#ifdef FULL
    if (surface.tint.a == 1.0) {
        base = surface.tint.rgb;
        finish = vec2(1.0, 0.0);
    } else if (materials[material].unlit != 0) {
        return vec4(encode(base), color.a);
    }
    sky_share = mix(1.0, sample_texture(material, SLOT_OCCLUSION, surface.paint).r, materials[material].occlusion_strength);
    sun_share = sunlit_share(surface.position, surface.back_facing ? -front : front);
#endif
    // A perfect mirror would show a point-like sun in no pixel, or flicker with it.
    float roughness = max(finish.x, 0.08);
    vec3 diffuse = base * (1.0 - finish.y);
    vec3 head_on = mix(vec3(0.04), base, finish.y);

    vec3 halfway = normalize_or(to_eye + frame.light.to_sun, normal);
    float n_v = clamp(dot(normal, to_eye), 1.0e-3, 1.0);
    float n_l = max(dot(normal, frame.light.to_sun), 0.0);
    float n_h = clamp(dot(normal, halfway), 0.0, 1.0);

    // GGX with Hammon's form of Smith's visibility; π is part of the sun's colour.
    float alpha = roughness * roughness;
    float peak = alpha / (n_h * n_h * (alpha * alpha - 1.0) + 1.0);
    float lobe = peak * peak * 0.5 / mix(2.0 * n_l * n_v, n_l + n_v, alpha);
    vec3 fresnel = mix(head_on, vec3(1.0), fifth_power(1.0 - dot(to_eye, halfway)));
    vec3 light = mix(diffuse, vec3(lobe), fresnel) * frame.light.sun.rgb * (n_l * sun_share);

    vec3 grazing = max(vec3(1.0 - roughness), head_on);
    vec3 mirrored = mix(head_on, grazing, fifth_power(1.0 - n_v));
    float reflected_up = mix(2.0 * n_v * normal.y - to_eye.y, normal.y, alpha * alpha);
    // Part of any point's sky is hidden by its surroundings.
    const float OPEN_SKY = 0.62;
    light += mix(diffuse * sky_light(normal.y, 1.0) * OPEN_SKY, sky_light(reflected_up, roughness), mirrored) * sky_share;
    light += materials[material].emissive * sample_texture(material, SLOT_EMISSIVE, surface.paint).rgb;

    float clear = exp(-frame.light.haze * length(surface.position));
    return vec4(to_display(mix(frame.light.horizon.rgb, light, clear)), color.a);
}

#endif
