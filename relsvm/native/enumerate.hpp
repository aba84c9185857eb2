// The paper's two ways of visiting every correspondence.
#pragma once

#include <algorithm>
#include <vector>

#include "matches.hpp"

namespace relsvm {

class Enumerator {
public:
    // Eq. 2: both tree kernels again for each correspondence.
    double naive(const Matches& matches, ThreadState& thread);

    // Eq. 5 and 6: each Δ once for each projection of the correspondence onto its two subtrees.
    double fast(const Matches& matches, ThreadState& thread);

private:
    // A match, to be brought up to date once all the placeholders below it have their images.
    struct Step {
        uint32_t match;
        uint32_t base;  // of its projections, as numbers; 0 if it has no memo
        uint32_t first_cell, first_digit, first_source, last_source;
    };
    // A tabulated match whose value a step needs.
    struct Copy {
        uint32_t match, row;
    };
    struct Level {
        std::vector<Copy> copies;
        std::vector<Step> steps;
    };
    struct Remembered {
        uint32_t epoch;
        double delta;
    };

    void start(const Matches& matches, ThreadState& thread);
    double finish() const;

    void aggregate(double value) {
        if (matches_->spec->aggregate == Aggregate::max) {
            result_ = std::max(result_, value);
            return;
        }
        // Kahan's summation: there may be billions of terms.
        const double corrected = value - lost_, sum = result_ + corrected;
        lost_ = (sum - result_) - corrected;
        result_ = sum;
    }

    void visit_naive(size_t placed);
    void plan(double* constants);
    void tabulate(uint32_t match);
    void schedule(uint32_t match, size_t ours, size_t theirs);
    void visit_fast(size_t placed, double first, double second);
    double recall(const Step& step, uint64_t& computed);

    const Matches* matches_ = nullptr;
    ThreadState* thread_ = nullptr;
    double result_ = 0, lost_ = 0;
    std::vector<uint32_t> image_;  // the images, then the large side's placeholders still free
    std::vector<double> deltas_;

    std::vector<Level> levels_;  // what to do when each placeholder gets its image
    std::vector<double> rows_;   // of the tabulated matches
    std::vector<double> gains_;  // their sums, by placeholder, image and tree
    std::vector<uint32_t> row_of_match_;
    uint32_t rows_used_ = 0;
    std::vector<Remembered> memo_;
    std::vector<uint32_t> digits_, sources_;
    uint32_t memo_used_ = 0, epoch_ = 0;
};

}  // namespace relsvm
