#version 460
// Draws the job's lines, as many as the selector says.

#include "lines.glsl"

layout(local_size_x = CULL_THREADS) in;

JOB(JOB_BUFFER) restrict readonly buffer LineBlock { Line lines[]; };

void main() {
    if (gl_GlobalInvocationID.x >= pass.selector) return;
    Line line = lines[gl_GlobalInvocationID.x];
    draw_line(line, line.color.a == 1.0);
}
