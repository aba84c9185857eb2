// Whole rows of a symmetric matrix, for a budget that has room for all of them.
//
// It takes twice the memory of a Triangle and has the same methods. In return SMO reads each row
// in place. A value is still computed once: a new row copies what the earlier rows know of it.
#pragma once

#include "smo.hpp"
#include "vectors.hpp"

namespace smo {

class Square {
public:
    Square(size_t size, double* values, size_t room);

    // Every column has its place, so this only drops rows: all of them, if `kept` is empty.
    void rescope(const Examples& kept, const Examples& added);
    void add_rows(const Examples& examples);
    void write(const Examples& owners, const Examples& others, const double* values,
               ptrdiff_t owner_stride, ptrdiff_t other_stride);
    void read(const Examples& rows, const Examples& columns, double* out) const;
    void weighted(const Examples& rows, const double* weights, size_t outputs,
                  const Examples& columns, double* sums) const;

    double* row(size_t example) const;

private:
    void check(const Examples& examples) const;

    double* const values_;
    std::vector<double*> rows_;  // by example; null if it has none
    size_t count_ = 0;
};

// A working set's rows, for Solver::descend.
class SquareRows final : public Rows {
public:
    SquareRows(const Square& square, Examples examples, size_t /*lane*/, size_t /*lanes*/,
               size_t /*scratch*/)
        : square_(square), examples_(std::move(examples)) {
        for (uint32_t example : examples_) square.row(example);
    }

    size_t size() const { return examples_.size(); }
    uint32_t place_of(uint32_t number) const override { return examples_[number]; }
    const double* row(size_t example) override { return square_.row(example); }

private:
    const Square& square_;
    const Examples examples_;
};

}  // namespace smo
