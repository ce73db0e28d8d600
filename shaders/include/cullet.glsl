// What a host's own shaders include, to fetch the geometry that cullet has culled.
// cullet's descriptor sets are 0 and 1. Positions are relative to the eye, along the world's axes.
#ifndef CULLET_GLSL
#define CULLET_GLSL

#define IN_HOST_SHADER
#define TEXTURED
#define FULL
#include "material.glsl"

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

// Reads the visibility buffer, on any path but `indirect`. False where cullet drew nothing.
bool cullet_hit(ivec2 pixel, out CulletHit hit) {
    uvec2 nearest = nearest_at(pixel);
    if (nearest.y == 0 || nearest.x == NONE) return false;
    uint item = id_item(nearest.x);
    Drawn drawn = load_drawn(item);
    hit = CulletHit(surface_at(drawn, id_local(nearest.x), pixel), instance_ids[items[item].x],
        material_index(drawn.instance));
    return true;
}
#endif

#endif
