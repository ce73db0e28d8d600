// What a host's own shaders include, to fetch the geometry that cullet has culled.
// cullet's descriptor sets are 0 and 1. Positions are relative to the eye, along the world's axes.
//
// Include it before any declaration, since it enables extensions. In a vertex shader define
// CULLET_VERTEX_SHADER first, and in a fragment shader CULLET_FRAGMENT_SHADER. The API is what starts
// with "cullet"; the other names that come with it, such as `frame` and `Material`, are taken.
#ifndef CULLET_GLSL
#define CULLET_GLSL

#define IN_HOST_SHADER
#define TEXTURED
#define FULL
#include "material.glsl"

// Whether a masked material has a hole where its base colour has this alpha.
bool cullet_is_hole(uint material, float alpha) {
    return alpha < materials[material].alpha_cutoff;
}

#ifdef CULLET_FRAGMENT_SHADER
// Linear colour and alpha, from the interpolated fields of a CulletVertex. It takes derivatives.
vec4 cullet_base_color(uint material, vec2 uv, vec2 second_uv, vec4 color) {
    return base_color(material,
        Paint(TexCoord(uv, dFdx(uv), dFdy(uv)), TexCoord(second_uv, dFdx(second_uv), dFdy(second_uv)), color));
}
#endif

#ifdef CULLET_VERTEX_SHADER
#include "pull_vertex.glsl"
#include "whole_vertex.glsl"

struct CulletVertex {
    vec3 position;
    vec3 normal; // at any length; zero where the mesh is shaded flat
    vec2 uv;
    vec2 second_uv;
    vec4 color;
    uint instance; // the indices of their handles
    uint material;
};

CulletVertex cullet_describe(Drawn drawn, uint item, uint vertex) {
    Cluster cluster = drawn.cluster;
    return CulletVertex(relative_position(drawn, vertex),
        normal_matrix(drawn.instance, drawn.placement) * read_normal(cluster, vertex), read_uv(cluster, vertex),
        read_second_uv(cluster, vertex), read_color(cluster, vertex), instance_ids[items[item].x],
        material_index(drawn.instance));
}

// In an indexed draw. It sets gl_Position, which must stay as it is: triangles were culled by it.
CulletVertex cullet_vertex() {
    Pulled pulled = pull_vertex();
    return cullet_describe(pulled.drawn, pulled.item, pulled.vertex);
}

// The same in the draw of blended surfaces, whose back faces arrive turned round.
CulletVertex cullet_blended_vertex(out bool back_facing) {
    WholeVertex whole = pull_whole_vertex(LIST_BLENDED);
    back_facing = whole.back_facing;
    return cullet_describe(whole.drawn, whole.item, whole.vertex);
}
#else
#include "visible.glsl"

struct CulletHit {
    Surface surface; // see material.glsl
    uint instance;
    uint material;
};

// Reads the visibility buffer. False where cullet drew nothing, outside the view, and everywhere on the
// `indirect` path, which has no such buffer. Blended surfaces are never in it.
bool cullet_hit(ivec2 pixel, out CulletHit hit) {
    bool has_ids = enabled(FLAG_COMPUTE_RASTER) || uvec2(textureSize(hardware_ids, 0)) == frame.size;
    if (!has_ids || any(greaterThanEqual(uvec2(pixel), frame.size))) return false;
    uvec2 nearest = nearest_at(pixel);
    if (nearest.y == 0 || nearest.x == NONE) return false;
    uint item = id_item(nearest.x);
    Drawn drawn = load_drawn(item);
    hit = CulletHit(surface_at(drawn, id_local(nearest.x), pixel), instance_ids[items[item].x],
        material_index(drawn.instance));
    return true;
}

// Linear colour and alpha at a hit.
vec4 cullet_base_color(CulletHit hit) {
    return base_color(hit.material, hit.surface.paint);
}
#endif

#endif
