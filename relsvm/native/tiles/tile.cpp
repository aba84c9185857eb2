#include "tile.hpp"

#include <algorithm>
#include <cmath>

namespace relsvm::tiles {
namespace {

// The most columns for which postings are quicker than a line, of values and of counts. Adding a
// zero changes no bit, so the choice changes no value.
constexpr size_t FEW_VALUES = 48, FEW_MEMBERS = 8;

size_t rounded_up(size_t count, size_t unit) { return (count + unit - 1) / unit * unit; }

double power(double base, uint64_t exponent) {
    double result = 1;
    for (; exponent; exponent /= 2, base *= base)
        if (exponent % 2) result *= base;
    return result;
}

}  // namespace

void apply(const Function& function, const Routines& routines, double* dots, double half,
           const double* halves, size_t count) {
    const auto [kind, gamma, coef0, degree] = function;
    if (kind == Function::RBF) routines.bell(dots, half, halves, -2 * gamma, count);
    for (size_t at = 0; kind == Function::POLY && at < count; ++at)
        dots[at] = power(gamma * dots[at] + coef0, degree);
    for (size_t at = 0; kind == Function::SIGMOID && at < count; ++at)
        dots[at] = std::tanh(gamma * dots[at] + coef0);
}

void Tile::take_columns(const Term& term, Chosen columns) {
    const Side& side = term.columns;
    term_ = &term;
    width_ = columns.count;
    for (size_t at = 0; at < width_; ++at) {
        halves_[at] = side.halves[columns[at]];
        if (side.scales) scales_[at] = side.scales[columns[at]];
    }
    if (side.items.form == Items::REALS) pack_reals(side.items, columns);
    if (side.items.form == Items::BYTES) pack_bytes(side.items, columns);
    if (side.items.form == Items::SPARSE) entries_.build(side.items, columns, FEW_VALUES);
    if (side.items.form == Items::SETS) index_sets(side.items, columns);
}

const double* Tile::compute(Chosen rows) {
    const Side& side = term_->rows;
    if (side.items.form == Items::REALS) real_dots(side.items, rows);
    if (side.items.form == Items::BYTES) whole_dots(side.items, rows);
    if (side.items.form == Items::SPARSE) sparse_dots(side.items, rows);
    if (side.items.form == Items::SETS) set_dots(side.items, rows);
    for (size_t row = 0; row < rows.count; ++row) {
        double* line = &values_[row * COLUMNS];
        apply(term_->function, routines_, line, side.halves[rows[row]], halves_, width_);
        if (side.scales) routines_.scale(line, side.scales[rows[row]], scales_, width_);
    }
    return values_.data();
}

void Tile::pack_reals(const Items& items, Chosen columns) {
    depth_ = items.width;
    reals_.assign(rounded_up(width_, REAL_PANEL) * depth_, 0.0);
    for (size_t at = 0; at < width_; ++at) {
        const double* own = items.values + columns[at] * depth_;
        const size_t first = at / REAL_PANEL * REAL_PANEL * depth_ + at % REAL_PANEL;
        for (size_t k = 0; k < depth_; ++k) reals_[first + k * REAL_PANEL] = own[k];
    }
}

void Tile::real_dots(const Items& items, Chosen rows) {
    const double* starts[ROWS];
    for (size_t row = 0; row < rounded_up(rows.count, ROWS_A_CALL); ++row)
        starts[row] = items.values + rows[std::min(row, rows.count - 1)] * depth_;
    for (size_t left = 0; left < width_; left += REAL_PANEL)
        for (size_t top = 0; top < rows.count; top += ROWS_A_CALL)
            routines_.real_dots(starts + top, reals_.data() + left * depth_, depth_,
                                &values_[top * COLUMNS + left], COLUMNS);
}

void Tile::pack_bytes(const Items& items, Chosen columns) {
    depth_ = rounded_up(items.width, 2);
    wholes_.assign(rounded_up(width_, WHOLE_PANEL) * depth_, 0);
    whole_rows_.assign(ROWS * depth_, 0);
    for (size_t at = 0; at < width_; ++at) {
        const int8_t* own = items.codes + columns[at] * items.width;
        int16_t* to =
            wholes_.data() + at / WHOLE_PANEL * WHOLE_PANEL * depth_ + at % WHOLE_PANEL * 2;
        size_t k = 0;
        for (; k + 1 < items.width; k += 2) {
            to[k * WHOLE_PANEL] = own[k];
            to[k * WHOLE_PANEL + 1] = own[k + 1];
        }
        if (k < items.width) to[k * WHOLE_PANEL] = own[k];
        units_[at] = items.values[columns[at]];
    }
}

void Tile::whole_dots(const Items& items, Chosen rows) {
    for (size_t row = 0; row < rows.count; ++row)
        std::copy_n(items.codes + rows[row] * items.width, items.width,
                    whole_rows_.data() + row * depth_);
    for (size_t left = 0; left < width_; left += WHOLE_PANEL)
        for (size_t top = 0; top < rows.count; top += ROWS_A_CALL)
            routines_.whole_dots(whole_rows_.data() + top * depth_, wholes_.data() + left * depth_,
                                 depth_, &values_[top * COLUMNS + left], COLUMNS);
    for (size_t row = 0; row < rows.count; ++row)
        routines_.scale(&values_[row * COLUMNS], items.values[rows[row]], units_, width_);
}

void Tile::sparse_dots(const Items& items, Chosen rows) {
    for (size_t row = 0; row < rows.count; ++row) {
        double* line = &values_[row * COLUMNS];
        std::fill_n(line, width_, 0.0);
        items.each_entry(rows[row], [&](int32_t number, double value) {
            const auto& feature = entries_.find(number);
            if (feature.is_common)
                routines_.add_scaled(line, entries_.line(feature), value, width_);
            entries_.add_postings(feature, value, line);
        });
    }
}

void Tile::index_sets(const Items& items, Chosen columns) {
    members_.build(items, columns, FEW_MEMBERS);
    reals_.assign(items.sets * COLUMNS, 0.0);
    for (size_t at = 0; at < width_; ++at)
        for (size_t set = 0; set < items.sets; ++set)
            reals_[set * COLUMNS + at] = items.values[columns[at] * items.sets + set];
}

// Two sets' product is their values times the members that they share, counted in any order.
void Tile::set_dots(const Items& items, Chosen rows) {
    for (size_t row = 0; row < rows.count; ++row) {
        double* line = &values_[row * COLUMNS];
        std::fill_n(line, COLUMNS, 0.0);
        items.each_run(rows[row],
                       [&](size_t set, double value, const int32_t* numbers, size_t size) {
                           lines_.resize(std::max(lines_.size(), size));
                           rare_.resize(lines_.size());
                           size_t lines = 0, rare = 0;
                           for (size_t at = 0; at < size;
                                ++at) {  // with no branch, which would often be mispredicted
                               const auto& feature = rare_[rare] = members_.find(numbers[at]);
                               lines_[lines] = members_.line(feature);
                               lines += feature.is_common;
                               rare += feature.count > 0;
                           }
                           if (!lines && !rare) return;
                           uint16_t counts[COLUMNS];
                           routines_.add_lines(counts, lines_.data(), lines);
                           for (size_t at = 0; at < rare; ++at)
                               members_.add_postings(rare_[at], 1, counts);
                           routines_.add_counted(line, counts, value, &reals_[set * COLUMNS]);
                       });
    }
}

}  // namespace relsvm::tiles
