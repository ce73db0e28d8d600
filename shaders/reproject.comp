#version 460
// Moves one level of the last frame's pyramid to where this frame's camera sees it, as in Haar and
// Aaltonen, "GPU-Driven Rendering Pipelines" (2015). It is a guess: the late phase mends its mistakes.

#include "bindings.glsl"

layout(local_size_x = PIXEL_TILE, local_size_y = PIXEL_TILE) in;

// Depths are not negative, so their bits are in the order of their values.
VIEW(BINDING_PYRAMID) restrict buffer PyramidBlock { uint pyramid[]; };

const float TEXEL_PX = float(2 << SEED_LEVEL);
// A texel that grows by more than this has moved too far to trust.
const float MOST_GROWTH = 3.0;

vec4 clip_now(vec2 texel, float depth) {
    return frame.clip_from_last_clip * vec4(texel * TEXEL_PX / frame.half_size - 1.0, depth, 1.0);
}

void main() {
    PyramidLevel level = frame.pyramid[SEED_LEVEL];
    uvec2 texel = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(texel, level.size))) return;
    float depth = uintBitsToFloat(pyramid[level.first + texel.y * level.size.x + texel.x]);
    if (depth == 0.0) return;

    vec2 low = vec2(3.0e38), high = vec2(-3.0e38);
    float farthest = 1.0;
    for (int corner = 0; corner < 4; corner++) {
        vec4 clip = clip_now(vec2(texel) + vec2(corner & 1, corner >> 1), depth);
        if (!(clip.w > 0.0 && clip.z > 0.0 && clip.z <= clip.w)) return;
        vec2 at = (clip.xy / clip.w + 1.0) * frame.half_size / TEXEL_PX;
        low = min(low, at);
        high = max(high, at);
        farthest = min(farthest, clip.z / clip.w);
    }
    if (!all(lessThan(high - low, vec2(MOST_GROWTH)))) return;

    // Neighbours at unlike depths drift apart, and one crack would spoil every level above it.
    const float OVERLAP = 0.25;
    ivec2 first = ivec2(clamp(ceil(low - 0.5 - OVERLAP), vec2(0.0), vec2(level.size)));
    ivec2 last = ivec2(clamp(floor(high - 0.5 + OVERLAP), vec2(-1.0), vec2(level.size - 1)));
    for (int y = first.y; y <= last.y; y++) {
        for (int x = first.x; x <= last.x; x++) {
            atomicMax(pyramid[frame.first_seed_texel + y * level.size.x + x], floatBitsToUint(farthest));
        }
    }
}
