// Gathers a cluster's surviving triangles, so that no invocation idles on a culled one.
#ifndef COMPACT_GLSL
#define COMPACT_GLSL

#include "bindings.glsl"

// Zero it, with a barrier, before the first `survive_if`.
shared uint survivor_count;
// Three corners and the triangle's index, a byte each.
shared uint survivors[CLUSTER_SIZE];

void survive_if(bool survives, uvec3 corners, uint triangle) {
    uvec4 ballot = subgroupBallot(survives);
    uint first = 0;
    if (subgroupElect()) first = atomicAdd(survivor_count, subgroupBallotBitCount(ballot));
    uint slot = subgroupBroadcastFirst(first) + subgroupBallotExclusiveBitCount(ballot);
    if (survives) survivors[slot] = corners.x | corners.y << 8 | corners.z << 16 | triangle << 24;
}

uvec4 survivor(uint slot) {
    return uvec4(survivors[slot]) >> uvec4(0, 8, 16, 24) & 0xFF;
}

#endif
