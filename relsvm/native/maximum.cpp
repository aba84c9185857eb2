#include "maximum.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace relsvm {
namespace {

// A bound this close to the best value differs from it by rounding alone.
constexpr double ROUNDING = 1e-14;

}  // namespace

double Maximizer::maximize(const Polynomial& polynomial, Budget& budget) {
    polynomial_ = &polynomial;
    budget_ = &budget;
    list_links();
    list_arcs();
    std::fill_n(at_least(states_, arc_count_ + 1), arc_count_, undecided);
    states_[arc_count_] = taken;
    std::fill_n(at_least(taken_, row_count_), row_count_, NONE);
    at_least(chosen_, row_count_ + 1)[row_count_] = arc_count_;
    at_least(weights_, arc_count_);
    at_least(ceilings_, polynomial.gates.size());
    trail_.clear();
    path_.clear();
    balance_[0] = balance_[1] = 1;
    best_ = -1;
    search(0);
    return best_;
}

// Lists, once each, the links that some term holds.
void Maximizer::list_links() {
    const Polynomial& polynomial = *polynomial_;
    const size_t columns = polynomial.columns, cells = polynomial.rows * columns;
    Link* links = at_least(links_, cells + 1);
    at_least(arc_at_, cells);
    size_t count = 0;
    for (size_t part = 0; part < polynomial.parts; ++part) {
        for (uint32_t a = 0; a < polynomial.rows; ++a) {
            const double* row = polynomial.linear[part] + a * polynomial.stride;
            for (uint32_t b = 0; b < columns; ++b) {
                links[count] = {a, b};
                count += row[b] > 0 && (part == 0 || polynomial.coefficient(0, a, b) == 0);
            }
        }
    }
    // A cell may hold anything from earlier use, so it counts only if the list agrees with it.
    for (uint32_t at = 0; at < count; ++at) arc_at_[links[at].a * columns + links[at].b] = at;
    for (const Link& link : polynomial.links) {
        uint32_t& at = arc_at_[link.a * columns + link.b];
        const bool listed = at < count && links[at] == link;
        links[count] = link;
        at = listed ? at : static_cast<uint32_t>(count);
        count += !listed;
    }
    link_count_ = count;
}

// A link that shares its placeholders with no other is always worth taking. Most are such, and
// they leave the search here, all standing in for one extra arc that is already taken.
void Maximizer::list_arcs() {
    const Polynomial& polynomial = *polynomial_;
    const Span<Link> links = span(links_, 0, link_count_);
    uint32_t* row_uses = at_least(uses_, 3 * size_t{polynomial.rows} + polynomial.columns);
    uint32_t *column_uses = row_uses + polynomial.rows,
             *row_number = column_uses + polynomial.columns;
    uint32_t* next_arc = row_number + polynomial.rows;
    std::fill_n(row_uses, 2 * size_t{polynomial.rows} + polynomial.columns, 0);
    for (const Link& link : links) ++row_uses[link.a], ++column_uses[link.b];
    const auto contested = [&](const Link& link) {
        return row_uses[link.a] + column_uses[link.b] > 2;
    };

    for (const Link& link : links) row_number[link.a] += contested(link);
    uint32_t* starts = at_least(starts_, polynomial.rows + 1);
    uint32_t count = 0, row = 0;
    for (uint32_t a = 0; a < polynomial.rows; ++a) {
        const uint32_t arcs = std::exchange(row_number[a], row);
        starts[row] = next_arc[a] = count;
        count += arcs;
        row += arcs > 0;
    }
    arc_count_ = starts[row] = count;
    row_count_ = row;

    at_least(arcs_, count + 1);
    at_least(link_of_arc_, count + 1);
    for (size_t part = 0; part < polynomial.parts; ++part) {
        at_least(linear_[part], count + 1);
        constant_[part] = polynomial.constant[part];
    }
    for (const Link& link : links) {
        const bool is_arc = contested(link);
        const uint32_t arc = arc_at_[link.a * polynomial.columns + link.b] =
            is_arc ? next_arc[link.a] : count;
        next_arc[link.a] += is_arc;
        arcs_[arc] = {row_number[link.a], link.b};
        link_of_arc_[arc] = link;
        for (size_t part = 0; part < polynomial.parts; ++part) {
            linear_[part][arc] = polynomial.coefficient(part, link.a, link.b);
            constant_[part] += linear_[part][arc] * !is_arc;
        }
    }
    arcs_[count] = {row, 0};
    uint32_t* arc_of_link = at_least(arc_of_link_, polynomial.links.size());
    for (const Link& link : polynomial.links)
        *arc_of_link++ = arc_at_[link.a * polynomial.columns + link.b];
}

