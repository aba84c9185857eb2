#include "maximum.hpp"

#include <algorithm>
#include <cmath>

namespace relsvm {

double Maximizer::maximize(const Polynomial& polynomial, Budget& budget) {
    const Bracket value = bracket(polynomial, budget);
    if (value.gap() == 0) return value.best;
    budget.spend(0);
    throw LimitError("more than " + std::to_string(MAX_SEARCH_DEPTH) + " levels of search");
}

Bracket Maximizer::bracket(const Polynomial& polynomial, Budget& budget) {
    polynomial_ = &polynomial;
    budget_ = &budget;
    graph_.build(polynomial);
    link_terms();
    const uint32_t arcs = graph_.arc_count, rows = graph_.row_count;
    std::fill_n(at_least(states_, arcs + 1), arcs, undecided);
    states_[arcs] = taken;
    std::fill_n(at_least(taken_, rows), rows, NONE);
    at_least(chosen_, rows + 1)[rows] = arcs;
    at_least(weights_, arcs + 1);
    trail_.clear();
    balance_[0] = balance_[1] = 1;
    best_ = -1;
    ceiling_ = INFINITY;
    stopped_ = false;
    search(0);
    if (stopped_) follow_heaviest_terms();
    return {best_, stopped_ ? std::max(best_, ceiling_) : best_};
}

void Maximizer::link_terms() {
    const std::vector<Term>& terms = polynomial_->terms;
    const auto count = static_cast<uint32_t>(terms.size());
    Estimate* estimates = at_least(estimates_, 2 * size_t{count});
    uint32_t* term_of_link = at_least(term_of_link_, polynomial_->links.size());
    for (uint32_t term = 0; term < count; ++term) {
        estimates[term].parent = terms[term].parent == NONE ? count + term : terms[term].parent;
        estimates[count + term] = {};
        for (uint32_t link = terms[term].first_link; link < terms[term].last_link; ++link)
            term_of_link[link] = term;
    }
}

void Maximizer::search(size_t depth) {
    const size_t decided = trail_.size();
    while (true) {
        const double balance = balance_[0];
        const double sum = bound();
        if (!std::isfinite(sum)) throw LimitError("a value beyond the range of float64");
        if (room(sum) <= 0) break;
        try_candidate();
        if (room(sum) <= 0) break;
        if (depth == 0)
            ceiling_ = std::min(ceiling_, polynomial_->parts == 1 ? sum : sum * sum / 4);
        stopped_ = budget_->exhausted() || depth == MAX_SEARCH_DEPTH;
        if (stopped_) break;
        if (balance != balance_[0]) continue;
        const uint32_t arc = choose_arc();
        if (arc == NONE) break;
        const double sum_with_arc = sum - assignment_.shortfall(graph_.arcs[arc], weights_[arc]);
        refuse_hopeless(room(sum));
        if (states_[arc] == refused) continue;

        decide(arc, refused);
        search(depth + 1);
        trail_.pop_back();
        states_[arc] = undecided;
        if (stopped_ || room(sum_with_arc) <= 0) break;
        take(arc);
    }
    undo(decided);
}

// Where large terms compete, an assignment takes half of each and so meets none. This tries the
// opposite: all the links of one heavy tree of terms, then of the heaviest that is still open.
void Maximizer::follow_heaviest_terms() {
    constexpr size_t STARTS = 4, ROUNDS = 8;
    const std::vector<Term>& terms = polynomial_->terms;
    std::vector<uint32_t> starts;
    for (size_t start = 0; start < STARTS; ++start, undo(0)) {
        std::vector<uint32_t> passed = starts;
        for (size_t round = 0; round <= ROUNDS; ++round) {
            bound();
            uint32_t heaviest = NONE;
            double most = 0;
            for (uint32_t root = 0; root < terms.size(); root = terms[root].end) {
                const double worth = estimates_[root].ceiling * balance_[terms[root].part];
                if (worth > most && std::find(passed.begin(), passed.end(), root) == passed.end())
                    most = worth, heaviest = root;
            }
            try_candidate();
            if (heaviest == NONE) break;
            if (round == 0) starts.push_back(heaviest), passed.clear();
            passed.push_back(heaviest);
            for (uint32_t term = heaviest; term < terms[heaviest].end; ++term)
                for (uint32_t link = terms[term].first_link; link < terms[term].last_link; ++link)
                    if (states_[graph_.arc_of_link[link]] == undecided)
                        take(graph_.arc_of_link[link]);
        }
    }
}

// Back to when the trail was this long.
void Maximizer::undo(size_t decided) {
    for (; trail_.size() > decided; trail_.pop_back()) {
        const uint32_t arc = trail_.back();
        if (states_[arc] == taken) taken_[graph_.arcs[arc].a] = NONE;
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
    double settled = first_factor * graph_.constant[0] + second_factor * graph_.constant[second];
    for (size_t arc = 0; arc < graph_.arc_count; ++arc) {
        const double weight =
            first_factor * graph_.linear[0][arc] + second_factor * graph_.linear[second][arc];
        weights_[arc] = only_if(states_[arc] == undecided, weight);
        settled += only_if(states_[arc] == taken, weight);
    }
    settled_ = settled;
    share_weights();
    budget_->charge(4 * (polynomial_->links.size() + polynomial_->terms.size()) + graph_.arc_count);
    return settled_ + assignment_.solve(span(graph_.starts, 0, graph_.row_count + 1),
                                        graph_.arcs.data(), weights_.data(), polynomial_->columns,
                                        *budget_);
}

// Π (1 + Δ_j) = 1 + Σ_j Δ_j Π_{i<j} (1 + Δ_i). With ceilings in the inner product, each term
// becomes one term, whose links are those on the path down to it.
void Maximizer::share_weights() {
    const Term* terms = polynomial_->terms.data();
    const size_t count = polynomial_->terms.size(), links = polynomial_->links.size();
    const uint32_t *arc_of_link = graph_.arc_of_link.data(), *term_of_link = term_of_link_.data();
    const State* states = states_.data();
    Estimate* estimates = estimates_.data();

    for (size_t term = 0; term < count; ++term) {
        estimates[term].open = 0;
        estimates[term].possible = true;
        estimates[term].ceiling = terms[term].weight;
        estimates[count + term].next_weight = balance_[terms[term].part];
    }
    for (size_t link = 0; link < links; ++link) {
        estimates[term_of_link[link]].open += states[arc_of_link[link]] == undecided;
        estimates[term_of_link[link]].possible &= states[arc_of_link[link]] != refused;
    }
    for (size_t term = count; term-- > 0;) {
        Estimate& own = estimates[term];
        own.ceiling = only_if(own.possible, own.ceiling);
        estimates[own.parent].ceiling *= 1 + own.ceiling;
    }
    double settled = 0;
    for (size_t term = 0; term < count; ++term) {
        Estimate &own = estimates[term], &parent = estimates[own.parent];
        own.open += parent.open;
        own.next_weight = own.weight =
            only_if(own.possible, parent.next_weight * terms[term].weight);
        parent.next_weight *= 1 + own.ceiling;
        own.share = own.weight / (own.open + (own.open == 0));
        settled += only_if(own.open == 0, own.weight);
    }
    settled_ += settled;
    for (size_t term = count; term-- > 0;)
        estimates[estimates[term].parent].share += estimates[term].share;
    for (size_t link = 0; link < links; ++link)
        weights_[arc_of_link[link]] +=
            only_if(states[arc_of_link[link]] == undecided, estimates[term_of_link[link]].share);
}

void Maximizer::try_candidate() {
    const Term* terms = polynomial_->terms.data();
    const size_t count = polynomial_->terms.size(), second = polynomial_->parts - 1;
    Estimate* estimates = estimates_.data();
    double parts[2] = {graph_.constant[0], graph_.constant[second]};
    for (size_t row = 0; row < graph_.row_count; ++row) {
        // NONE is the greatest number, and at most one of the two is an arc.
        chosen_[row] = std::min(taken_[row], assignment_.arc_of(row));
        const uint32_t arc = std::min(chosen_[row], graph_.arc_count);
        parts[0] += only_if(chosen_[row] != NONE, graph_.linear[0][arc]);
        parts[1] += only_if(chosen_[row] != NONE, graph_.linear[second][arc]);
    }

    for (size_t term = 0; term < count; ++term) {
        estimates[term].met = 0;
        estimates[term].unmet_arc = NONE;
        estimates[term].value = terms[term].weight;
    }
    for (size_t link = 0; link < polynomial_->links.size(); ++link) {
        const uint32_t arc = graph_.arc_of_link[link];
        Estimate& own = estimates[term_of_link_[link]];
        own.met += chosen(arc) & (states_[arc] == undecided);
        own.unmet_arc = std::min(own.unmet_arc, arc | -uint32_t{chosen(arc)});
    }
    for (size_t term = count; term-- > 0;) {
        Estimate& own = estimates[term];
        own.value = only_if(own.unmet_arc == NONE, own.value);
        estimates[own.parent].value *= 1 + own.value;
        parts[terms[term].part] += only_if(own.parent >= count, own.value);
    }

    const double candidate = second ? parts[0] * parts[1] : parts[0];
    if (candidate <= best_) return;
    best_ = candidate;
    best_arcs_.assign(chosen_.begin(), chosen_.begin() + graph_.row_count);
    if (second && candidate > 0) {
        balance_[0] = std::sqrt(parts[1]) / std::sqrt(parts[0]);
        balance_[1] = 1 / balance_[0];
    }
}

// The arc, missing from the candidate, that is behind the largest overestimate.
uint32_t Maximizer::choose_arc() {
    const Term* terms = polynomial_->terms.data();
    const size_t count = polynomial_->terms.size();
    Estimate* estimates = estimates_.data();
    double worst = 0;
    uint32_t culprit = NONE;
    for (size_t term = 0; term < count; ++term) {
        Estimate &own = estimates[term], &parent = estimates[own.parent];
        const bool is_root = own.parent >= count, first_unmet = own.unmet_arc != NONE;
        own.met += parent.met;
        own.unmet_arc = first_unmet || is_root ? own.unmet_arc : parent.unmet_arc;
        // Its own term was counted in part, though it is not met.
        double excess = only_if(own.met < own.open, own.weight * own.met / own.open);
        // And later terms were weighed as if it were met in full.
        const double lost = own.ceiling / (1 + own.ceiling);
        const bool has_later_sibling = !is_root && terms[term].end < terms[own.parent].end;
        own.exposed = lost * (parent.exposed + only_if(has_later_sibling, parent.next_weight));
        excess += only_if(first_unmet, own.exposed);
        culprit = excess > worst ? own.unmet_arc : culprit;
        worst = std::max(worst, excess);
    }
    if (culprit != NONE || polynomial_->parts == 1) return culprit;

    // No term is at fault, so the two parts of a product are out of balance.
    for (size_t row = 0; row < graph_.row_count; ++row) {
        const uint32_t arc = assignment_.arc_of(row);
        if (arc != NONE && (culprit == NONE || weights_[arc] > weights_[culprit])) culprit = arc;
    }
    return culprit;
}

// An arc whose use would pull the bound down to the best value cannot be in anything better.
void Maximizer::refuse_hopeless(double room) {
    for (uint32_t arc = 0; arc < graph_.arc_count; ++arc) {
        const bool hopeless = assignment_.shortfall(graph_.arcs[arc], weights_[arc]) >= room;
        if (hopeless & (states_[arc] == undecided) & !chosen(arc)) decide(arc, refused);
    }
}

void Maximizer::decide(uint32_t arc, State state) {
    states_[arc] = state;
    trail_.push_back(arc);
}

void Maximizer::take(uint32_t arc) {
    const Link link = graph_.arcs[arc];
    decide(arc, taken);
    taken_[link.a] = arc;
    for (uint32_t other = 0; other < graph_.arc_count; ++other)
        if (graph_.arcs[other].conflicts(link) & (states_[other] == undecided))
            decide(other, refused);
}

}  // namespace relsvm
