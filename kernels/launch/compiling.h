// What keeps the library's kernels quick to compile. Every program starts with this file, and with
// ITEMS, the size of a work-group that works together, by default 1 on a CPU.
#include <copse/portable.h>

// For a loop that gains nothing from being unrolled, nor on a CPU from being vectorised.
#if ITEMS == 1
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable)")
#else
#define ROLLED _Pragma("unroll 1")
#endif

// For the bulk of a long kernel. PoCL compiles a kernel three times over, but a function that it
// may not inline only once. The call takes 2 ns. The function must not ask for its own id, nor get
// a local array that the kernel declares: PoCL would give the two separate copies.
#if ITEMS == 1
#define APART static __attribute__((noinline, unused))
#else
#define APART COPSE_FUNCTION __attribute__((always_inline))
#endif

// For a function whose arguments must become constants, or whose arrays must stay in registers.
#define INLINED COPSE_FUNCTION __attribute__((always_inline))

// For a long function that few work-items call, on any device.
#define RARE static __attribute__((noinline, unused))

// A search that is not fitted to its query leaves out the counts, which are two more searches, and
// unrolls no loop of its own accord.
#ifndef FIXED_QUERY
#define COPSE_PLAIN_SEARCH
#endif

// A BRIEF program is for inputs too small to show what unrolling gains, so it unrolls no loop.
#ifdef BRIEF
#undef COPSE_UNROLL
#define COPSE_UNROLL
#define for ROLLED for
#endif
