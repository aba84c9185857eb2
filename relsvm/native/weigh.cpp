#include "weigh.hpp"

namespace relsvm {
namespace {

// Several rows at once, since each sum waits for its previous addition.
template <size_t Rows>
void add_rows(const Grid& values, size_t top, const Grid& coefficients, double* sums) {
    const size_t outputs = coefficients.rows;
    for (size_t output = 0; output < outputs; ++output) {
        double totals[Rows];
        for (size_t row = 0; row < Rows; ++row) totals[row] = sums[(top + row) * outputs + output];
        for (size_t column = 0; column < values.columns; ++column)
            for (size_t row = 0; row < Rows; ++row)
                totals[row] += values.at(top + row, column) * coefficients.at(output, column);
        for (size_t row = 0; row < Rows; ++row) sums[(top + row) * outputs + output] = totals[row];
    }
}

}  // namespace

void add_weighted(const Grid& values, const Grid& coefficients, double* sums) {
    size_t top = 0;
    for (; top + 4 <= values.rows; top += 4) add_rows<4>(values, top, coefficients, sums);
    for (; top < values.rows; ++top) add_rows<1>(values, top, coefficients, sums);
}

}  // namespace relsvm
