// K_max: the polynomial's greatest value over all correspondences, by branch and bound.
//
// Sharing the weight of each term among its undecided links gives a linear function that is never
// below the polynomial, so one assignment gives both a bound and a candidate. Where they differ,
// the search decides one link of the term that caused most of the difference.
//
// Invariants:
// - A bound is at least the value of every correspondence that holds the links taken so far and
//   none of those refused. A candidate is the true value of one such correspondence.
// - A branch is dropped only if its bound does not exceed the best candidate, so a search that
//   ends has proved that candidate the maximum, up to ROUNDING.
// - Its work is counted in steps, never timed, so it stops at the same place on every machine.
#pragma once

#include <vector>

#include "assignment.hpp"
#include "link_graph.hpp"

namespace relsvm {

// A bound this close to the best value differs from it by rounding alone.
constexpr double ROUNDING = 1e-14;

// The true value is at least `best`, which a correspondence attains, and at most `bound`.
struct Bracket {
    double best, bound;

    static Bracket exactly(double value) { return {value, value}; }
    double gap() const { return bound > best ? bound - best : 0; }
};

class Maximizer {
public:
    // Throws if the search reaches its limit of steps or of depth.
    double maximize(const Polynomial& polynomial, Budget& budget);
    // Stops there instead.
    Bracket bracket(const Polynomial& polynomial, Budget& budget);

    // The links of the correspondence that gave the last maximum.
    std::vector<Link> winner() const { return graph_.links_with(best_arcs_); }

private:
    enum State : uint8_t { undecided, taken, refused };

    // What the search knows of one term. Problems are small and unpredictable, so each pass is one
    // flat loop over terms or links, with arithmetic in place of branches.
    struct Estimate {
        uint32_t parent;        // for a root, a slot of its own past the terms
        uint32_t open, met;     // undecided links down to here, and those that the candidate holds
        uint32_t unmet_arc;     // one of the rest
        bool possible;          // none of its links is refused
        double ceiling, value;  // if all that is not refused were taken; under the candidate
        double weight;          // of its own term in the bound
        double share;           // of that term and those below it, for each undecided link
        double next_weight;     // what the term of its next child is multiplied by
        double exposed;         // the weight of other terms that its ceiling accounts for
    };

    void link_terms();
    void search(size_t depth);
    void follow_heaviest_terms();
    void undo(size_t decided);
    double room(double bound) const;
    double bound();
    void share_weights();
    void try_candidate();
    uint32_t choose_arc();
    void refuse_hopeless(double room);
    void decide(uint32_t arc, State state);
    void take(uint32_t arc);
    bool chosen(uint32_t arc) const { return chosen_[graph_.arcs[arc].a] == arc; }

    const Polynomial* polynomial_ = nullptr;
    Budget* budget_ = nullptr;
    LinkGraph graph_;
    Assignment assignment_;

    std::vector<Estimate> estimates_;
    std::vector<uint32_t> term_of_link_;
    std::vector<State> states_;             // by arc
    std::vector<double> weights_;           // by arc
    std::vector<uint32_t> taken_, chosen_;  // by row
    std::vector<uint32_t> trail_;           // the arcs decided so far

    double balance_[2] = {1, 1};  // the weight of each part in the bound
    double settled_ = 0;          // the part of the bound that no undecided link affects
    double best_ = 0;
    double ceiling_ = 0;  // on every correspondence that the search has not ruled out
    bool stopped_ = false;
    std::vector<uint32_t> best_arcs_;
};

}  // namespace relsvm
