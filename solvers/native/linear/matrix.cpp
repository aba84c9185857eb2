#include "matrix.hpp"

#include <algorithm>

#include "../prefetch.hpp"

namespace linear {
namespace {

using Layout = Part::Layout;

// Σ term(k), in four chains that the processor overlaps. The order is fixed, and so are the bits.
template <class Term>
double sum_of(size_t begin, size_t end, Term term) {
    double sums[4] = {};
    size_t at = begin;
    for (; at + 4 <= end; at += 4)
        for (size_t lane = 0; lane < 4; ++lane) sums[lane] += term(at + lane);
    for (; at < end; ++at) sums[0] += term(at);
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

template <class Use>
auto with_dense_row(const Part& part, size_t row, Use use) {
    return part.singles ? use(part.singles + row * part.width)
                        : use(part.values + row * part.width);
}

double dot_of(const Part& part, size_t row, const double* weights) {
    const int32_t* columns = part.columns;
    const double* values = part.values;
    if (part.layout == Layout::dense)
        return with_dense_row(part, row, [&](const auto* own) {
            return sum_of(0, part.width, [&](size_t at) { return own[at] * weights[at]; });
        });
    if (part.layout == Layout::sparse)
        return sum_of(part.starts[row], part.starts[row + 1],
                      [&](size_t at) { return values[at] * weights[columns[at]]; });
    double sum = 0;
    for (size_t run = row * part.runs; run < (row + 1) * part.runs; ++run)
        sum += values[run] * sum_of(part.starts[run], part.starts[run + 1],
                                    [&](size_t at) { return weights[columns[at]]; });
    return sum;
}

// Calls visit(column, factor * value) for each entry of the row.
template <class Visit>
void each_entry(const Part& part, size_t row, double factor, Visit visit) {
    if (part.layout == Layout::dense) {
        with_dense_row(part, row, [&](const auto* own) {
            for (size_t at = 0; at < part.width; ++at) visit(at, factor * own[at]);
        });
    } else if (part.layout == Layout::sparse) {
        for (int64_t at = part.starts[row], end = part.starts[row + 1]; at < end; ++at)
            visit(part.columns[at], factor * part.values[at]);
    } else {
        for (size_t run = row * part.runs; run < (row + 1) * part.runs; ++run) {
            const double value = factor * part.values[run];
            for (int64_t at = part.starts[run], end = part.starts[run + 1]; at < end; ++at)
                visit(part.columns[at], value);
        }
    }
}

// The processor follows a longer stretch by itself.
void prefetch_stretch(const void* begin, size_t bytes) {
    for (size_t at = 0; at < std::min<size_t>(bytes + 63, 640); at += 64)
        prefetch(static_cast<const char*>(begin) + std::min(at, bytes));
}

}  // namespace

void Matrix::append(Part part) {
    part.offset = width_;
    width_ += part.width;
    parts_.push_back(part);
}

void Matrix::take_differences(const int64_t* first, const int64_t* second) {
    first_ = first;
    second_ = second;
}

double Matrix::dot(size_t row, const double* weights) const {
    if (!first_) return stored_dot(row, weights);
    return stored_dot(first_[row], weights) - stored_dot(second_[row], weights);
}

void Matrix::add(size_t row, double factor, double* weights) const {
    if (!first_) return stored_add(row, factor, weights);
    stored_add(first_[row], factor, weights);
    stored_add(second_[row], -factor, weights);
}

double Matrix::square(size_t row, double* zeros) const {
    double sum = 0;
    if (first_) add(row, 1, zeros);
    for (const Part& part : parts_) {
        if (!first_) {
            each_entry(part, row, part.scale, [&](size_t, double value) { sum += value * value; });
            continue;
        }
        for (const int64_t stored : {first_[row], second_[row]})
            each_entry(part, stored, 1, [&](size_t column, double) {
                double& value = zeros[part.offset + column];
                sum += value * value;
                value = 0;
            });
    }
    return sum;
}

void Matrix::prefetch_place(size_t row) const {
    if (first_) return;
    for (const Part& part : parts_) {
        if (part.layout == Layout::dense) continue;
        prefetch(part.starts + row * part.runs);
        prefetch(part.starts + (row + 1) * part.runs);
        if (part.layout == Layout::sets) prefetch(part.values + row * part.runs);
    }
}

void Matrix::prefetch_row(size_t row) const {
    if (first_) return;
    for (const Part& part : parts_) {
        if (part.layout == Layout::dense) {
            with_dense_row(part, row, [&](const auto* own) {
                prefetch_stretch(own, part.width * sizeof *own);
            });
            continue;
        }
        const int64_t begin = part.starts[row * part.runs];
        const size_t count = part.starts[(row + 1) * part.runs] - begin;
        prefetch_stretch(part.columns + begin, count * sizeof(int32_t));
        if (part.layout == Layout::sparse)
            prefetch_stretch(part.values + begin, count * sizeof(double));
    }
}

double Matrix::stored_dot(size_t row, const double* weights) const {
    double sum = 0;
    for (const Part& part : parts_) sum += part.scale * dot_of(part, row, weights + part.offset);
    return sum;
}

void Matrix::stored_add(size_t row, double factor, double* weights) const {
    for (const Part& part : parts_) {
        double* own = weights + part.offset;
        each_entry(part, row, factor * part.scale,
                   [own](size_t column, double value) { own[column] += value; });
    }
}

}  // namespace linear
