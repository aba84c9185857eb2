#include "exact.hpp"

#include <algorithm>

namespace relsvm {

void ExactRow::collect(const Query& query, const Shard& shard, const Sweep& sweep) {
    query_ = &query;
    shard_ = &shard;
    sweep_ = &sweep;
    spec_ = &query.example.forest->spec;
    polynomial_.parts = spec_->product ? 2 : 1;
    polynomial_.rows = query.example.placeholders;
    polynomial_.stride = shard.column_of_mark.size();

    const size_t part_size = shard.size() + polynomial_.rows * polynomial_.stride;
    double* sums = at_least(sums_, polynomial_.parts * part_size);
    std::fill_n(sums, polynomial_.parts * part_size, 0.0);
    for (size_t slot = 0; slot < 2; ++slot) {
        constants_[slot] = sums + (spec_->product ? slot * part_size : 0);
        linear_[slot] = constants_[slot] + shard.size();
    }
    first_roots_.assign(shard.size(), NONE);
    roots_.clear();
    image_.assign(polynomial_.rows, NONE);
    preimage_.assign(std::min(polynomial_.stride, MAX_PLACEHOLDERS), NONE);
    for (size_t node = 0; node < query.example.nodes.size(); ++node)
        if (sweep.group(node)) collect_node(node);
}

void ExactRow::collect_node(size_t number) {
    const Node& node = query_->example.nodes[number];
    const Span<Occurrence> occurrences = shard_->occurrences(*sweep_->group(number));
    const double* delta = sweep_->delta(number);
    const uint32_t* factors = sweep_->first_factors(number);
    const double scale = node.count * query_->scales[node.slot];
    double* sums = node.guard_size == 1
                       ? linear_[node.slot] + query_->example.guard(node)[0] * polynomial_.stride
                       : constants_[node.slot];
    if (node.guard_size <= 1 && !factors) {
        for (const Occurrence& found : occurrences)
            sums[found.target] += scale * found.weight * delta[found.member];
        return;
    }
    for (const Occurrence& found : occurrences) {
        if (node.guard_size <= 1 && factors[found.member] == NONE) {
            sums[found.target] += scale * found.weight * delta[found.member];
            continue;
        }
        const uint32_t column =
            node.guard_size == 1 ? shard_->column_of_mark[found.target] : found.target;
        add_root(static_cast<uint32_t>(number), found.member, scale * found.weight, column);
    }
    require_within(roots_.size(), 4 * MAX_SEARCH_ITEMS,
                   "Δ values that depend on several placeholders");
}

void ExactRow::add_root(uint32_t number, uint32_t member, double weight, uint32_t column) {
    // Without a guard, w (1 + Δ of one child) is a constant and that child's Δ, which is
    // often just linear.
    while (true) {
        const Node& node = query_->example.nodes[number];
        const uint32_t* factors = sweep_->first_factors(number);
        const uint32_t factor = factors ? factors[member] : NONE;
        const double worth = weight * sweep_->delta(number)[member];
        if (node.guard_size == 1 && factor == NONE) {
            const uint32_t a = query_->example.guard(node)[0],
                           b = *shard_->guard(*sweep_->group(number), member);
            linear_[node.slot][a * polynomial_.stride + shard_->first_mark[column] + b] += worth;
            return;
        }
        if (node.guard_size > 0 || sweep_->factor(factor).next != NONE) break;
        constants_[node.slot][column] += weight = worth;
        number = sweep_->factor(factor).node;
        member = sweep_->factor(factor).member;
    }
    roots_.push_back({number, member, first_roots_[column], weight});
    first_roots_[column] = static_cast<uint32_t>(roots_.size() - 1);
}

double ExactRow::value(size_t column, ThreadState& thread) {
    const uint32_t first_mark = shard_->first_mark[column],
                   marks = shard_->first_mark[column + 1] - first_mark;
    if (spec_->aggregate == Aggregate::max && !spec_->product && !entangled(column) &&
        std::min(polynomial_.rows, marks) <= SMALL_ASSIGNMENT)
        return constants_[0][column] + small_assignment(linear_[0] + first_mark, polynomial_.rows,
                                                        marks, polynomial_.stride);

    Budget budget(thread);
    load(column, budget);
    if (spec_->aggregate == Aggregate::max) return maximizer_.maximize(polynomial_, budget);
    const double mean = averager_.mean(polynomial_, budget);
    return spec_->aggregate == Aggregate::mean ? mean
                                               : mean * correspondences(polynomial_.rows, marks);
}

std::vector<Link> ExactRow::winner(size_t column, ThreadState& thread) {
    Budget budget(thread);
    load(column, budget);
    maximizer_.maximize(polynomial_, budget);
    return maximizer_.winner();
}

void ExactRow::load(size_t column, Budget& budget) {
    const uint32_t first_mark = shard_->first_mark[column];
    polynomial_.columns = shard_->first_mark[column + 1] - first_mark;
    for (size_t part = 0; part < 2; ++part) {
        polynomial_.constant[part] = constants_[part][column];
        polynomial_.linear[part] = linear_[part] + first_mark;
    }
    polynomial_.terms.clear();
    polynomial_.links.clear();
    if (!entangled(column)) return;

    for (uint32_t next = first_roots_[column]; next != NONE; next = roots_[next].next) {
        const Root& root = roots_[next];
        const size_t before = polynomial_.terms.size();
        const double constant = add_term(root.node, root.member, root.weight, NONE, 0);
        polynomial_.constant[spec_->product ? query_->example.nodes[root.node].slot : 0] +=
            constant;
        budget.spend(8 * (polynomial_.terms.size() - before));
    }
}

// Adds the term of a Δ and those of its factors. A Δ that the links above it settle, for or
// against, needs no term: its value is returned instead.
double ExactRow::add_term(uint32_t number, uint32_t member, double weight, uint32_t parent,
                          size_t depth) {
    std::vector<Term>& terms = polynomial_.terms;
    std::vector<Link>& links = polynomial_.links;
    require_within(depth, MAX_SEARCH_DEPTH, "levels of matching nodes with changing placeholders");
    require_within(std::max(terms.size(), links.size()), MAX_SEARCH_ITEMS, "terms");
    const Node& node = query_->example.nodes[number];
    const Span<uint32_t> ours = query_->example.guard(node);
    const uint32_t* theirs = shard_->guard(*sweep_->group(number), member);

    const auto first_link = static_cast<uint32_t>(links.size());
    for (size_t at = 0; at < ours.size(); ++at) {
        if (image_[ours[at]] == theirs[at]) continue;
        if (image_[ours[at]] != NONE || preimage_[theirs[at]] != NONE) {
            links.resize(first_link);
            return 0;
        }
        links.push_back({ours[at], theirs[at]});
    }
    const auto last_link = static_cast<uint32_t>(links.size());
    const auto term = static_cast<uint32_t>(terms.size());
    terms.emplace_back();
    weight *= sweep_->delta(number)[member];

    if (const uint32_t* factors = sweep_->first_factors(number);
        factors && factors[member] != NONE) {
        for (uint32_t at = first_link; at < last_link; ++at)
            image_[links[at].a] = links[at].b, preimage_[links[at].b] = links[at].a;
        for (uint32_t next = factors[member]; next != NONE; next = sweep_->factor(next).next)
            weight *= 1 + add_term(sweep_->factor(next).node, sweep_->factor(next).member, 1, term,
                                   depth + 1);
        for (uint32_t at = first_link; at < last_link; ++at)
            image_[links[at].a] = preimage_[links[at].b] = NONE;
    }
    if (first_link == last_link && terms.size() == term + 1) {
        terms.pop_back();
        return weight;
    }
    terms[term] = {weight,    first_link,
                   last_link, static_cast<uint32_t>(terms.size()),
                   parent,    spec_->product ? node.slot : 0u};
    return 0;
}

}  // namespace relsvm