std::vector<Link> Maximizer::winner() const {
    std::vector<Link> links;
    for (const Link& link : span(links_, 0, link_count_))
        if (arc_at_[link.a * polynomial_->columns + link.b] == arc_count_) links.push_back(link);
    for (uint32_t arc : best_arcs_)
        if (arc != NONE) links.push_back(link_of_arc_[arc]);
    return links;
}

void Maximizer::search(size_t depth) {
    require_within(depth, MAX_SEARCH_DEPTH, "levels of search");
    const size_t decided = trail_.size();
    while (true) {
        const double balance = balance_[0];
        const double sum = bound();
        // For a product, f g <= ((t f + g / t) / 2)², with equality where t is balanced.
        const double upper = polynomial_->parts == 1 ? sum : sum * sum / 4;
        if (!std::isfinite(upper)) throw LimitError("a value beyond the range of float64");
        if (upper <= best_ * (1 + ROUNDING)) break;
        try_candidate();
        if (upper <= best_ * (1 + ROUNDING)) break;
        if (balance != balance_[0]) continue;
        if (refuse_hopeless(sum - (polynomial_->parts == 1 ? best_ : 2 * std::sqrt(best_))))
            continue;

        const uint32_t arc = choose_arc();
        if (arc == NONE) break;
        const size_t before = trail_.size();
        take(arc);
        search(depth + 1);
        taken_[arcs_[arc].a] = NONE;
        for (; trail_.size() > before; trail_.pop_back()) states_[trail_.back()] = undecided;
        decide(arc, refused);
    }
    for (; trail_.size() > decided; trail_.pop_back()) states_[trail_.back()] = undecided;
}

double Maximizer::bound() {
    const Polynomial& polynomial = *polynomial_;
    const bool product = polynomial.parts == 2;
    settled_ = balance_[0] * constant_[0] + (product ? balance_[1] * constant_[1] : 0);
    for (size_t arc = 0; arc < arc_count_; ++arc) {
        const double weight = product
                                  ? balance_[0] * linear_[0][arc] + balance_[1] * linear_[1][arc]
                                  : linear_[0][arc];
        weights_[arc] = states_[arc] == undecided ? weight : 0;
        if (states_[arc] == taken) settled_ += weight;
    }
    for (uint32_t gate = 0; gate < polynomial.gates.size(); gate = polynomial.gates[gate].end)
        if (ceiling(gate) > 0) share(gate, balance_[polynomial.gates[gate].part]);
    budget_->spend(4 * polynomial.links.size() + arc_count_);
    return settled_ + assignment_.solve(span(starts_, 0, row_count_ + 1), arcs_.data(),
                                        weights_.data(), polynomial.columns, *budget_);
}

// The gate's value if every link that is not refused were taken.
double Maximizer::ceiling(uint32_t gate) {
    const std::vector<Gate>& gates = polynomial_->gates;
    for (uint32_t arc : arcs_of(gate))
        if (states_[arc] == refused) return ceilings_[gate] = 0;
    double value = gates[gate].weight;
    for (uint32_t child = gate + 1; child < gates[gate].end; child = gates[child].end)
        value *= 1 + ceiling(child);
    return ceilings_[gate] = value;
}

// Π (1 + Δ_j) = 1 + Σ_j Δ_j Π_{i<j} (1 + Δ_i). With ceilings in the inner product, each gate
// becomes one term, whose links are those on the path down to it.
void Maximizer::share(uint32_t gate, double multiplier) {
    const std::vector<Gate>& gates = polynomial_->gates;
    const size_t above = path_.size();
    for (uint32_t arc : arcs_of(gate))
        if (states_[arc] == undecided) path_.push_back(arc);
    multiplier *= gates[gate].weight;
    if (path_.empty()) settled_ += multiplier;
    const double each = multiplier / static_cast<double>(std::max<size_t>(path_.size(), 1));
    for (uint32_t arc : path_) weights_[arc] += each;

    for (uint32_t child = gate + 1; child < gates[gate].end; child = gates[child].end) {
        if (ceilings_[child] == 0) continue;
        budget_->spend(path_.size());
        share(child, multiplier);
        multiplier *= 1 + ceilings_[child];
    }
    path_.resize(above);
}

