// Counts what became of the things that a stage tested.
#ifndef TALLY_GLSL
#define TALLY_GLSL

#include "bindings.glsl"

void add_to_tally(uint stage, uint verdict, uint amount) {
    uint stripe = gl_WorkGroupID.x % TALLY_STRIPES;
    uint first = ((stripe * PHASE_COUNT + pass.phase) * STAGE_COUNT + stage) * VERDICT_COUNT;
    if (amount > 0 && !enabled(FLAG_REDRAW)) atomicAdd(counters.tallies[first + verdict], amount);
}

void report(uint stage, uint verdict, uint amount) {
    [[unroll]] for (uint counted = 0; counted < DEFERRED; counted++) {
        uint sum = subgroupAdd(verdict == counted ? amount : 0);
        if (subgroupElect()) add_to_tally(stage, counted, sum);
    }
}

// A cluster's triangles are few enough for a byte a verdict, which makes one sum of four.
// A triangle's fifth verdict, HIDDEN, is counted apart.
uint tally_triangle(uint verdict) {
    return verdict < HIDDEN ? 1 << verdict * 8 : 0;
}

// Each verdict is added by another invocation, if the subgroup has that many here.
void report_triangles(uint tallies) {
    uint sums = subgroupAdd(tallies);
    uvec4 present = subgroupBallot(true);
    uint count = subgroupBallotBitCount(present);
    for (uint verdict = subgroupBallotExclusiveBitCount(present); verdict < HIDDEN; verdict += count) {
        add_to_tally(STAGE_TRIANGLES, verdict, sums >> verdict * 8 & 0xFF);
    }
}

void report_hidden_triangles(uint count) {
    uint sum = subgroupAdd(count);
    if (subgroupElect()) add_to_tally(STAGE_TRIANGLES, HIDDEN, sum);
}

#endif
