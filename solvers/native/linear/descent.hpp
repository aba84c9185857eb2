// Dual coordinate descent with shrinking (Hsieh, Chang, Lin, Keerthi & Sundararajan 2008) for
//
//     minimise ½ |w|² - targets·b,  where w = Σ b_k x_k,  subject to lower ≤ b ≤ upper.
//
// x_k is row k modulo the matrix's height, with one more feature of the value `bias`. The slope
// of a variable is targets_k - w·x_k, and it violates the optimality conditions by as much of
// its slope as its bounds let it follow.
//
// Near-duplicate examples make plain descent creep along one direction for hundreds of passes.
// So steps overshoot, and now and then a line search follows the drift of the last passes. Both
// lower the objective.
#pragma once

#include <cstdint>
#include <vector>

#include "matrix.hpp"

namespace linear {

struct Problem {
    size_t rows, variables;
    const double *squares, *targets, *lower, *upper;
    double bias, tolerance;
};

class Descent {
public:
    Descent(const Matrix& matrix, const Problem& problem);

    // Visits at most that many variables. True once the KKT gap is within the tolerance.
    bool advance(uint64_t visits);
    // Brings gap() up to date with all variables, and changes none.
    void measure();

    size_t rows() const { return rows_; }
    // Each row's coefficient: the sum of its variables.
    void sum_by_row(double* out) const;
    double intercept() const { return bias_ * bias_weight_; }
    double objective() const;
    // The highest violating slope minus the lowest, with 0 between them.
    double gap() const { return gap_; }
    uint64_t visits() const { return visits_; }
    size_t movable() const { return variables_.size(); }

private:
    // All that a visit reads besides the row, side by side.
    struct Variable {
        double value, target, lower, upper, square;
        double earlier;  // its value before the last extrapolation
        uint32_t row;
        bool is_active;
    };

    double slope_of(const Variable& variable) const;
    void visit();
    void move(Variable& variable, double slope);
    bool finish_pass();
    void start_pass();
    void extrapolate();
    template <class Step>
    double best_multiple(Step step);
    void prefetch_after(const std::vector<uint32_t>& order, size_t at) const;

    const Matrix& matrix_;
    size_t rows_;
    double bias_, tolerance_;
    std::vector<Variable> variables_;
    std::vector<double> weights_;
    double bias_weight_ = 0;
    // What the steps last given to best_multiple would add to those two.
    std::vector<double> direction_;
    double bias_direction_ = 0;
    uint64_t passes_ = 0, extrapolated_at_ = 0;

    // The variables that are not set aside: rising, and in the order of this pass.
    std::vector<uint32_t> active_, order_;
    size_t at_ = 0;
    bool whole_pass_ = true;
    double highest_ = 0, lowest_ = 0;  // violations in this pass
    double last_gap_;                  // of the pass before
    // The gap among the active variables at which all are looked at again.
    double goal_ = 0;
    double gap_;
    uint64_t visits_ = 0, random_ = 0;
};

}  // namespace linear
