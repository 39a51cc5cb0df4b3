// The few words in which OpenCL C and C++ differ. The layouts are written in the rest.
//
// A layout's header is read once for each width of word. The device sets COPSE_BITS, and every name
// gets that suffix. The host reads it inside a class template, where names need none.
#ifndef COPSE_PORTABLE_H
#define COPSE_PORTABLE_H

#define COPSE_PASTE(a, b) a##_##b
#define COPSE_JOIN(a, b) COPSE_PASTE(a, b)

#ifndef __cplusplus

typedef uint copse_u32;
typedef ulong copse_u64;
typedef uint4 copse_quad;

#define COPSE_GLOBAL global
#define COPSE_NULL 0
#define COPSE_UNROLL _Pragma("unroll")
#define COPSE_FUNCTION static inline __attribute__((unused))
#define COPSE_FOR(name, bits) COPSE_JOIN(name, bits)
#define COPSE_OWN(name) COPSE_JOIN(COPSE_JOIN(COPSE_INDEX, name), COPSE_BITS)
#define COPSE_WORD COPSE_JOIN(copse_word, COPSE_BITS)
#define COPSE_LEADING_ZEROS(value) ((copse_u32)clz(value))

// Where a layout's header lies: with the rest, unless a kernel has copied it to local memory. The
// copy then has the address of the original.
#ifdef COPSE_LOCAL_HEADER
#define COPSE_NEAR local
#define COPSE_ORIGIN(header) (header)->origin
#else
#define COPSE_NEAR global
#define COPSE_ORIGIN(header) (copse_u64)(header)
#endif

// Some drivers form get_global_id in 32 bits, and some take no more work-items in a dimension, so
// the launcher folds a long first dimension into the third.
#define COPSE_GROUP ((ulong)get_group_id(2) * get_num_groups(0) + get_group_id(0))
#define COPSE_ITEM (COPSE_GROUP * get_local_size(0) + get_local_id(0))

#else

#include <bit>
#include <cstdint>

using copse_u32 = std::uint32_t;
using copse_u64 = std::uint64_t;
struct alignas(16) copse_quad {
  copse_u32 x, y, z, w;
};

#define COPSE_GLOBAL
#define COPSE_NEAR
#define COPSE_ORIGIN(header) (copse_u64)(header)
#define COPSE_NULL nullptr
#define COPSE_UNROLL
#define COPSE_FUNCTION [[maybe_unused]] static inline
#define COPSE_FOR(name, bits) name
#define COPSE_OWN(name) name
#define COPSE_WORD Word
#define COPSE_LEADING_ZEROS(value) ((copse_u32)std::countl_zero(value))

#endif

// The version of an operation on words that suits the current width.
#define COPSE_W(name) COPSE_FOR(name, COPSE_BITS)

#endif
