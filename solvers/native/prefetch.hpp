#pragma once

inline void prefetch([[maybe_unused]] const void* address) {
#if defined(__GNUC__)
    __builtin_prefetch(address);
    // Or GCC would remove calls to a function that does nothing but prefetch.
    asm volatile("");
#endif
}
