// Sec. 3.4: K_max from below, by placing one placeholder at a time and keeping the best few
// partial correspondences.
#pragma once

#include <vector>

#include "matches.hpp"

namespace relsvm {

class Beam {
public:
    double search(const Matches& matches, ThreadState& thread);

    // The image of each of the small side's placeholders in the last search's best correspondence.
    Span<uint32_t> winner() const { return span(agenda_.images, 0, matches_->small.placeholders); }

private:
    // Entries, best first. Each has a correspondence, its Δ values and their sum in each tree.
    struct Agenda {
        size_t size = 0;
        std::vector<uint32_t> images;
        std::vector<double> deltas, totals;
    };
    struct Candidate {
        double score, totals[2];
        uint32_t entry, image, first_change, last_change;
    };
    struct Change {
        uint32_t match;
        double delta;
    };

    void propose(uint32_t placeholder, ThreadState& thread);
    void keep_best(uint32_t placeholder);

    const Matches* matches_ = nullptr;
    Agenda agenda_, next_;
    std::vector<Candidate> candidates_;
    std::vector<Change> changes_;
    std::vector<uint32_t> affected_;
    std::vector<bool> used_;
};

}  // namespace relsvm