void Maximizer::try_candidate() {
    const Polynomial& polynomial = *polynomial_;
    double parts[2] = {constant_[0], constant_[1]};
    for (size_t row = 0; row < row_count_; ++row) {
        const uint32_t arc = chosen_[row] =
            taken_[row] != NONE ? taken_[row] : assignment_.arc_of(row);
        if (arc == NONE) continue;
        for (size_t part = 0; part < polynomial.parts; ++part) parts[part] += linear_[part][arc];
    }
    for (uint32_t gate = 0; gate < polynomial.gates.size(); gate = polynomial.gates[gate].end)
        parts[polynomial.gates[gate].part] += value(gate);

    const double candidate = polynomial.parts == 1 ? parts[0] : parts[0] * parts[1];
    if (candidate <= best_) return;
    best_ = candidate;
    best_arcs_.assign(chosen_.begin(), chosen_.begin() + row_count_);
    if (polynomial.parts == 2 && candidate > 0) {
        balance_[0] = std::sqrt(parts[1]) / std::sqrt(parts[0]);
        balance_[1] = 1 / balance_[0];
    }
}

double Maximizer::value(uint32_t gate) const {
    const std::vector<Gate>& gates = polynomial_->gates;
    for (uint32_t arc : arcs_of(gate))
        if (!chosen(arc)) return 0;
    double product = gates[gate].weight;
    for (uint32_t child = gate + 1; child < gates[gate].end; child = gates[child].end)
        product *= 1 + value(child);
    return product;
}

// An arc whose use would pull the bound down to the best value cannot be in anything better.
// Returns whether that removed a term, and so may have lowered the bound.
bool Maximizer::refuse_hopeless(double room) {
    bool any = false;
    for (size_t link = 0; link < polynomial_->links.size(); ++link) {
        const uint32_t arc = arc_of_link_[link];
        if (states_[arc] != undecided || chosen(arc)) continue;
        if (assignment_.shortfall(arcs_[arc], weights_[arc]) < room) continue;
        decide(arc, refused);
        any = true;
    }
    return any;
}

uint32_t Maximizer::choose_arc() {
    const Polynomial& polynomial = *polynomial_;
    worst_blame_ = 0;
    blamed_arc_ = NONE;
    for (uint32_t gate = 0; gate < polynomial.gates.size(); gate = polynomial.gates[gate].end)
        if (ceilings_[gate] > 0) blame(gate, balance_[polynomial.gates[gate].part], 0, 0, NONE);
    if (blamed_arc_ != NONE || polynomial.parts == 1) return blamed_arc_;

    // No term is at fault, so the two parts of a product are out of balance.
    for (size_t row = 0; row < row_count_; ++row) {
        const uint32_t arc = assignment_.arc_of(row);
        if (arc != NONE && (blamed_arc_ == NONE || weights_[arc] > weights_[blamed_arc_]))
            blamed_arc_ = arc;
    }
    return blamed_arc_;
}

// Finds the arc behind the largest overestimate. Of the `open` undecided links on the path down to
// the gate, the candidate holds `met`.
void Maximizer::blame(uint32_t gate, double multiplier, double met, double open,
                      uint32_t unmet_arc) {
    const std::vector<Gate>& gates = polynomial_->gates;
    const auto accuse = [&](uint32_t arc, double amount) {
        if (amount > worst_blame_) worst_blame_ = amount, blamed_arc_ = arc;
    };
    for (uint32_t arc : arcs_of(gate)) {
        if (states_[arc] != undecided) continue;
        ++open;
        if (chosen(arc)) ++met;
        else unmet_arc = arc;
    }
    multiplier *= gates[gate].weight;
    if (met < open) accuse(unmet_arc, multiplier * met / open);

    for (uint32_t child = gate + 1; child < gates[gate].end; child = gates[child].end) {
        if (ceilings_[child] == 0) continue;
        blame(child, multiplier, met, open, unmet_arc);
        multiplier *= 1 + ceilings_[child];
        if (gates[child].end == gates[gate].end) break;
        // Its later siblings were weighed as if this child were met in full.
        const double missing = 1 - (1 + value(child)) / (1 + ceilings_[child]);
        if (missing <= 0) continue;
        for (uint32_t below = child; below < gates[child].end; ++below) {
            if (ceilings_[below] == 0) {
                below = gates[below].end - 1;
                continue;
            }
            const Span<uint32_t> arcs = arcs_of(below);
            const uint32_t* unmet =
                std::find_if(arcs.begin(), arcs.end(), [&](uint32_t arc) { return !chosen(arc); });
            if (unmet == arcs.end()) continue;
            accuse(*unmet, multiplier * missing);
            break;
        }
        budget_->spend(gates[child].end - child);
    }
}

void Maximizer::decide(uint32_t arc, State state) {
    states_[arc] = state;
    trail_.push_back(arc);
}

void Maximizer::take(uint32_t arc) {
    decide(arc, taken);
    taken_[arcs_[arc].a] = arc;
    for (uint32_t other = 0; other < arc_count_; ++other)
        if (arcs_[other].conflicts(arcs_[arc]) && states_[other] == undecided)
            decide(other, refused);
}

}  // namespace relsvm
