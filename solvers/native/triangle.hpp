// Rows of a symmetric matrix, packed so that each value is stored once.
//
// The *scope* is the examples that have a column. Some of them also have a row, and are ranked by
// when they got it. A value belongs to the row of the lower rank, so the row of rank r holds
// `scope - r` values, and when every example has a row they form a triangle.
//
// Rows that came together form a *band*, and share an order of columns: the band's own examples,
// then those that had no row yet. So a new row never moves an old one.
#pragma once

#include "vectors.hpp"

namespace smo {

class Triangle {
public:
    // For a matrix of `size` examples. `values` has room for `room`, and outlives the triangle.
    Triangle(size_t size, double* values, size_t room);

    // Keeps these examples of the scope, and adds those. Rows lack the new columns until written.
    void rescope(const Examples& kept, const Examples& added);
    // Gives these examples of the scope a row each, whose values are yet to be written.
    void add_rows(const Examples& examples);
    // Stores the values that belong to the rows of `owners`. Strides count values.
    void write(const Examples& owners, const Examples& others, const double* values,
               ptrdiff_t owner_stride, ptrdiff_t other_stride);
    void read(const Examples& rows, const Examples& columns, double* out) const;
    // sums[k][c] = Σ_r weights[k][r] K(rows[r], columns[c]), with no example twice in `rows`.
    void weighted(const Examples& rows, const double* weights, size_t outputs,
                  const Examples& columns, double* sums) const;

    // The memory that no row uses, for scratch work until the triangle changes.
    double* spare() const { return values_ + packed(ranked_.size(), scope_.size()); }
    size_t spare_size() const { return room_ - packed(ranked_.size(), scope_.size()); }

private:
    friend class RowReader;
    static constexpr uint32_t NONE = UINT32_MAX;

    struct Band {
        uint32_t first, last;         // ranks
        std::vector<uint32_t> place;  // for each slot; NONE if an earlier band has its values
    };

    static size_t packed(size_t rows, size_t width) { return rows * (2 * width + 1 - rows) / 2; }
    uint32_t slot_of(uint32_t example) const;
    uint32_t rank_of(uint32_t example) const;
    const Band& band_of(uint32_t rank) const;
    // Index it by the band's places, from the row's own on.
    double* row(const Band& band, size_t rank) const {
        return values_ + packed(rank, scope_.size()) - (rank - band.first);
    }
    void add_band(const std::vector<uint32_t>& slots);

    struct Ranked;

    double* const values_;
    const size_t room_;
    Examples scope_;                // by slot
    std::vector<uint32_t> slots_;   // by example
    std::vector<uint32_t> ranks_;   // by slot
    std::vector<uint32_t> ranked_;  // slots, by rank
    std::vector<Band> bands_;
};

// Reads rows at chosen columns. It is valid until the triangle changes.
class RowReader {
public:
    explicit RowReader(const Triangle& triangle) : triangle_(triangle) {}

    // From now on `read` puts the value for `columns[k]` in `out[k]`, for each k in `wanted`.
    void focus(const Examples& columns, const std::vector<uint32_t>& wanted);
    void focus(const Examples& columns);
    // A value down a column costs a page of memory, which rows of neighbouring ranks share.
    static constexpr size_t TOGETHER = 16;
    void read(const uint32_t* examples, double* const* outs, size_t count) const;

    // The k of `focus`, by rank; and where an example with a row falls among them.
    const std::vector<uint32_t>& wanted() const { return targets_; }
    size_t position_of(uint32_t example) const;

private:
    void read_down(const uint32_t* examples, double* const* outs, size_t count, size_t first,
                   size_t last) const;

    const Triangle& triangle_;
    // The wanted columns, by rank; those without a row come last.
    std::vector<uint32_t> ranks_, slots_, targets_;
    std::vector<const double*> rows_;
    std::vector<size_t> band_ends_;
};

}  // namespace smo
