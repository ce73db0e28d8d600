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

// Whether every pixel from `low` to `high`, both on the screen, holds something nearer than `depth`,
// going by at most HIZ_TEXELS each way of the level whose texels are 1 << shift pixels wide.
// Conservative, since the texels read cover all those pixels.
bool is_hidden_at(int shift, ivec2 low, ivec2 high, float depth) {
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

int finest_shift(ivec2 low, ivec2 high) {
    ivec2 span = high - low;
    int shift = max(findMSB(max(span.x, span.y)) - 1, 1);
    return any(greaterThanEqual((high >> shift) - (low >> shift), ivec2(HIZ_TEXELS))) ? shift + 1 : shift;
}

bool is_hidden(ivec2 low, ivec2 high, float depth) {
    return is_hidden_at(finest_shift(low, high), low, high, depth);
}

// The same from one level finer, a quarter at a time: for tests whose failure costs far more.
bool is_hidden_finely(ivec2 low, ivec2 high, float depth) {
    int shift = finest_shift(low, high);
    if (is_hidden_at(shift, low, high, depth)) return true;
    if (--shift == 0) return false;
    for (int quarter = 0; quarter < 4; quarter++) {
        ivec2 start = low + (ivec2(quarter & 1, quarter >> 1) * HIZ_TEXELS << shift);
        if (all(lessThanEqual(start >> shift, high >> shift)) && !is_hidden_at(shift, start, high, depth)) return false;
    }
    return true;
}

#endif
