// Sets up a triangle of any size, even one that passes behind the eye, as three half-planes and
// a depth plane. Nothing is clipped, so there are no new vertices to open cracks at
// (Olano and Greer, "Triangle Scan Conversion using 2D Homogeneous Coordinates", 1997).
#ifndef LARGE_TRIANGLE_GLSL
#define LARGE_TRIANGLE_GLSL

#include "raster.glsl"

// dot(gradient, subpixel) + offset, which is not negative inside.
struct Edge {
    ivec2 gradient;
    int64_t offset;
};

int64_t evaluate(Edge edge, ivec2 subpixel) {
    return int64_t(edge.gradient.x) * subpixel.x + int64_t(edge.gradient.y) * subpixel.y + edge.offset;
}

Edge edge_through(ivec2 gradient, ivec2 subpixel) {
    return Edge(gradient, -evaluate(Edge(gradient, 0), subpixel));
}

bool on_grid(ScreenVertex vertex) {
    return (vertex.outside & OFF_GRID) == 0;
}

// In subpixels from the picture's centre, times w. Not snapped: behind the eye that would be magnified.
vec3 homogeneous(vec4 clip) {
    precise vec2 xy = clip.xy * (frame.half_size * float(SUBPIXELS));
    return vec3(xy, clip.w);
}

// Swapping the ends negates the result exactly, so two triangles always agree on their shared edge.
Edge edge_between(ScreenVertex from, vec3 a, ScreenVertex to, vec3 b) {
    if (on_grid(from) && on_grid(to)) return edge_through(edge_gradient(from.xy, to.xy), from.xy);
    precise vec3 line = a.yzx * b.zxy - a.zxy * b.yzx;
    precise float scale = 2.0 * GUARD_BAND / max(max(abs(line.x), abs(line.y)), 1.0e-30);
    precise vec3 scaled = roundEven(clamp(line * scale, -1.0e18, 1.0e18));
    ivec2 gradient = ivec2(scaled.xy);
    if (on_grid(from) || on_grid(to)) return edge_through(gradient, on_grid(from) ? from.xy : to.xy);
    return Edge(gradient, edge_through(gradient, center_subpixels()).offset + int64_t(scaled.z));
}

struct LargeTriangle {
    Edge edges[3];
    PixelRect rect; // empty if there is nothing to draw
    // Depth is dot(depth_weights, (1, u, v)). On the grid, u and v are the functions of edges 1 and 2,
    // which stay exact along a sliver; off it, they are subpixels from the picture's centre.
    bool on_grid;
    vec3 depth_weights;
    vec2 depth_range;
};

LargeTriangle set_up(mat3 relative, bool double_sided) {
    mat3x4 clip = corner_clips(relative);
    ScreenVertex a = to_screen(clip[0]), b = to_screen(clip[1]), c = to_screen(clip[2]);
    vec3 ha = homogeneous(clip[0]), hb = homogeneous(clip[1]), hc = homogeneous(clip[2]);
    LargeTriangle triangle;
    triangle.edges = Edge[3](edge_between(b, hb, c, hc), edge_between(c, hc, a, ha), edge_between(a, ha, b, hb));
    triangle.on_grid = on_grid(a) && on_grid(b) && on_grid(c);
    triangle.depth_range = vec2(min(a.depth, min(b.depth, c.depth)), max(a.depth, max(b.depth, c.depth)));

    precise float area;
    if (triangle.on_grid) {
        area = float(evaluate(triangle.edges[0], a.xy));
        triangle.rect = samples_within(min(a.xy, min(b.xy, c.xy)), max(a.xy, max(b.xy, c.xy)));
        triangle.depth_weights = vec3(a.depth, (vec2(b.depth, c.depth) - a.depth) / abs(area));
    } else {
        area = dot(cross(hb - ha, hc - ha), ha);
        // From before the projection, which rounds a distant corner's height away.
        vec3 normal = cross(relative[1] - relative[0], relative[2] - relative[0]);
        vec4 plane = vec4(normal, -dot(normal, relative[0])) * frame.relative_from_pixel;
        triangle.depth_weights = -plane.wxy / (plane.z * vec3(1.0, vec2(SUBPIXELS)));
        if (min(ha.z, min(hb.z, hc.z)) > 0.0) {
            vec2 na = clip[0].xy / ha.z, nb = clip[1].xy / hb.z, nc = clip[2].xy / hc.z;
            triangle.rect = samples_within_ndc(min(na, min(nb, nc)), max(na, max(nb, nc)));
        } else {
            triangle.rect = PixelRect(ivec2(0), ivec2(frame.size) - 1);
            triangle.depth_range = vec2(0.0, 2.0);
        }
    }

    if (area < 0.0) {
        [[unroll]] for (int i = 0; i < 3; i++) {
            triangle.edges[i] = Edge(-triangle.edges[i].gradient, -triangle.edges[i].offset);
        }
    } else if (!(area > 0.0 && double_sided)) {
        triangle.rect = PixelRect(ivec2(0), ivec2(-1));
    }
    return triangle;
}

// A triangle as seen from one tile, in 32 bits. `offset` is a pixel's from the tile's first.
struct TileTriangle {
    ivec3 edges;
    ivec3 edges_dx;
    ivec3 edges_dy;
    vec3 depth; // dot(depth, (1, offset))
};

TileTriangle enter_tile(LargeTriangle triangle, ivec2 first_pixel) {
    ivec2 p = sample_position(first_pixel);
    TileTriangle tile;
    vec3 values;
    [[unroll]] for (int i = 0; i < 3; i++) {
        Edge edge = triangle.edges[i];
        int64_t value = evaluate(edge, p);
        values[i] = float(value);
        // Samples are whole pixels apart, so dropping the subpixel bits keeps every sign; and no
        // step within a tile can bring a clamped value back to zero.
        tile.edges[i] =
            int(clamp((value + edge_bias(edge.gradient)) >> SUBPIXEL_BITS, int64_t(-1 << 30), int64_t(1 << 30)));
        tile.edges_dx[i] = edge.gradient.x;
        tile.edges_dy[i] = edge.gradient.y;
    }
    vec2 uv = triangle.on_grid ? values.yz : vec2(p - center_subpixels());
    vec2 uv_dx = triangle.on_grid ? vec2(tile.edges_dx.yz) : vec2(1.0, 0.0);
    vec2 uv_dy = triangle.on_grid ? vec2(tile.edges_dy.yz) : vec2(0.0, 1.0);
    vec3 weights = triangle.depth_weights;
    precise vec3 depth =
        vec3(weights.x + dot(weights.yz, uv), vec2(dot(weights.yz, uv_dx), dot(weights.yz, uv_dy)) * float(SUBPIXELS));
    tile.depth = depth;
    return tile;
}

// Whether any sample from `low` to `high` can be inside.
bool touches(TileTriangle tile, ivec2 low, ivec2 high) {
    ivec3 most = tile.edges + max(tile.edges_dx * low.x, tile.edges_dx * high.x)
        + max(tile.edges_dy * low.y, tile.edges_dy * high.y);
    return (most.x | most.y | most.z) >= 0;
}

#endif
