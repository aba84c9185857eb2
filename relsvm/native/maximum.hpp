// K_max: the polynomial's greatest value over all correspondences, by branch and bound.
//
// Sharing the weight of each term among its undecided links gives a linear function that is never
// below the polynomial, so one assignment gives both a bound and a candidate. Where they differ,
// the search decides one link of the term that caused most of the difference.
#pragma once

#include <vector>

#include "assignment.hpp"

namespace relsvm {

class Maximizer {
public:
    double maximize(const Polynomial& polynomial, Budget& budget);

    // The links of the correspondence that gave the last maximum.
    std::vector<Link> winner() const;

private:
    enum State : uint8_t { undecided, taken, refused };

    void list_links();
    void list_arcs();
    void search(size_t depth);
    double bound();
    double ceiling(uint32_t gate);
    void share(uint32_t gate, double multiplier);
    void try_candidate();
    double value(uint32_t gate) const;
    uint32_t choose_arc();
    void blame(uint32_t gate, double multiplier, double met, double open, uint32_t unmet_arc);
    bool refuse_hopeless(double room);
    void decide(uint32_t arc, State state);
    void take(uint32_t arc);
    bool chosen(uint32_t arc) const { return chosen_[arcs_[arc].a] == arc; }
    Span<uint32_t> arcs_of(uint32_t gate) const {
        return span(arc_of_link_, polynomial_->gates[gate].first_link,
                    polynomial_->gates[gate].last_link);
    }

    const Polynomial* polynomial_ = nullptr;
    Budget* budget_ = nullptr;
    Assignment assignment_;

    // Arcs are the links that compete for a placeholder, in order of row. Only rows that have an
    // arc are numbered.
    size_t link_count_ = 0;
    uint32_t arc_count_ = 0, row_count_ = 0;
    std::vector<Link> links_, arcs_, link_of_arc_;
    std::vector<uint32_t> uses_, starts_, arc_at_, arc_of_link_;
    double constant_[2] = {};
    std::vector<double> linear_[2], weights_;
    std::vector<State> states_;
    std::vector<uint32_t> trail_, taken_, chosen_, path_;
    std::vector<double> ceilings_;

    double balance_[2] = {1, 1};  // the weight of each part in the bound
    double settled_ = 0;          // the part of the bound that no undecided link affects
    double worst_blame_ = 0;
    uint32_t blamed_arc_ = NONE;
    double best_ = 0;
    std::vector<uint32_t> best_arcs_;
};

}  // namespace relsvm
