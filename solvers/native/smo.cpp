#include "smo.hpp"

#include <algorithm>
#include <limits>

namespace smo {
namespace {

constexpr double INF = std::numeric_limits<double>::infinity();
constexpr size_t SHRINK_INTERVAL = 200;

}  // namespace

Solver::Solver(std::vector<double> diagonal, std::vector<double> start, std::vector<double> slopes,
               std::vector<double> lower, std::vector<double> upper, double tolerance,
               bool shrinking)
    : coefficients(std::move(start)),
      gradient(std::move(slopes)),
      diagonal_(std::move(diagonal)),
      lower_(std::move(lower)),
      upper_(std::move(upper)),
      tolerance_(tolerance),
      shrinking_(shrinking),
      until_shrink_(SHRINK_INTERVAL) {
    activate_all();
}

bool Solver::advance(Rows& rows, size_t steps) {
    while (true) {
        // One early recheck finds variables that were set aside too soon, while that is cheap.
        const bool recheck = !rechecked_ && gap() <= 10 * tolerance_;
        if (recheck || !(gap() > tolerance_)) {
            rechecked_ = true;
            unshrink(rows);
            if (!(gap() > tolerance_)) return true;
            until_shrink_ = 1;
        }
        if (steps-- == 0) return false;
        if (shrinking_ && --until_shrink_ == 0) shrink();
        iterate(rows);
    }
}

bool Solver::descend(Rows& rows, size_t steps) {
    if (frozen_coefficients_.empty()) {
        frozen_coefficients_ = coefficients;
        for (uint32_t& column : active_.column) column = rows.place_of(column);
    }
    for (size_t done = 0; gap() > tolerance_; ++done) {
        if (done == steps) return false;
        const bool shrinks = iterations % SHRINK_INTERVAL == 0;
        if (shrinks) shrink();
        if (shrinks || done == 0) rows.focus(active_.column);
        iterate(rows);
    }
    return true;
}

void Solver::iterate(Rows& rows) {
    const double* first_row = rows.row(active_.column[first_]);
    const size_t second = scans().partner(in_play(), first_, first_row);
    step(second, first_row, rows.row(active_.column[second]));
    ++iterations;
}

void Solver::activate_all() {
    const size_t count = coefficients.size();
    active_.gradient = gradient;
    active_.variable.resize(count);
    active_.column.resize(count);
    active_.diagonal.resize(count);
    active_.rise.resize(count);
    active_.fall.resize(count);
    active_.first_row.resize(count);
    for (size_t variable = 0; variable < count; ++variable) {
        active_.variable[variable] = static_cast<uint32_t>(variable);
        active_.column[variable] = static_cast<uint32_t>(variable % size());
        active_.diagonal[variable] = diagonal_[variable % size()];
        note_bounds(variable);
    }
    find_extremes();
}

void Solver::note_bounds(size_t place) {
    const uint32_t variable = active_.variable[place];
    active_.rise[place] = coefficients[variable] < upper_[variable] ? 0 : -INF;
    active_.fall[place] = coefficients[variable] > lower_[variable] ? 0 : INF;
}

InPlay Solver::in_play() {
    Active& a = active_;
    return {a.gradient.size(), a.gradient.data(), a.first_row.data(), a.diagonal.data(),
            a.rise.data(),     a.fall.data(),     a.column.data()};
}

void Solver::find_extremes(const double* second_row, double length) {
    const Extremes found = scans().extremes(in_play(), second_row, length);
    highest_ = found.highest;
    lowest_ = found.lowest;
    first_ = found.first;
}

void Solver::step(size_t second, const double* first_row, const double* second_row) {
    const uint32_t up = active_.variable[first_], down = active_.variable[second];
    const double curvature =
        active_.diagonal[first_] + active_.diagonal[second] - 2 * first_row[active_.column[second]];
    const double headroom = upper_[up] - coefficients[up],
                 legroom = coefficients[down] - lower_[down];
    const double ideal =
        (active_.gradient[first_] - active_.gradient[second]) / std::max(TINY_CURVATURE, curvature);
    const double length = std::min({ideal, headroom, legroom});
    // A variable that ends within rounding of its bound is at its bound.
    const double reach = length * (1 + 1e-12);
    coefficients[up] = reach >= headroom ? upper_[up] : coefficients[up] + length;
    coefficients[down] = reach >= legroom ? lower_[down] : coefficients[down] - length;
    note_bounds(first_);
    note_bounds(second);

    if (!frozen_coefficients_.empty()) return find_extremes(second_row, length);

    const size_t count = active_.gradient.size();
    const bool all_active = count == gradient.size();
    double* slope = active_.gradient.data();
    double* whole = all_active ? slope : gradient.data();
    for (double* part = whole; part < whole + gradient.size(); part += size())
        for (size_t at = 0; at < size(); ++at)
            part[at] -= length * (first_row[at] - second_row[at]);
    for (size_t place = 0; !all_active && place < count; ++place)
        slope[place] = whole[active_.variable[place]];
    find_extremes();
}

// Sets aside the variables that sit at a bound and that no partner could move.
void Solver::shrink() {
    until_shrink_ = SHRINK_INTERVAL;
    if (active_.gradient.size() == gradient.size()) gradient = active_.gradient;
    size_t kept = 0;
    for (size_t place = 0; place < active_.gradient.size(); ++place) {
        const double slope = active_.gradient[place], margin = TIE * gap();
        if (slope + active_.rise[place] < lowest_ - margin &&
            slope + active_.fall[place] > highest_ + margin)
            continue;
        for (auto* values : {&active_.gradient, &active_.diagonal, &active_.rise, &active_.fall})
            (*values)[kept] = (*values)[place];
        for (auto* numbers : {&active_.variable, &active_.column})
            (*numbers)[kept] = (*numbers)[place];
        ++kept;
    }
    for (auto* values : {&active_.gradient, &active_.diagonal, &active_.rise, &active_.fall})
        values->resize(kept);
    for (auto* numbers : {&active_.variable, &active_.column}) numbers->resize(kept);
    if (frozen_coefficients_.empty() && 4 * kept < size()) frozen_coefficients_ = coefficients;
    find_extremes();
}

void Solver::unshrink(Rows& rows) {
    if (active_.gradient.size() == gradient.size()) gradient = active_.gradient;
    for (size_t variable = 0; variable < frozen_coefficients_.size(); ++variable) {
        const double moved = coefficients[variable] - frozen_coefficients_[variable];
        if (moved == 0) continue;
        const double* row = rows.row(variable % size());
        for (double* part = gradient.data(); part < gradient.data() + gradient.size();
             part += size())
            for (size_t at = 0; at < size(); ++at) part[at] -= moved * row[at];
    }
    frozen_coefficients_.clear();
    activate_all();
}

}  // namespace smo
