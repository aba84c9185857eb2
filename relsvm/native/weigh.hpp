// Weighted sums of kernel values.
#pragma once

#include <cstddef>

#include "simd.hpp"

namespace relsvm {

// Adds Σ_c values(r, c) × coefficients(k, c) to sums[r × outputs + k], column after column. In that
// order the sum has the same bits however the columns are cut into runs, and whether or not those
// with a coefficient of 0 are left out.
void add_weighted(const Grid& values, const Grid& coefficients, double* sums);

}  // namespace relsvm
