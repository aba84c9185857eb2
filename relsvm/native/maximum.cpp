#include "maximum.hpp"

#include <algorithm>
#include <cmath>

namespace relsvm {
namespace {

// A bound this close to the best value differs from it by rounding alone.
constexpr double ROUNDING = 1e-14;

}  // namespace

double Maximizer::maximize(const Polynomial& polynomial, Budget& budget) {
    polynomial_ = &polynomial;
    budget_ = &budget;
    contest_.build(polynomial);
    link_gates();
    const uint32_t arcs = contest_.arc_count, rows = contest_.row_count;
    std::fill_n(at_least(states_, arcs + 1), arcs, undecided);
    states_[arcs] = taken;
    std::fill_n(at_least(taken_, rows), rows, NONE);
    at_least(chosen_, rows + 1)[rows] = arcs;
    at_least(weights_, arcs + 1);
    trail_.clear();
    balance_[0] = balance_[1] = 1;
    best_ = -1;
    search(0);
    return best_;
}

void Maximizer::link_gates() {
    const std::vector<Gate>& gates = polynomial_->gates;
    const auto count = static_cast<uint32_t>(gates.size());
    Estimate* estimates = at_least(estimates_, 2 * size_t{count});
    uint32_t* gate_of_link = at_least(gate_of_link_, polynomial_->links.size());
    for (uint32_t gate = 0; gate < count; ++gate) {
        estimates[gate].parent = gates[gate].parent == NONE ? count + gate : gates[gate].parent;
        estimates[count + gate] = {};
        for (uint32_t link = gates[gate].first_link; link < gates[gate].last_link; ++link)
            gate_of_link[link] = gate;
    }
}

void Maximizer::search(size_t depth) {
    require_within(depth, MAX_SEARCH_DEPTH, "levels of search");
    const size_t decided = trail_.size();
    while (true) {
        const double balance = balance_[0];
        const double sum = bound();
        if (!std::isfinite(sum)) throw LimitError("a value beyond the range of float64");
        if (room(sum) <= 0) break;
        try_candidate();
        if (room(sum) <= 0) break;
        if (balance != balance_[0]) continue;
        const uint32_t arc = choose_arc();
        if (arc == NONE) break;
        const double sum_with_arc = sum - assignment_.shortfall(contest_.arcs[arc], weights_[arc]);
        refuse_hopeless(room(sum));
        if (states_[arc] == refused) continue;

        decide(arc, refused);
        search(depth + 1);
        trail_.pop_back();
        states_[arc] = undecided;
        if (room(sum_with_arc) <= 0) break;
        take(arc);
    }
    for (; trail_.size() > decided; trail_.pop_back()) {
        const uint32_t arc = trail_.back();
        if (states_[arc] == taken) taken_[contest_.arcs[arc].a] = NONE;
        states_[arc] = undecided;
    }
}

// How far a bound is above the best value. For a product the bound is on t f + g / t, and
// f g <= ((t f + g / t) / 2)² for any t, with equality where t is balanced.
double Maximizer::room(double bound) const {
    if (best_ < 0) return INFINITY;
    return bound - (polynomial_->parts == 1 ? best_ : 2 * std::sqrt(best_)) * (1 + ROUNDING);
}

double Maximizer::bound() {
    const size_t second = polynomial_->parts - 1;
    const double first_factor = balance_[0], second_factor = second ? balance_[1] : 0;
    double settled =
        first_factor * contest_.constant[0] + second_factor * contest_.constant[second];
    for (size_t arc = 0; arc < contest_.arc_count; ++arc) {
        const double weight =
            first_factor * contest_.linear[0][arc] + second_factor * contest_.linear[second][arc];
        weights_[arc] = only_if(states_[arc] == undecided, weight);
        settled += only_if(states_[arc] == taken, weight);
    }
    settled_ = settled;
    share_weights();
    budget_->spend(4 * (polynomial_->links.size() + polynomial_->gates.size()) +
                   contest_.arc_count);
    return settled_ + assignment_.solve(span(contest_.starts, 0, contest_.row_count + 1),
                                        contest_.arcs.data(), weights_.data(), polynomial_->columns,
                                        *budget_);
}

// Π (1 + Δ_j) = 1 + Σ_j Δ_j Π_{i<j} (1 + Δ_i). With ceilings in the inner product, each gate
// becomes one term, whose links are those on the path down to it.
void Maximizer::share_weights() {
    const Gate* gates = polynomial_->gates.data();
    const size_t count = polynomial_->gates.size(), links = polynomial_->links.size();
    const uint32_t *arc_of_link = contest_.arc_of_link.data(), *gate_of_link = gate_of_link_.data();
    const State* states = states_.data();
    Estimate* estimates = estimates_.data();

    for (size_t gate = 0; gate < count; ++gate) {
        estimates[gate].open = 0;
        estimates[gate].possible = true;
        estimates[gate].ceiling = gates[gate].weight;
        estimates[count + gate].next_weight = balance_[gates[gate].part];
    }
    for (size_t link = 0; link < links; ++link) {
        estimates[gate_of_link[link]].open += states[arc_of_link[link]] == undecided;
        estimates[gate_of_link[link]].possible &= states[arc_of_link[link]] != refused;
    }
    for (size_t gate = count; gate-- > 0;) {
        Estimate& own = estimates[gate];
        own.ceiling = only_if(own.possible, own.ceiling);
        estimates[own.parent].ceiling *= 1 + own.ceiling;
    }
    double settled = 0;
    for (size_t gate = 0; gate < count; ++gate) {
        Estimate &own = estimates[gate], &parent = estimates[own.parent];
        own.open += parent.open;
        own.next_weight = own.weight =
            only_if(own.possible, parent.next_weight * gates[gate].weight);
        parent.next_weight *= 1 + own.ceiling;
        own.share = own.weight / (own.open + (own.open == 0));
        settled += only_if(own.open == 0, own.weight);
    }
    settled_ += settled;
    for (size_t gate = count; gate-- > 0;)
        estimates[estimates[gate].parent].share += estimates[gate].share;
    for (size_t link = 0; link < links; ++link)
        weights_[arc_of_link[link]] +=
            only_if(states[arc_of_link[link]] == undecided, estimates[gate_of_link[link]].share);
}

void Maximizer::try_candidate() {
    const Gate* gates = polynomial_->gates.data();
    const size_t count = polynomial_->gates.size(), second = polynomial_->parts - 1;
    Estimate* estimates = estimates_.data();
    double parts[2] = {contest_.constant[0], contest_.constant[second]};
    for (size_t row = 0; row < contest_.row_count; ++row) {
        // NONE is the greatest number, and at most one of the two is an arc.
        chosen_[row] = std::min(taken_[row], assignment_.arc_of(row));
        const uint32_t arc = std::min(chosen_[row], contest_.arc_count);
        parts[0] += only_if(chosen_[row] != NONE, contest_.linear[0][arc]);
        parts[1] += only_if(chosen_[row] != NONE, contest_.linear[second][arc]);
    }

    for (size_t gate = 0; gate < count; ++gate) {
        estimates[gate].met = 0;
        estimates[gate].unmet_arc = NONE;
        estimates[gate].value = gates[gate].weight;
    }
    for (size_t link = 0; link < polynomial_->links.size(); ++link) {
        const uint32_t arc = contest_.arc_of_link[link];
        Estimate& own = estimates[gate_of_link_[link]];
        own.met += chosen(arc) & (states_[arc] == undecided);
        own.unmet_arc = std::min(own.unmet_arc, arc | -uint32_t{chosen(arc)});
    }
    for (size_t gate = count; gate-- > 0;) {
        Estimate& own = estimates[gate];
        own.value = only_if(own.unmet_arc == NONE, own.value);
        estimates[own.parent].value *= 1 + own.value;
        parts[gates[gate].part] += only_if(own.parent >= count, own.value);
    }

    const double candidate = second ? parts[0] * parts[1] : parts[0];
    if (candidate <= best_) return;
    best_ = candidate;
    best_arcs_.assign(chosen_.begin(), chosen_.begin() + contest_.row_count);
    if (second && candidate > 0) {
        balance_[0] = std::sqrt(parts[1]) / std::sqrt(parts[0]);
        balance_[1] = 1 / balance_[0];
    }
}

// The arc, missing from the candidate, that is behind the largest overestimate.
uint32_t Maximizer::choose_arc() {
    const Gate* gates = polynomial_->gates.data();
    const size_t count = polynomial_->gates.size();
    Estimate* estimates = estimates_.data();
    double worst = 0;
    uint32_t culprit = NONE;
    for (size_t gate = 0; gate < count; ++gate) {
        Estimate &own = estimates[gate], &parent = estimates[own.parent];
        const bool is_root = own.parent >= count, first_unmet = own.unmet_arc != NONE;
        own.met += parent.met;
        own.unmet_arc = first_unmet || is_root ? own.unmet_arc : parent.unmet_arc;
        // Its own term was counted in part, though it is not met.
        double excess = only_if(own.met < own.open, own.weight * own.met / own.open);
        // And later terms were weighed as if it were met in full.
        const double lost = own.ceiling / (1 + own.ceiling);
        const bool has_later_sibling = !is_root && gates[gate].end < gates[own.parent].end;
        own.exposed = lost * (parent.exposed + only_if(has_later_sibling, parent.next_weight));
        excess += only_if(first_unmet, own.exposed);
        culprit = excess > worst ? own.unmet_arc : culprit;
        worst = std::max(worst, excess);
    }
    if (culprit != NONE || polynomial_->parts == 1) return culprit;

    // No term is at fault, so the two parts of a product are out of balance.
    for (size_t row = 0; row < contest_.row_count; ++row) {
        const uint32_t arc = assignment_.arc_of(row);
        if (arc != NONE && (culprit == NONE || weights_[arc] > weights_[culprit])) culprit = arc;
    }
    return culprit;
}

// An arc whose use would pull the bound down to the best value cannot be in anything better.
void Maximizer::refuse_hopeless(double room) {
    for (uint32_t arc = 0; arc < contest_.arc_count; ++arc) {
        const bool hopeless = assignment_.shortfall(contest_.arcs[arc], weights_[arc]) >= room;
        if (hopeless & (states_[arc] == undecided) & !chosen(arc)) decide(arc, refused);
    }
}

void Maximizer::decide(uint32_t arc, State state) {
    states_[arc] = state;
    trail_.push_back(arc);
}

void Maximizer::take(uint32_t arc) {
    const Link link = contest_.arcs[arc];
    decide(arc, taken);
    taken_[link.a] = arc;
    for (uint32_t other = 0; other < contest_.arc_count; ++other)
        if (contest_.arcs[other].conflicts(link) & (states_[other] == undecided))
            decide(other, refused);
}

}  // namespace relsvm
