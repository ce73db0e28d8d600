// Counts what became of the things that a stage tested.
#ifndef TALLY_GLSL
#define TALLY_GLSL

#include "bindings.glsl"

// Sixteen bits a verdict, which a subgroup's sum cannot overflow at 128 things an invocation.
uvec4 tally(uint verdict, uint amount) {
    return mix(uvec4(0), uvec4(amount << (verdict & 1) * 16), equal(uvec4(verdict >> 1), uvec4(0, 1, 2, 3)));
}

void report(uint stage, uvec4 tallies) {
    tallies = subgroupAdd(tallies);
    uint stripe = gl_WorkGroupID.x % TALLY_STRIPES;
    uint first = ((stripe * PHASE_COUNT + pass.phase) * STAGE_COUNT + stage) * VERDICT_COUNT;
    uvec4 lanes = subgroupBallot(true);
    uint lane_count = subgroupBallotBitCount(lanes);
    for (uint verdict = subgroupBallotExclusiveBitCount(lanes); verdict < VERDICT_COUNT; verdict += lane_count) {
        uvec2 half_of = verdict < 4 ? tallies.xy : tallies.zw;
        uint amount = ((verdict & 2) == 0 ? half_of.x : half_of.y) >> (verdict & 1) * 16 & 0xFFFF;
        if (amount > 0) atomicAdd(counters.tallies[first + verdict], amount);
    }
}

#endif
