// The view's colour image, for compute shaders to write.
#ifndef COLOR_IMAGE_GLSL
#define COLOR_IMAGE_GLSL

#include "bindings.glsl"

VIEW(BINDING_COLOR) restrict writeonly uniform image2D color;

#endif
