#include "scans.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "lanes.hpp"

namespace smo {
namespace {

constexpr double INF = std::numeric_limits<double>::infinity();
// Few variables are worth a closer look, so a search asks that once for so many.
constexpr size_t CHUNK = 32;

// `Real` is a double, or a vector of them.
template <class Real>
struct Lanes {
    static constexpr size_t WIDTH = sizeof(Real) / sizeof(double);

    SMO_INLINE static void load(Real& to, const double* from) { std::memcpy(&to, from, sizeof to); }
    SMO_INLINE static void store(double* to, const Real& from) {
        std::memcpy(to, &from, sizeof from);
    }
    template <size_t... lane>
    SMO_INLINE static void gather(Real& to, const double* row, const uint32_t* columns,
                                  std::index_sequence<lane...>) {
        to = Real{row[columns[lane]]...};
    }
    SMO_INLINE static void add(Real& sum, const double* left, const double* right) {
        Real other;
        load(sum, left);
        load(other, right);
        sum += other;
    }
    SMO_INLINE static double highest_of(const Real& lanes) {
        double values[WIDTH];
        store(values, lanes);
        return *std::max_element(values, values + WIDTH);
    }

    // Whether any variable of the chunk may gain more than `to_beat`.
    SMO_INLINE static bool promises(const InPlay& in, size_t start, size_t first, const double* row,
                                    double to_beat) {
        const double own_slope = in.slope[first], own_diagonal = in.diagonal[first];
        const Real tiny = Real{} + TINY_CURVATURE;
        Real lead{};
        for (size_t at = start; at < start + CHUNK; at += WIDTH) {
            Real value, falling, diagonal;
            gather(value, row, in.column + at, std::make_index_sequence<WIDTH>());
            store(in.first_row + at, value);
            add(falling, in.slope + at, in.fall + at);
            load(diagonal, in.diagonal + at);
            const Real gap = own_slope - falling, bend = own_diagonal + diagonal - 2 * value;
            const Real violation = gap > 0 ? gap : Real{};
            const Real own = violation * violation - to_beat * (tiny < bend ? bend : tiny);
            lead = lead < own ? own : lead;
        }
        return highest_of(lead) > 0;
    }

    SMO_INLINE static size_t partner(const InPlay& in, size_t first, const double* row) {
        size_t best = first;
        double to_beat = 0;
        for (size_t start = 0; start < in.count; start += CHUNK) {
            if (start + CHUNK <= in.count && !promises(in, start, first, row, to_beat)) continue;
            for (size_t at = start; at < std::min(in.count, start + CHUNK); ++at) {
                const double value = in.first_row[at] = row[in.column[at]];
                const double violation = in.slope[first] - (in.slope[at] + in.fall[at]);
                const double curvature =
                    std::max(TINY_CURVATURE, in.diagonal[first] + in.diagonal[at] - 2 * value);
                if (violation * std::abs(violation) > to_beat * curvature) {
                    to_beat = violation * violation / curvature * (1 + TIE);
                    best = at;
                }
            }
        }
        return best;
    }

    SMO_INLINE static void visit(const InPlay& in, size_t at, const double* second_row,
                                 double length, Real& highest, Real& lowest) {
        Real slope, rise, fall;
        load(slope, in.slope + at);
        if (second_row) {
            Real first, second;
            load(first, in.first_row + at);
            gather(second, second_row, in.column + at, std::make_index_sequence<WIDTH>());
            slope -= length * (first - second);
            store(in.slope + at, slope);
        }
        load(rise, in.rise + at);
        load(fall, in.fall + at);
        const Real rising = slope + rise, falling = slope + fall;
        highest = highest < rising ? rising : highest;
        lowest = falling < lowest ? falling : lowest;
    }

    SMO_INLINE static Extremes extremes(const InPlay& given, const double* second_row,
                                        double length) {
        const InPlay in = given;  // which no store can then be thought to change
        // Two of each, or every comparison would wait for the one before.
        Real high = Real{} - INF, low = Real{} + INF, other_high = high, other_low = low;
        size_t at = 0;
        for (; at + 2 * WIDTH <= in.count; at += 2 * WIDTH) {
            visit(in, at, second_row, length, high, low);
            visit(in, at + WIDTH, second_row, length, other_high, other_low);
        }
        low = -low;
        other_low = -other_low;
        double highest = std::max(highest_of(high), highest_of(other_high));
        double lowest = -std::max(highest_of(low), highest_of(other_low));
        for (; at < in.count; ++at)
            Lanes<double>::visit(in, at, second_row, length, highest, lowest);
        return {highest, lowest, first_from(in, highest - TIE * (highest - lowest))};
    }

    SMO_INLINE static size_t first_from(const InPlay& in, double least) {
        size_t start = 0;
        for (; start + CHUNK < in.count; start += CHUNK) {
            Real high = Real{} - INF, rising;
            for (size_t at = start; at < start + CHUNK; at += WIDTH) {
                add(rising, in.slope + at, in.rise + at);
                high = high < rising ? rising : high;
            }
            if (!(highest_of(high) < least)) break;
        }
        while (start + 1 < in.count && in.slope[start] + in.rise[start] < least) ++start;
        return start;
    }
};

using Baseline = Lanes<NarrowVector>;

size_t partner(const InPlay& in, size_t first, const double* row) {
    return Baseline::partner(InPlay(in), first, row);
}
Extremes extremes(const InPlay& in, const double* row, double length) {
    return Baseline::extremes(in, row, length);
}

#if defined(SMO_AVX2)
SMO_AVX2 size_t partner_avx2(const InPlay& in, size_t first, const double* row) {
    return Lanes<WideVector>::partner(InPlay(in), first, row);
}
SMO_AVX2 Extremes extremes_avx2(const InPlay& in, const double* row, double length) {
    return Lanes<WideVector>::extremes(in, row, length);
}
#endif

}  // namespace

const Scans& scans() {
#if defined(SMO_AVX2)
    static const Scans wide{partner_avx2, extremes_avx2};
    if (has_avx2()) return wide;
#endif
    static const Scans baseline{partner, extremes};
    return baseline;
}

}  // namespace smo
