#include "exact.hpp"

#include <algorithm>

namespace relsvm {

void ExactRow::start(const Query& query, const Shard& shard, const Sweep& sweep,
                     const VectorPath& path) {
    query_ = &query;
    shard_ = &shard;
    sweep_ = &sweep;
    path_ = &path;
    spec_ = &query.example.forest->spec;
    polynomial_.parts = spec_->product ? 2 : 1;
    polynomial_.rows = query.example.placeholders;
}

double ExactRow::mean_of(uint32_t node, uint32_t member, ThreadState& thread) {
    const uint32_t marks = shard_->bands[0].placeholders, more = std::max(polynomial_.rows, marks);
    expansion_.start(*query_, *shard_, *sweep_);
    if (expansion_.add(node, member, 1)) {
        double linear = 0;
        const double constant = expansion_.finish([&](Link, double weight) { linear += weight; });
        thread.tick(64);
        return constant + linear / more + expansion_.mean_of_products(more);
    }
    coefficients_.assign(marks, 0);
    polynomial_.linear[0] = coefficients_.data();
    polynomial_.stride = 0;
    polynomial_.columns = marks;
    polynomial_.terms.clear();
    polynomial_.links.clear();
    image_.assign(polynomial_.rows, NONE);
    preimage_.assign(marks, NONE);
    polynomial_.constant[0] = add_term(node, member, 1, NONE, 0);
    Budget budget(thread);
    budget.spend(8 * polynomial_.terms.size() + polynomial_.rows * marks);
    return averager_.mean(polynomial_, budget);
}

void ExactRow::collect(const Query& query, const Shard& shard, size_t first, Sweep& sweep,
                       const VectorPath& path) {
    start(query, shard, sweep, path);
    first_ = first;
    stride_ = shard.column_of_mark.size();

    pooled_ = spec_->folds();
    grid_rows_ = pooled_ ? std::min(polynomial_.rows, 1u) : polynomial_.rows;
    const size_t part_size = whole_lanes(shard.size()) + grid_rows_ * stride_ + LANES;
    double* sums = at_least(sums_, polynomial_.parts * part_size);
    std::fill_n(sums, polynomial_.parts * part_size, 0.0);
    for (size_t slot = 0; slot < 2; ++slot) {
        constants_[slot] = sums + (spec_->product ? slot * part_size : 0);
        linear_[slot] = constants_[slot] + whole_lanes(shard.size());
    }
    first_roots_.assign(shard.size(), NONE);
    roots_.clear();
    positive_rows_.clear();
    for (uint32_t number : sweep.matched()) {
        const Node& node = query.example.nodes[number];
        if (node.guard_size == 0) sweep.scatter_twins(number, constants_[node.slot]);
        else if (node.guard_size == 1 && pooled_) sweep.scatter_twins(number, linear_[node.slot]);
        else if (node.guard_size == 1)
            sweep.scatter_node(number, linear_[node.slot] + query.example.guard(node)[0] * stride_);
        if (node.guard_size > 1 || sweep.first_factors(number)) collect_roots(number);
    }
}

void ExactRow::collect_roots(uint32_t number) {
    const Node& node = query_->example.nodes[number];
    const Span<Occurrence> occurrences = shard_->occurrences(*sweep_->group(number));
    const double scale = node.count * query_->scales[node.slot];
    if (node.guard_size > 1) {
        for (const Occurrence& found : occurrences)
            add_root(number, found.member, scale * found.weight, found.target);
    } else {
        const uint32_t* factors = sweep_->first_factors(number);
        uint32_t *nested = at_least(nested_, occurrences.size()), count = 0;
        for (uint32_t at = 0; at < occurrences.size(); ++at) {
            nested[count] = at;
            count += factors[occurrences[at].member] != NONE;
        }
        for (uint32_t at : span(nested_, 0, count)) {
            const Occurrence& found = occurrences[at];
            add_root(number, found.member, scale * found.weight,
                     node.guard_size == 1 ? shard_->column_of_mark[found.target] : found.target);
        }
    }
    require_within(roots_.size(), 4 * MAX_SEARCH_ITEMS,
                   "Δ values that depend on several placeholders");
}

void ExactRow::add_root(uint32_t number, uint32_t member, double weight, uint32_t column) {
    if (column < first_) return;
    // Without a guard, w (1 + Δ of one child) is a constant and that child's Δ, which is
    // often just linear.
    while (query_->example.nodes[number].guard_size <= 1) {
        const Node& node = query_->example.nodes[number];
        const Delta delta = sweep_->delta(number, member);
        if (node.guard_size == 1) {
            if (delta.first_factor != NONE) break;
            const Link link{query_->example.guard(node)[0],
                            *shard_->guard(*sweep_->group(number), member)};
            linear(node.slot, column, link) += weight * delta.weight;
            return;
        }
        const Factor& factor = sweep_->factor(delta.first_factor);
        if (factor.next != NONE) break;
        constants_[node.slot][column] += weight *= delta.weight;
        number = factor.node;
        member = factor.member;
    }
    roots_.push_back({number, member, first_roots_[column], weight});
    first_roots_[column] = static_cast<uint32_t>(roots_.size() - 1);
}

double& ExactRow::linear(size_t slot, size_t column, Link link) const {
    return linear_[slot][(pooled_ ? 0 : link.a) * stride_ + shard_->mark(column, link.b)];
}

Grid ExactRow::grid(size_t slot, const Band& band, size_t lane) const {
    return {linear_[slot] + band.first_mark + lane, grid_rows_, band.placeholders, stride_,
            band.size};
}

Grid ExactRow::grid(size_t slot, size_t column) const {
    return grid(slot, shard_->band_of(column), shard_->lane_of(column));
}

double ExactRow::from_mean(double mean, size_t marks) const {
    return spec_->aggregate == Aggregate::mean ? mean
                                               : mean * correspondences(polynomial_.rows, marks);
}

Span<uint32_t> ExactRow::by_bands(double* out) {
    const size_t first = first_;
    // Room to mark the columns that no band served, and then to list them in the same place.
    uint32_t* left_over = at_least(left_over_, shard_->size());
    std::copy(first_roots_.begin(), first_roots_.end(), left_over);
    double* by_lane = at_least(by_lane_, whole_lanes(shard_->size()) + shard_->size());
    double* values = first == 0 ? out : by_lane + whole_lanes(shard_->size());
    for (const Band& band : shard_->bands) {
        const Span<uint32_t> columns = shard_->columns(band);
        const size_t fewer = std::min(polynomial_.rows, band.placeholders),
                     more = std::max(polynomial_.rows, band.placeholders);
        if (fewer == 0) {
            for (uint32_t column : columns)
                values[column] =
                    constants_[0][column] * (spec_->product ? constants_[1][column] : 1);
        } else if (spec_->product ||
                   (spec_->aggregate == Aggregate::max && fewer > MAX_LANE_ASSIGNMENT)) {
            for (uint32_t column : columns) left_over[column] = 0;
        } else if (spec_->aggregate == Aggregate::max) {
            path_->assignments(grid(0, band, 0), band.size, by_lane);
            for (size_t lane = 0; lane < band.size; ++lane)
                values[columns[lane]] = constants_[0][columns[lane]] + by_lane[lane];
        } else {
            path_->totals(grid(0, band, 0), band.size, by_lane);
            const double chance = 1 / static_cast<double>(more),
                         factor = from_mean(1, band.placeholders);
            for (size_t lane = 0; lane < band.size; ++lane)
                values[columns[lane]] =
                    (constants_[0][columns[lane]] + by_lane[lane] * chance) * factor;
        }
    }
    if (first > 0) std::copy(values + first, values + shard_->size(), out + first);

    size_t count = 0;
    for (size_t column = first; column < shard_->size(); ++column) {
        const bool left = left_over[column] != NONE;
        left_over[count] = static_cast<uint32_t>(column);
        count += left;
    }
    return span(left_over_, 0, count);
}

Bracket ExactRow::value(size_t column, ThreadState& thread) {
    const bool expanded = !spec_->product && expand(column);
    if (expanded) {
        const Grid linear_terms = grid(0, column);
        thread.tick(linear_terms.rows * linear_terms.columns + 64);
        constants_[0][column] +=
            expansion_.finish([&](Link link, double weight) { linear(0, column, link) += weight; });
        if (spec_->aggregate != Aggregate::max) return Bracket::exactly(mean_of_expansion(column));
        if (const auto value = maximum_of_expansion(column, thread))
            return Bracket::exactly(constants_[0][column] + *value);
    }
    Budget budget(thread);
    load_linear(column);
    if (expanded) load_expansion();
    else load_terms(column, budget);
    if (spec_->aggregate == Aggregate::max) return maximize(budget);
    return Bracket::exactly(from_mean(averager_.mean(polynomial_, budget), polynomial_.columns));
}

std::vector<Link> ExactRow::winner(size_t column, Bracket& value, ThreadState& thread) {
    Budget budget(thread);
    load_linear(column);
    load_terms(column, budget);
    value = maximize(budget);
    return maximizer_.winner();
}

Bracket ExactRow::maximize(Budget& budget) {
    return spec_->best_on_limit ? maximizer_.bracket(polynomial_, budget)
                                : Bracket::exactly(maximizer_.maximize(polynomial_, budget));
}

bool ExactRow::expand(size_t column) {
    expansion_.start(*query_, *shard_, *sweep_);
    for (uint32_t next = first_roots_[column]; next != NONE; next = roots_[next].next)
        if (!expansion_.add(roots_[next].node, roots_[next].member, roots_[next].weight))
            return false;
    return true;
}

std::optional<double> ExactRow::maximum_of_expansion(size_t column, ThreadState& thread) {
    const Grid linear_terms = grid(0, column);
    if (std::max(linear_terms.rows, linear_terms.columns) > 64) return {};
    if (const auto value = FlatMaximizer::by_subsets(linear_terms, expansion_, *path_))
        return value;
    // Coefficients that expansions add later are missed here, but their links are in the table.
    if (positive_rows_.empty()) {
        positive_rows_.resize(stride_ + LANES);
        for (size_t a = 0; a < linear_terms.rows; ++a)
            path_->flag_positive(positive_rows_.data(), linear_[0] + a * stride_, bit(a), stride_);
    }
    return flat_maximizer_.by_search(linear_terms, &positive_rows_[shard_->mark(column, 0)],
                                     expansion_, thread);
}

double ExactRow::mean_of_expansion(size_t column) {
    const Grid linear_terms = grid(0, column);
    const size_t more = std::max<size_t>(polynomial_.rows, linear_terms.columns);
    double total[LANES];
    path_->totals(linear_terms, 1, total);
    const double mean = constants_[0][column] + total[0] / static_cast<double>(more);
    return from_mean(mean + expansion_.mean_of_products(more), linear_terms.columns);
}

void ExactRow::load_linear(size_t column) {
    polynomial_.stride = polynomial_.columns = shard_->band_of(column).placeholders;
    double* next =
        at_least(coefficients_, polynomial_.parts * polynomial_.rows * polynomial_.stride);
    for (size_t part = 0; part < polynomial_.parts; ++part) {
        polynomial_.constant[part] = constants_[part][column];
        polynomial_.linear[part] = next;
        const Grid linear_terms = grid(part, column);
        for (size_t a = 0; a < polynomial_.rows; ++a)
            for (size_t b = 0; b < linear_terms.columns; ++b)
                *next++ = a < linear_terms.rows ? linear_terms.at(a, b) : 0;
    }
    polynomial_.terms.clear();
    polynomial_.links.clear();
}

void ExactRow::load_expansion() {
    std::vector<Link>& links = polynomial_.links;
    for (const Product& product : expansion_.products()) {
        const auto first_link = static_cast<uint32_t>(links.size());
        for (uint32_t link : Members{product.links}) links.push_back(expansion_.links[link]);
        polynomial_.terms.push_back({product.weight, first_link,
                                     static_cast<uint32_t>(links.size()),
                                     static_cast<uint32_t>(polynomial_.terms.size() + 1), NONE, 0});
    }
}

void ExactRow::load_terms(size_t column, Budget& budget) {
    if (!entangled(column)) return;
    image_.assign(polynomial_.rows, NONE);
    preimage_.assign(polynomial_.columns, NONE);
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
    const Delta delta = sweep_->delta(number, member);
    weight *= delta.weight;

    if (delta.first_factor != NONE) {
        for (uint32_t at = first_link; at < last_link; ++at)
            image_[links[at].a] = links[at].b, preimage_[links[at].b] = links[at].a;
        for (uint32_t next = delta.first_factor; next != NONE; next = sweep_->factor(next).next)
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
