// The paper's two ways of visiting every correspondence.
#pragma once

#include <vector>

#include "matches.hpp"

namespace relsvm {

class Enumerator {
public:
    // Eq. 2: both tree kernels again for each correspondence.
    double naive(const Matches& matches, Worker& worker);

    // Eq. 5 and 6: each Δ once for each projection of the correspondence onto its two subtrees.
    double fast(const Matches& matches, Worker& worker);

private:
    // A match, to be brought up to date once all the placeholders below it have their images.
    struct Step {
        uint32_t match;
        bool can_recur;  // false if each visit has a projection of its own
        uint64_t placeholders;
    };
    struct Remembered {
        uint64_t projection;
        uint32_t match, epoch;
        double delta;
    };

    void start(const Matches& matches, Worker& worker);
    double finish() const;
    void aggregate(double value);
    void visit_naive(size_t placed);
    void plan();
    void visit_fast(size_t placed, double first, double second);
    double recall(const Step& step, uint64_t& computed);

    const Matches* matches_ = nullptr;
    Worker* worker_ = nullptr;
    double result_ = 0, lost_ = 0;
    std::vector<uint32_t> image_;  // the images, then the large side's placeholders still free
    std::vector<double> deltas_;

    Reach small_reach_, large_reach_;
    std::vector<std::vector<Step>> steps_;  // by the number of placeholders placed
    std::vector<Remembered> memo_;
    size_t memo_mask_ = 0, memo_room_ = 0;
    uint32_t epoch_ = 0;
};

}  // namespace relsvm
