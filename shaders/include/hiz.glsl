// The occlusion test against the depth pyramid.
//
// A texel of level L holds the farthest depth of its 2^(L+1) by 2^(L+1) pixels. Levels round their
// size up, so no row or column is dropped.
#ifndef HIZ_GLSL
#define HIZ_GLSL

#include "bindings.glsl"

VIEW(BINDING_PYRAMID) restrict readonly buffer PyramidBlock { float pyramid[]; };

// Rasterisers interpolate depth with rounding errors far below this share of it.
const float DEPTH_SLACK = 1.0 / 65536.0;
const int HIZ_TEXELS = 4;

// Whether every pixel from `low` to `high`, both on the screen, holds something nearer than `depth`.
// Conservative, since the texels read cover all those pixels.
bool is_hidden(ivec2 low, ivec2 high, float depth) {
    ivec2 span = high - low;
    int shift = max(findMSB(max(span.x, span.y)) - 1, 1);
    if (any(greaterThanEqual((high >> shift) - (low >> shift), ivec2(HIZ_TEXELS)))) shift++;
    PyramidLevel level = frame.pyramid[shift - 1];
    low >>= shift;
    high >>= shift;

    float farthest = 1.0;
    [[unroll]] for (int y = 0; y < HIZ_TEXELS; y++) {
        uint row = level.first + min(low.y + y, high.y) * level.size.x;
        [[unroll]] for (int x = 0; x < HIZ_TEXELS; x++) {
            farthest = min(farthest, pyramid[row + min(low.x + x, high.x)]);
        }
    }
    return depth * (1.0 + DEPTH_SLACK) < farthest;
}

#endif
