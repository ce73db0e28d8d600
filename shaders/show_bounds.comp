#version 460
// Outlines the box of each instance whose group a phase kept.

#include "lines.glsl"
#include "members.glsl"
#include "tint.glsl"
#include "transform.glsl"

layout(local_size_x = CULL_THREADS) in;

void main() {
    Member member = own_member();
    if (!member.is_listed) return;
    Instance instance = instances[member.index];
    Mesh mesh = meshes[instance.mesh];
    Placement placement = place(instance, frame.now);
    vec4 shown = vec4(color_of(uvec3(instance_ids[member.index], 0, 0)), 1.0);
    for (int edge = 0; edge < 12; edge++) {
        int axis = edge / 4;
        vec3 start = vec3(-1.0), end;
        start[(axis + 1) % 3] = float(edge & 1) * 2.0 - 1.0;
        start[(axis + 2) % 3] = float(edge & 2) - 1.0;
        end = start;
        end[axis] = 1.0;
        vec4 from = to_clip(frame.now, to_relative(placement, mesh.center + start * mesh.half_extent));
        vec4 to = to_clip(frame.now, to_relative(placement, mesh.center + end * mesh.half_extent));
        draw_line(Line(from, to, shown), false);
    }
}
