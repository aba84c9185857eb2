// Sec. 3.4: K_max from below, by placing one placeholder at a time and keeping the best few
// partial correspondences. The paper starts from no links, and so cannot see a term until its last
// placeholder is placed. Starting from an assignment, the placeholders still to come have images
// too.
#pragma once

#include <vector>

#include "assignment.hpp"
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
        uint32_t entry, image, holder, first_change, last_change;
    };
    struct Change {
        uint32_t match;
        double delta;
    };

    void start_from_assignment(ThreadState& thread);
    void weigh_links(ThreadState& thread);
    void assign(double text, double hypothesis, ThreadState& thread);
    void list_affected(ThreadState& thread);
    const std::vector<uint32_t>& affected_by(uint32_t placeholder, uint32_t holder);
    void propose(uint32_t placeholder, ThreadState& thread);
    void keep_best(uint32_t placeholder);

    const Matches* matches_ = nullptr;
    Agenda agenda_, next_;
    std::vector<Candidate> candidates_;
    std::vector<Change> changes_;
    std::vector<std::vector<uint32_t>> affected_;  // the matches above each placeholder
    std::vector<uint32_t> either_, holders_;

    Assignment assignment_;
    std::vector<uint32_t> starts_, assigned_;
    std::vector<Link> arcs_;
    std::vector<double> leverage_;      // by match: what a unit of its Δ adds to its tree's kernel
    std::vector<double> link_weights_;  // by link, then tree
    std::vector<double> weights_;       // by arc
};

}  // namespace relsvm
