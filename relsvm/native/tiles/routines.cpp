#include "routines.hpp"

#include <cstring>

#include "../instruction_sets.hpp"

#if defined(RELSVM_AVX2)
#include <immintrin.h>
#endif

namespace relsvm::tiles {
namespace {

// Adding it rounds to a whole number, which then stands in the lowest bits.
constexpr double ROUNDER = 0x1.8p52;
constexpr double LOG2_E = 0x1.71547652b82fep0;
// The first part ends in so many zeros that its multiples are exact.
constexpr double LN2_HIGH = 0x1.62e42feep-1, LN2_LOW = 0x1.a39ef35793c76p-33;

// 1 / n!, from n = 2 on.
constexpr double SERIES[] = {1. / 2,       1. / 6,        1. / 24,        1. / 120,
                             1. / 720,     1. / 5040,     1. / 40320,     1. / 362880,
                             1. / 3628800, 1. / 39916800, 1. / 479001600, 1. / 6227020800};

// `Real` and `Bits` hold a double and a 64-bit integer in each lane.
template <class Real, class Bits>
struct Lanes {
    static constexpr size_t WIDTH = sizeof(Real) / sizeof(double);

    RELSVM_INLINE static void real_dots(const double* const* rows, const double* panel,
                                        size_t depth, double* out, size_t out_step) {
        for (size_t left = 0; left < REAL_PANEL; left += 2 * WIDTH) {
            Real sums[ROWS_A_CALL][2] = {};
            for (size_t k = 0; k < depth; ++k) {
                Real first, second;
                std::memcpy(&first, panel + k * REAL_PANEL + left, sizeof first);
                std::memcpy(&second, panel + k * REAL_PANEL + left + WIDTH, sizeof second);
                for (size_t row = 0; row < ROWS_A_CALL; ++row) {
                    sums[row][0] += rows[row][k] * first;
                    sums[row][1] += rows[row][k] * second;
                }
            }
            for (size_t row = 0; row < ROWS_A_CALL; ++row)
                for (size_t half = 0; half < 2; ++half) {
                    const Real sum = sums[row][half];
                    std::memcpy(out + row * out_step + left + half * WIDTH, &sum, sizeof sum);
                }
        }
    }

    // No count overflows into its neighbour, so a lane of `Bits` adds four at once.
    RELSVM_INLINE static void add_lines(uint16_t* counts, const uint16_t* const* lines,
                                        size_t how_many) {
        constexpr size_t REGISTERS = 8, EACH = sizeof(Bits) / sizeof(uint16_t);
        for (size_t left = 0; left < TILE_COLUMNS; left += REGISTERS * EACH) {
            Bits sums[REGISTERS] = {}, own;
            for (size_t line = 0; line < how_many; ++line)
                for (size_t at = 0; at < REGISTERS; ++at) {
                    std::memcpy(&own, lines[line] + left + at * EACH, sizeof own);
                    sums[at] += own;
                }
            for (size_t at = 0; at < REGISTERS; ++at) {
                own = sums[at];
                std::memcpy(counts + left + at * EACH, &own, sizeof own);
            }
        }
    }

    // `rounded` is a whole number k plus ROUNDER. Multiplies x by 2^k.
    RELSVM_INLINE static void shift(Real& x, const Real& rounded) {
        Bits bits;
        Real power;
        std::memcpy(&bits, &rounded, sizeof bits);
        bits = (bits + 1023) << 52;
        std::memcpy(&power, &bits, sizeof bits);
        x *= power;
    }

