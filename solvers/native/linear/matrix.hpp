// A matrix of features, as parts that stand side by side. It owns none of their memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace linear {

// dense:  row i is values[i * width ...], or singles[i * width ...] if there are those.
// sparse: row i has the entries starts[i] to starts[i + 1], each with a column and a value.
// sets:   row i has the runs i * runs to (i + 1) * runs; run r has the columns starts[r] to
//         starts[r + 1], which share values[r].
// No row names a column twice.
struct Part {
    enum class Layout { dense, sparse, sets } layout;
    size_t width, runs;
    double scale;  // a factor on all its values
    const double* values;
    const int64_t* starts;
    const int32_t* columns;
    size_t offset;  // of its first column in the whole
    const float* singles = nullptr;
};

class Matrix {
public:
    void append(Part part);
    // From now on, row k is row first[k] minus row second[k].
    void take_differences(const int64_t* first, const int64_t* second);

    size_t width() const { return width_; }

    double dot(size_t row, const double* weights) const;
    // weights += factor * row
    void add(size_t row, double factor, double* weights) const;
    // `zeros` is scratch space of width(), and is left as it was found.
    double square(size_t row, double* zeros) const;

    // Rows are visited in a random order, so memory is asked ahead: for where a row lies, and
    // then for the row.
    void prefetch_place(size_t row) const;
    void prefetch_row(size_t row) const;

private:
    double stored_dot(size_t row, const double* weights) const;
    void stored_add(size_t row, double factor, double* weights) const;

    std::vector<Part> parts_;
    size_t width_ = 0;
    const int64_t *first_ = nullptr, *second_ = nullptr;
};

}  // namespace linear
