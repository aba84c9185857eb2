#include "square.hpp"

#include <algorithm>

namespace smo {

Square::Square(size_t size, double* values, size_t room) : values_(values), rows_(size, nullptr) {
    require(size * size <= room, "the rows do not fit");
}

double* Square::row(size_t example) const {
    require(example < rows_.size() && rows_[example], "an example has no row");
    return rows_[example];
}

void Square::check(const Examples& examples) const {
    for (uint32_t example : examples)
        require(example < rows_.size(), "an example is past the matrix");
}

void Square::rescope(const Examples& kept, const Examples&) {
    if (!kept.empty()) return;
    std::fill(rows_.begin(), rows_.end(), nullptr);
    count_ = 0;
}

void Square::add_rows(const Examples& examples) {
    check(examples);
    Examples earlier;
    for (uint32_t example = 0; example < rows_.size(); ++example)
        if (rows_[example]) earlier.push_back(example);
    for (uint32_t example : examples) {
        require(!rows_[example], "an example has a row already");
        rows_[example] = values_ + count_++ * rows_.size();
    }
    constexpr size_t ROWS_A_PASS = 16;
    for (size_t start = 0; start < earlier.size(); start += ROWS_A_PASS)
        for (uint32_t example : examples) {
            double* out = rows_[example];
            for (size_t at = start; at < std::min(earlier.size(), start + ROWS_A_PASS); ++at)
                out[earlier[at]] = rows_[earlier[at]][example];
        }
}

void Square::write(const Examples& owners, const Examples& others, const double* values,
                   ptrdiff_t owner_stride, ptrdiff_t other_stride) {
    check(others);
    for (size_t start = 0; start < others.size(); start += RUN)
        for (size_t owner = 0; owner < owners.size(); ++owner) {
            double* out = row(owners[owner]);
            const double* given = values + static_cast<ptrdiff_t>(owner) * owner_stride;
            for (size_t at = start, end = std::min(others.size(), start + RUN); at < end; ++at)
                out[others[at]] = given[static_cast<ptrdiff_t>(at) * other_stride];
        }
}

void Square::read(const Examples& rows, const Examples& columns, double* out) const {
    check(columns);
    for (uint32_t example : rows) {
        const double* values = row(example);
        for (uint32_t column : columns) *out++ = values[column];
    }
}

void Square::weighted(const Examples& rows, const double* weights, size_t outputs,
                      const Examples& columns, double* sums) const {
    check(columns);
    const size_t count = columns.size();
    std::fill_n(sums, outputs * count, 0.0);
    bool in_order = count > 0;
    for (size_t at = 0; at < count; ++at) in_order &= columns[at] == columns[0] + at;
    std::vector<double> gathered(count);
    for (size_t at = 0; at < rows.size(); ++at) {
        if (!in_order)
            std::transform(columns.begin(), columns.end(), gathered.begin(),
                           [values = row(rows[at])](uint32_t column) { return values[column]; });
        const double* values = in_order ? row(rows[at]) + columns[0] : gathered.data();
        for (size_t output = 0; output < outputs; ++output)
            if (const double weight = weights[output * rows.size() + at]; weight != 0)
                for (size_t column = 0; column < count; ++column)
                    sums[output * count + column] += weight * values[column];
    }
}

}  // namespace smo
