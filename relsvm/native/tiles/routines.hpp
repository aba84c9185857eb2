// The tiles' loops that use vector instructions, in one version for each of the engine's paths.
//
// As in the engine, a lane holds a value of its own, so every path gives the same bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace relsvm::tiles {

// One call multiplies so many rows with a panel of so many columns. Their sums fill the registers.
constexpr size_t ROWS_A_CALL = 6, REAL_PANEL = 8, WHOLE_PANEL = 16;
// A column's place in a tile fits a byte.
constexpr size_t TILE_COLUMNS = 256;

struct Routines {
    // out[r][c] = Σ_k rows[r][k] × panel[k][c], added in the order of k.
    void (*real_dots)(const double* const* rows, const double* panel, size_t depth, double* out,
                      size_t out_step);
    // The same in whole numbers. The rows lie one after another, `depth` is even, and the panel
    // holds two values of k side by side: panel[k / 2][c][k % 2].
    void (*whole_dots)(const int16_t* rows, const int16_t* panel, size_t depth, double* out,
                       size_t out_step);
    // values = exp(factor × max(0, half + halves - values)), in whole vectors.
    void (*bell)(double* values, double half, const double* halves, double factor, size_t count);
    // values *= factor × factors
    void (*scale)(double* values, double factor, const double* factors, size_t count);
    // counts = the sum of so many lines. This and the next cover TILE_COLUMNS.
    void (*add_lines)(uint16_t* counts, const uint16_t* const* lines, size_t how_many);
    // out += counts × (factor × factors)
    void (*add_counted)(double* out, const uint16_t* counts, double factor, const double* factors);
    // out += factor × values, for exactly `count` of them.
    void (*add_scaled)(double* out, const double* values, double factor, size_t count);
};

// By the name of one of `vector_paths()`.
const Routines& routines_of(std::string_view path);

}  // namespace relsvm::tiles
