#version 460
// An ellipse with a dark rim. A hidden marker is greyed.

layout(location = 0) in vec2 from_center;
layout(location = 1) flat in vec4 color;

layout(location = 0) out vec4 picture;

void main() {
    float radius = length(from_center);
    if (radius > 1.0) discard;
    vec3 fill = mix(color.rgb * 0.3 + 0.2, color.rgb, color.a);
    picture = vec4(fill * (1.0 - 0.8 * smoothstep(0.6, 0.8, radius)), 1.0);
}
