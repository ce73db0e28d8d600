// A workgroup's prefix sum. The includer sets the workgroup's size first.
#ifndef PREFIX_SUM_GLSL
#define PREFIX_SUM_GLSL

shared uint prefix_sums[gl_WorkGroupSize.x];

// The sum of `value` over the invocations before this one. Leaves inclusive sums in `prefix_sums`.
uint sum_before(uint value) {
    uint thread = gl_LocalInvocationIndex;
    uint sum = value;
    prefix_sums[thread] = sum;
    barrier();
    for (uint stride = 1; stride < gl_WorkGroupSize.x; stride *= 2) {
        if (thread >= stride) sum += prefix_sums[thread - stride];
        barrier();
        prefix_sums[thread] = sum;
        barrier();
    }
    return sum - value;
}

#endif
