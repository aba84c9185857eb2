// Compiling one routine for several instruction sets.
#pragma once

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define RELSVM_CHECKED
#endif
#endif

#if defined(RELSVM_CHECKED)
// With a check on each access, the inlined routines would take minutes to compile.
#define RELSVM_INLINE __attribute__((noinline))
#elif defined(__GNUC__)
// A routine takes on the instruction set of the path that it is inlined into.
#define RELSVM_INLINE __attribute__((always_inline)) inline
#else
#define RELSVM_INLINE inline
#endif

#if defined(__GNUC__) && defined(__x86_64__)
#define RELSVM_AVX2 __attribute__((target("avx2")))

namespace relsvm {

template <auto routine>
struct WithAvx2;
template <class... Arguments, void (*routine)(Arguments...)>
struct WithAvx2<routine> {
    RELSVM_AVX2 static void call(Arguments... arguments) { routine(arguments...); }
};

}  // namespace relsvm
#endif
