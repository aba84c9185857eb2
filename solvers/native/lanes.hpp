// The vectors that the compiler and the processor offer. Pass them only by reference, since by
// value their calling convention would depend on the instruction set.
#pragma once

namespace smo {

#if defined(__GNUC__)
// A routine takes on the instruction set of the function that it is inlined into.
#define SMO_INLINE __attribute__((always_inline)) inline
using NarrowVector = double __attribute__((vector_size(16)));
#else
#define SMO_INLINE inline
using NarrowVector = double;
#endif

#if defined(__GNUC__) && defined(__x86_64__)
#define SMO_AVX2 __attribute__((target("avx2")))
using WideVector = double __attribute__((vector_size(32)));
inline bool has_avx2() { return __builtin_cpu_supports("avx2"); }
#endif

}  // namespace smo
