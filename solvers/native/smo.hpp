// Sequential minimal optimisation with second-order working-set selection and shrinking
// (Fan, Chen and Lin, JMLR 2005), for
//
//     maximise  t·b - ½ b'Kb   subject to  Σ b = 0,  lower <= b <= upper.
//
// The variables carry their signs, so rows of K are free of labels. Variable k uses row and column
// k modulo the size of K, which lets regression have two variables an example.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "scans.hpp"

namespace smo {

// The latest two rows must stay valid.
class Rows {
public:
    virtual const double* row(size_t number) = 0;
    // For descend(): the number by which to ask for an example's row, and to find it in a row.
    virtual uint32_t place_of(uint32_t number) const { return number; }
    // Only these columns of the next rows will be read.
    virtual void focus(const std::vector<uint32_t>&) {}

protected:
    ~Rows() = default;
};

class Solver {
public:
    // `slopes` is the gradient at `start`: t - K start.
    Solver(std::vector<double> diagonal, std::vector<double> start, std::vector<double> slopes,
           std::vector<double> lower, std::vector<double> upper, double tolerance, bool shrinking);

    // Takes at most `steps` steps. Returns whether all variables meet the tolerance.
    bool advance(Rows& rows, size_t steps);

    // The same for a caller that keeps the gradient itself: what is set aside never comes back, and
    // is never read. Returns whether the variables still in play meet the tolerance.
    bool descend(Rows& rows, size_t steps);

    // Brings every variable back into play, with its gradient up to date.
    void unshrink(Rows& rows);

    // The largest violation of the optimality conditions among the variables in play.
    double gap() const { return highest_ - lowest_; }
    size_t size() const { return diagonal_.size(); }

    std::vector<double> coefficients;
    std::vector<double> gradient;  // of all variables only after unshrink() or convergence
    uint64_t iterations = 0;

private:
    // A variable in play. The gradient plus `rise` is -inf if it cannot go up; plus `fall`, +inf
    // if it cannot go down.
    struct Active {
        std::vector<uint32_t> variable, column;
        std::vector<double> gradient, diagonal, rise, fall, first_row;
    };

    void activate_all();
    void note_bounds(size_t place);
    InPlay in_play();
    void find_extremes(const double* second_row = nullptr, double length = 0);
    void iterate(Rows& rows);
    void step(size_t second, const double* first_row, const double* second_row);
    void shrink();

    const std::vector<double> diagonal_, lower_, upper_;
    const double tolerance_;
    const bool shrinking_;

    Active active_;
    size_t first_ = 0;  // the place in active_ of the variable that gains most by going up
    double highest_ = 0, lowest_ = 0;
    size_t until_shrink_;

    // Rows come whole, so while many variables are in play it is cheap to keep all of `gradient`
    // current. Once few are, it is frozen along with the coefficients that it belongs to, and
    // catching up needs only the rows of the variables that moved since.
    std::vector<double> frozen_coefficients_;
    bool rechecked_ = false;
};

}  // namespace smo
