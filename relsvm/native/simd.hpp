// The engine's loops that use vector instructions, in one version for each kind of processor.
//
// A lane always holds a problem of its own, and lanes are never added to each other. So every path
// does the same operations in the same order on each value, and gives the same bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace relsvm {

// The lanes of the widest path. Routines read and write whole vectors, so each array needs room
// up to whole_lanes(count); what lies past `count` is never used.
constexpr size_t LANES = 4;
constexpr size_t whole_lanes(size_t count) { return (count + LANES - 1) / LANES * LANES; }

// Separate sums in a dot product, since each addition waits for the one before.
constexpr size_t PARTS = 16;

// The most that a matrix's shorter side may have for the assignment routines.
constexpr size_t MAX_LANE_ASSIGNMENT = 6;

// A matrix of weights, or the first of several that lie cell by cell beside each other.
struct Grid {
    const double* cells;
    size_t rows, columns, row_step, column_step;

    double at(size_t row, size_t column) const {
        return cells[row * row_step + column * column_step];
    }
};

struct VectorPath {
    std::string_view name;
    void (*fill)(double* out, double value, size_t count);
    // out = factor × values
    void (*scale)(double* out, const double* values, double factor, size_t count);
    // out += factor × values
    void (*add_scaled)(double* out, const double* values, double factor, size_t count);
    // parts[k] = Σ left × right over every PARTS-th place from k on. `count` is a multiple of
    // PARTS.
    void (*products)(double* parts, const double* left, const double* right, size_t count);
    // Sets the bits of `flag` in out where values is positive.
    void (*flag_positive)(uint64_t* out, const double* values, uint64_t flag, size_t count);
    // For each of `count` matrices, the sum of its cells.
    void (*totals)(const Grid& first, size_t count, double* out);
    // For each of `count` matrices, the weight of its heaviest matching.
    void (*assignments)(const Grid& first, size_t count, double* out);
    // The same for one matrix, `count` times, each time without the rows and columns whose bits
    // are set. Neither side may exceed 64.
    void (*assignments_without)(const Grid& grid, const uint64_t* rows, const uint64_t* columns,
                                size_t count, double* out);
};

// Those that this processor can run, the fastest first. The last is "scalar".
const std::vector<VectorPath>& vector_paths();

}  // namespace relsvm
