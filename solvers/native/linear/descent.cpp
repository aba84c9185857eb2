#include "descent.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "../prefetch.hpp"

namespace linear {
namespace {

constexpr double INFINITE = std::numeric_limits<double>::infinity();
// Shares of the gap. All variables are looked at again once it has fallen to the first; one at a
// bound is set aside if its slope presses on that by the second; the third is not worth a step.
constexpr double GOAL_SHARE = 0.1, SHRINKING_SHARE = 0.15, IDLE_SHARE = 0.05;
constexpr double OVERSHOOT = 1.4;
constexpr uint64_t PASSES_AN_EXTRAPOLATION = 8;
// An extrapolation sweeps all weights, which costs about one visit for this many.
constexpr uint64_t WEIGHTS_A_VISIT = 16;
// A pass deals runs of neighbours by lot, since their rows lie together, and mixes each window of
// runs. Neighbours that kept their order would take many times as many passes.
constexpr size_t RUN = 16, WINDOW = 128;

// SplitMix64, since the standard library's shuffles differ between platforms.
uint64_t next_random(uint64_t& state) {
    uint64_t bits = state += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
}

void shuffle(uint32_t* items, size_t count, uint64_t& state) {
    for (; count > 1; --count)
        std::swap(items[count - 1], items[(next_random(state) >> 32) * count >> 32]);
}

}  // namespace

Descent::Descent(const Matrix& matrix, const Problem& problem)
    : matrix_(matrix),
      rows_(problem.rows),
      bias_(problem.bias),
      tolerance_(problem.tolerance),
      weights_(matrix.width()),
      last_gap_(INFINITE),
      gap_(INFINITE) {
    for (size_t k = 0; k < problem.variables; ++k) {
        if (problem.lower[k] == problem.upper[k]) continue;
        const auto row = static_cast<uint32_t>(k % problem.rows);
        variables_.push_back({0, problem.targets[k], problem.lower[k], problem.upper[k],
                              problem.squares[row] + bias_ * bias_, 0, row, true});
    }
    start_pass();
}

bool Descent::advance(uint64_t visits) {
    for (const uint64_t until = visits_ + visits;; ++visits_) {
        while (at_ == order_.size())
            if (finish_pass()) return true;
        if (visits_ >= until) return false;
        visit();
    }
}

double Descent::slope_of(const Variable& variable) const {
    return variable.target - matrix_.dot(variable.row, weights_.data()) - intercept();
}

void Descent::prefetch_after(const std::vector<uint32_t>& order, size_t at) const {
    if (at + 16 < order.size()) prefetch(&variables_[order[at + 16]]);
    if (at + 10 < order.size()) matrix_.prefetch_place(variables_[order[at + 10]].row);
    if (at + 4 < order.size()) matrix_.prefetch_row(variables_[order[at + 4]].row);
}

void Descent::visit() {
    prefetch_after(order_, at_);
    Variable& variable = variables_[order_[at_++]];
    const double slope = slope_of(variable);
    if (slope > 0 ? variable.value == variable.upper : variable.value == variable.lower) {
        variable.is_active = std::abs(slope) <= SHRINKING_SHARE * last_gap_;
    } else if (slope != 0) {
        highest_ = std::max(highest_, slope);
        lowest_ = std::min(lowest_, slope);
        if (last_gap_ == INFINITE || std::abs(slope) > IDLE_SHARE * last_gap_)
            move(variable, slope);
    }
}

void Descent::move(Variable& variable, double slope) {
    // A row of zeros gives an infinite step, which ends at the bound.
    const double wanted = variable.value + OVERSHOOT * slope / variable.square;
    const double value = std::clamp(wanted, variable.lower, variable.upper);
    const double step = value - std::exchange(variable.value, value);
    matrix_.add(variable.row, step, weights_.data());
    bias_weight_ += step * bias_;
}

bool Descent::finish_pass() {
    const double gap = highest_ - lowest_;
    const auto is_aside = [&](uint32_t at) { return !variables_[at].is_active; };
    active_.erase(std::remove_if(active_.begin(), active_.end(), is_aside), active_.end());
    if (whole_pass_) {
        gap_ = gap;
        // Later steps of the pass have moved the slopes that it saw.
        if (gap <= tolerance_) measure();
        if (gap_ <= tolerance_) return true;
        goal_ = std::max(GOAL_SHARE * gap_, 0.7 * tolerance_);
    }
    last_gap_ = gap;
    if (++passes_ >= PASSES_AN_EXTRAPOLATION &&
        (visits_ - extrapolated_at_) * WEIGHTS_A_VISIT >= weights_.size())
        extrapolate();
    whole_pass_ = gap <= goal_;
    start_pass();
    return false;
}

void Descent::extrapolate() {
    const auto drift = [](const Variable& own) {
        return own.lower < own.value && own.value < own.upper ? own.value - own.earlier : 0;
    };
    const double reach = best_multiple(drift);
    const auto clipped = [&](const Variable& own) {
        return std::clamp(own.value + reach * drift(own), own.lower, own.upper) - own.value;
    };
    const double share = std::min(1.0, best_multiple(clipped));
    for (const uint32_t at : active_) {
        Variable& own = variables_[at];
        const double value = std::clamp(own.value + share * clipped(own), own.lower, own.upper);
        own.earlier = std::exchange(own.value, value);
    }
    for (size_t column = 0; column < weights_.size(); ++column)
        weights_[column] += share * direction_[column];
    bias_weight_ += share * bias_direction_;
    passes_ = 0;
    extrapolated_at_ = visits_;
}

// The multiple of the active variables' steps that lowers the objective most, bounds aside.
template <class Step>
double Descent::best_multiple(Step step) {
    direction_.assign(weights_.size(), 0);
    bias_direction_ = 0;
    double slope = 0;
    for (size_t at = 0; at < active_.size(); ++at) {
        const Variable& variable = variables_[active_[at]];
        const double own = step(variable);
        if (own == 0) continue;
        prefetch_after(active_, at);
        matrix_.add(variable.row, own, direction_.data());
        bias_direction_ += own * bias_;
        slope += own * variable.target;
    }
    slope -= bias_direction_ * bias_weight_;
    double curvature = bias_direction_ * bias_direction_;
    for (size_t column = 0; column < weights_.size(); ++column) {
        slope -= direction_[column] * weights_[column];
        curvature += direction_[column] * direction_[column];
    }
    const double multiple = slope / curvature;
    return multiple > 0 && multiple < INFINITE ? multiple : 0;
}

void Descent::start_pass() {
    if (whole_pass_) {
        active_.resize(variables_.size());
        std::iota(active_.begin(), active_.end(), 0);
        for (Variable& variable : variables_) variable.is_active = true;
    }
    std::vector<uint32_t> runs((active_.size() + RUN - 1) / RUN);
    std::iota(runs.begin(), runs.end(), 0);
    shuffle(runs.data(), runs.size(), random_);
    order_.clear();
    for (const size_t run : runs) {
        const uint32_t* first = &active_[run * RUN];
        order_.insert(order_.end(), first, first + std::min(RUN, active_.size() - run * RUN));
    }
    for (size_t at = 0; at < order_.size(); at += WINDOW)
        shuffle(&order_[at], std::min(WINDOW, order_.size() - at), random_);
    at_ = 0;
    highest_ = lowest_ = 0;
}

void Descent::measure() {
    double highest = 0, lowest = 0;
    for (size_t at = 0; at < variables_.size(); ++at) {
        const Variable& variable = variables_[at];
        const double slope = slope_of(variable);
        if (variable.value < variable.upper) highest = std::max(highest, slope);
        if (variable.value > variable.lower) lowest = std::min(lowest, slope);
    }
    gap_ = highest - lowest;
}

void Descent::sum_by_row(double* out) const {
    std::fill_n(out, rows_, 0.0);
    for (const Variable& variable : variables_) out[variable.row] += variable.value;
}

double Descent::objective() const {
    double square = bias_weight_ * bias_weight_, gain = 0;
    for (const double weight : weights_) square += weight * weight;
    for (const Variable& variable : variables_) gain += variable.target * variable.value;
    return square / 2 - gain;
}

}  // namespace linear
