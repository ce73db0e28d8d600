#version 460
// Puts the picture's colour into the host's image. Alpha is 0 where cullet drew nothing.

#include "host_image.glsl"

layout(location = 0) out vec4 color;

void main() {
    color = texelFetch(job_image, ivec2(gl_FragCoord.xy) - host_offset(), 0);
    if (pass.selector == COMPOSE_DECODED && color.a > 0.0) {
        // An sRGB attachment encodes it again.
        vec3 encoded = color.rgb / color.a;
        color.rgb = color.a
            * mix(pow((encoded + 0.055) / 1.055, vec3(2.4)), encoded / 12.92, lessThan(encoded, vec3(0.04045)));
    }
}