    // exp(x) = 2^k e^r with |r| <= ln 2 / 2, where 14 terms of the series leave less than a
    // rounding error. The C library's is slower, and its last bit differs from one system to the
    // next. Each step is a loop of its own, since one long chain of operations would keep the
    // processor waiting.
    RELSVM_INLINE static void bell(double* values, double half, const double* halves, double factor,
                                   size_t count) {
        const size_t vectors = (count + WIDTH - 1) / WIDTH;
        const Real zero{}, least = zero - 746, most = zero + 710;
        Real rests[TILE_COLUMNS / WIDTH], powers[TILE_COLUMNS / WIDTH];
        for (size_t at = 0; at < vectors; ++at) {
            Real x, other;
            std::memcpy(&x, values + at * WIDTH, sizeof x);
            std::memcpy(&other, halves + at * WIDTH, sizeof other);
            x = (half + other) - x;
            x = (zero > x ? zero : x) * factor;
            x = least > x ? least : x;
            rests[at] = most < x ? most : x;
        }
        for (size_t at = 0; at < vectors; ++at) {
            const Real x = rests[at], k = powers[at] = (x * LOG2_E + ROUNDER) - ROUNDER;
            rests[at] = (x - k * LN2_HIGH) - k * LN2_LOW;
        }
        for (size_t at = 0; at < vectors; ++at) {
            const Real r = rests[at], r2 = r * r, r4 = r2 * r2;
            Real pairs[6];
            for (int n = 0; n < 6; ++n) pairs[n] = SERIES[2 * n] + SERIES[2 * n + 1] * r;
            const Real late = (pairs[2] + pairs[3] * r2) + (pairs[4] + pairs[5] * r2) * r4;
            rests[at] = r + r2 * ((pairs[0] + pairs[1] * r2) + late * r4);
        }
        for (size_t at = 0; at < vectors; ++at) {
            // In two steps, since 2^k itself may be no normal number.
            const Real first = powers[at] * 0.5 + ROUNDER;
            Real x = 1 + rests[at];
            shift(x, first);
            shift(x, (powers[at] - (first - ROUNDER)) + ROUNDER);
            std::memcpy(values + at * WIDTH, &x, sizeof x);
        }
    }
};

RELSVM_INLINE void add_scaled(double* out, const double* values, double factor, size_t count) {
    for (size_t at = 0; at < count; ++at) out[at] += factor * values[at];
}

RELSVM_INLINE void scale(double* values, double factor, const double* factors, size_t count) {
    for (size_t at = 0; at < count; ++at) values[at] *= factor * factors[at];
}

RELSVM_INLINE void add_counted(double* out, const uint16_t* counts, double factor,
                               const double* factors) {
    for (size_t at = 0; at < TILE_COLUMNS; ++at) out[at] += counts[at] * (factor * factors[at]);
}

void whole_dots(const int16_t* rows, const int16_t* panel, size_t depth, double* out,
                size_t out_step) {
    for (size_t row = 0; row < ROWS_A_CALL; ++row, rows += depth, out += out_step) {
        int32_t sums[2 * WHOLE_PANEL] = {};
        for (size_t k = 0; k < depth; k += 2)
            for (size_t at = 0; at < 2 * WHOLE_PANEL; at += 2) {
                sums[at] += rows[k] * panel[k * WHOLE_PANEL + at];
                sums[at + 1] += rows[k + 1] * panel[k * WHOLE_PANEL + at + 1];
            }
        for (size_t at = 0; at < WHOLE_PANEL; ++at) out[at] = sums[2 * at] + sums[2 * at + 1];
    }
}

template <class Set>
constexpr Routines BASELINE{Set::real_dots, whole_dots,  Set::bell, scale,
                            Set::add_lines, add_counted, add_scaled};

#if defined(RELSVM_AVX2)
using FourLanes =
    Lanes<double __attribute__((vector_size(32))), uint64_t __attribute__((vector_size(32)))>;

RELSVM_AVX2 void whole_dots_avx2(const int16_t* rows, const int16_t* panel, size_t depth,
                                 double* out, size_t out_step) {
    using Wholes = int32_t __attribute__((vector_size(32)));
    Wholes sums[ROWS_A_CALL][2] = {};
    for (size_t k = 0; k < depth; k += 2) {
        const auto* columns = reinterpret_cast<const __m256i*>(panel + k * WHOLE_PANEL);
        const __m256i first = _mm256_loadu_si256(columns), second = _mm256_loadu_si256(columns + 1);
        for (size_t row = 0; row < ROWS_A_CALL; ++row) {
            int32_t pair;
            std::memcpy(&pair, rows + row * depth + k, sizeof pair);
            sums[row][0] += Wholes(_mm256_madd_epi16(_mm256_set1_epi32(pair), first));
            sums[row][1] += Wholes(_mm256_madd_epi16(_mm256_set1_epi32(pair), second));
        }
    }
    for (size_t row = 0; row < ROWS_A_CALL; ++row)
        for (size_t half = 0; half < 2; ++half) {
            const __m256i sum = __m256i(sums[row][half]);
            double* place = out + row * out_step + 8 * half;
            _mm256_storeu_pd(place, _mm256_cvtepi32_pd(_mm256_castsi256_si128(sum)));
            _mm256_storeu_pd(place + 4, _mm256_cvtepi32_pd(_mm256_extracti128_si256(sum, 1)));
        }
}

constexpr Routines AVX2{WithAvx2<FourLanes::real_dots>::call,
                        whole_dots_avx2,
                        WithAvx2<FourLanes::bell>::call,
                        WithAvx2<scale>::call,
                        WithAvx2<FourLanes::add_lines>::call,
                        WithAvx2<add_counted>::call,
                        WithAvx2<add_scaled>::call};
#endif

}  // namespace

const Routines& routines_of([[maybe_unused]] std::string_view path) {
#if defined(RELSVM_AVX2)
    if (path == "avx2") return AVX2;
#endif
#if defined(__GNUC__)
    using TwoLanes =
        Lanes<double __attribute__((vector_size(16))), uint64_t __attribute__((vector_size(16)))>;
    if (path != "scalar") return BASELINE<TwoLanes>;
#endif
    return BASELINE<Lanes<double, uint64_t>>;
}

}  // namespace relsvm::tiles
