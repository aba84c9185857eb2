// Sets of up to 64 things, as the bits of a word.
#pragma once

#include <cstddef>
#include <cstdint>

#if !defined(__GNUC__)
#include <intrin.h>
#endif

namespace relsvm {

constexpr uint64_t bit(size_t number) { return uint64_t{1} << number; }

// Of a set that is not empty.
inline uint32_t lowest_bit(uint64_t bits) {
#if defined(__GNUC__)
    return static_cast<uint32_t>(__builtin_ctzll(bits));
#else
    unsigned long number;
    _BitScanForward64(&number, bits);
    return number;
#endif
}

inline uint32_t highest_bit(uint64_t bits) {
#if defined(__GNUC__)
    return 63 - static_cast<uint32_t>(__builtin_clzll(bits));
#else
    unsigned long number;
    _BitScanReverse64(&number, bits);
    return number;
#endif
}

inline uint32_t count_bits(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return static_cast<uint32_t>(((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >>
                                 56);
}

// For `for (uint32_t member : Members{set})`, from the lowest.
struct Members {
    uint64_t left;

    Members begin() const { return *this; }
    Members end() const { return {0}; }
    bool operator!=(const Members& other) const { return left != other.left; }
    uint32_t operator*() const { return lowest_bit(left); }
    void operator++() { left &= left - 1; }
};

}  // namespace relsvm
