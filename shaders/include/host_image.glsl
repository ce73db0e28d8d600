// An image that has the picture at an offset.
#ifndef HOST_IMAGE_GLSL
#define HOST_IMAGE_GLSL

#include "bindings.glsl"

JOB(JOB_IMAGE) uniform texture2D job_image;

// Both coordinates travel in the pass's step.
ivec2 host_offset() {
    return ivec2(pass.step & 0xFFFF, pass.step >> 16);
}

float host_depth_at(ivec2 pixel) {
    return abs(texelFetch(job_image, pixel + host_offset(), 0).r);
}

#endif
