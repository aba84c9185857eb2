// The passes that one step of SMO makes over the variables in play, on the widest vectors that the
// processor has. Lanes never mix but in a maximum, so every width gives the same bits.
#pragma once

#include <cstddef>
#include <cstdint>

namespace smo {

// Replaces curvature that is not positive, so that steps descend on indefinite kernels too.
constexpr double TINY_CURVATURE = 1e-12;
// Candidates this close are tied, and the first wins. The path then does not depend on the last
// bits of the kernel values, such as whether K(a, b) or K(b, a) was stored.
constexpr double TIE = 1e-9;

// The arrays of Solver::Active.
struct InPlay {
    size_t count;
    double *slope, *first_row;
    const double *diagonal, *rise, *fall;
    const uint32_t* column;
};

// The highest slope that can go up, the first variable that is tied for it, and the lowest slope
// that can go down.
struct Extremes {
    double highest, lowest;
    size_t first;
};

struct Scans {
    // The partner of `first` that promises the largest gain: violation² / curvature. It leaves the
    // values of `row` in `first_row`.
    size_t (*partner)(const InPlay&, size_t first, const double* row);
    // With a `second_row`, the slopes first move by `length` times its difference from `first_row`.
    Extremes (*extremes)(const InPlay&, const double* second_row, double length);
};

const Scans& scans();

}  // namespace smo
