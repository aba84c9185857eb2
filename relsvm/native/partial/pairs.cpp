#include "pairs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "blame.hpp"

namespace relsvm::partial {

constexpr size_t LINKS_PAST_LIMIT = 2;

PairForest::PairForest(const Spec& spec, const std::vector<std::string_view>& trees,
                       ThreadState& thread)
    : forest(spec, trees, thread) {
    for (size_t number = 0; number < forest.size(); ++number) outline(forest[number]);

    PairRow row;
    std::vector<uint32_t> identity;
    for (size_t number = 0; number < forest.size(); ++number) {
        identity.resize(forest[number].placeholders);
        std::iota(identity.begin(), identity.end(), 0);
        row.set_row(*this, number, nullptr, *this);
        self_kernels.push_back(
            naming_examples(number, -1, [&] { return row.under(number, identity, thread); }));
        scales.push_back({1, 1});
        for (size_t slot = 0; slot < 2; ++slot)
            if (const double own = self_kernels.back()[slot]; spec.normalize && own > 0)
                scales.back()[slot] = 1 / std::sqrt(own);
    }
}

void PairForest::outline(const Example& example) {
    const size_t nodes = subtree_starts_.size(), extents = extents_.size();
    first_nodes_.push_back(nodes);
    first_extents_.push_back(extents);
    extents_.resize(extents + 2 * size_t{example.placeholders}, {NONE, 0});
    for (uint32_t number = 0; number < example.nodes.size(); ++number) {
        const Node& node = example.nodes[number];
        uint32_t start = number;
        for (uint32_t child : example.children(node))
            start = std::min(start, subtree_starts_[nodes + child]);
        subtree_starts_.push_back(start);
        for (uint32_t placeholder : example.guard(node)) {
            Extent& extent = extents_[extents + 2 * placeholder + node.slot];
            extent = {std::min(extent.first, number), number};
        }
    }
}

void PairRow::set_row(const PairForest& rows, size_t row, const uint32_t* keys,
                      const PairForest& columns) {
    rows_ = &rows;
    row_ = row;
    columns_ = &columns;
    monomials_.set_second(rows[row], keys, columns.forest.keys.size());
}

Bracket PairRow::value(size_t column, ThreadState& thread, std::vector<Link>* winner) {
    const Spec& spec = rows_->forest.spec;
    if (spec.aggregate == Aggregate::max) return maximum(column, thread, winner);
    Budget budget(thread);
    double total;
    if (const auto flat = flat_value(column, thread)) {
        total = *flat;
    } else if (spec.product) {
        load(column, budget, thread);
        total = averager_.mean(polynomial_, budget);
    } else {
        total = mean_of_sum(column, budget, thread);
    }
    if (spec.aggregate == Aggregate::sum)
        total *= correspondences(rows_->forest[row_].placeholders,
                                 columns_->forest[column].placeholders);
    return Bracket::exactly(total);
}

std::optional<double> PairRow::flat_value(size_t column, ThreadState& thread) {
    if (rows_->forest.spec.product) return {};
    const Example first = columns_->forest[column];
    const Matcher& matcher = monomials_.match(first);
    const double scales[] = {scale(column, 0), scale(column, 1)};
    const auto value = flat_.value(matcher, first, rows_->forest[row_], scales, thread);
    if (value) thread.count_deltas(matcher.size());
    return value;
}

Bracket PairRow::maximum(size_t column, ThreadState& thread, std::vector<Link>* winner) {
    // Against a copy no correspondence beats the identity, by the Cauchy–Schwarz inequality.
    if (compare(rows_->forest[row_], columns_->forest[column]) == 0) {
        for (uint32_t a = 0; winner && a < rows_->forest[row_].placeholders; ++a)
            winner->push_back({a, a});
        return Bracket::exactly(combined(column, rows_->self_kernels[row_]));
    }
    if (const auto flat = winner ? std::nullopt : flat_value(column, thread))
        return Bracket::exactly(*flat);
    const bool best_on_limit = rows_->forest.spec.best_on_limit;
    Bracket found{};
    try {
        Budget budget(thread);
        load(column, budget, thread);
        found = best_on_limit ? maximizer_.bracket(polynomial_, budget)
                              : Bracket::exactly(maximizer_.maximize(polynomial_, budget));
    } catch (const LimitError&) {
        if (!best_on_limit) throw;
        found = maximum_past_limit(column, thread);
    }
    if (winner) *winner = maximizer_.winner();
    return found;
}

// Too many monomials to list: takes the correspondence that is best for those of few links. The
// bound is Cauchy and Schwarz's.
Bracket PairRow::maximum_past_limit(size_t column, ThreadState& thread) {
    Budget budget(thread);
    load(column, budget, thread, LINKS_PAST_LIMIT);
    maximizer_.bracket(polynomial_, budget);
    std::vector<uint32_t> image(polynomial_.rows, NONE);
    for (Link link : maximizer_.winner()) image[link.a] = link.b;
    std::array<double, 2> bounds{};
    for (size_t slot = 0; slot < 2; ++slot)
        bounds[slot] = std::sqrt(rows_->self_kernels[row_][slot]) *
                       std::sqrt(columns_->self_kernels[column][slot]);
    return {combined(column, under(column, image, thread)), combined(column, bounds)};
}

std::array<double, 2> PairRow::under(size_t column, const std::vector<uint32_t>& image,
                                     ThreadState& thread) {
    Budget budget(thread);
    monomials_.expand((*columns_)[column], {image.data()}, budget, thread);
    std::array<double, 2> totals{};
    for (size_t slot = 0; slot < 2; ++slot)
        for (const Monomial& monomial : monomials_.of_tree(slot)) totals[slot] += monomial.weight;
    return totals;
}

// With P placeholders on the larger side, k links hold in (P - k)! / P! of the correspondences.
double PairRow::mean_of_sum(size_t column, Budget& budget, ThreadState& thread) {
    const uint32_t ours = rows_->forest[row_].placeholders,
                   theirs = columns_->forest[column].placeholders;
    chances_.assign(1, 1);
    for (uint32_t degree = 0; degree < std::min(ours, theirs); ++degree)
        chances_.push_back(chances_.back() / (std::max(ours, theirs) - degree));

    monomials_.expand((*columns_)[column], {nullptr, true}, budget, thread);
    double total = 0;
    for (size_t slot = 0; slot < 2; ++slot) {
        double own = 0;
        for (const Monomial& monomial : monomials_.of_tree(slot))
            own += monomial.weight * chances_[monomial.size + monomial.retired];
        total += scale(column, slot) * own;
    }
    return total;
}

void PairRow::load(size_t column, Budget& budget, ThreadState& thread, size_t most_links) {
    monomials_.expand((*columns_)[column], {nullptr, false, most_links}, budget, thread);
    const bool product = rows_->forest.spec.product;
    polynomial_.parts = product ? 2 : 1;
    polynomial_.rows = columns_->forest[column].placeholders;
    polynomial_.stride = polynomial_.columns = rows_->forest[row_].placeholders;
    polynomial_.constant[0] = polynomial_.constant[1] = 0;
    polynomial_.terms.clear();
    polynomial_.links.clear();
    const size_t cells = polynomial_.rows * polynomial_.stride;
    linear_.assign(polynomial_.parts * cells, 0);
    higher_.clear();

    for (uint32_t slot = 0; slot < 2; ++slot) {
        const uint32_t part = product ? slot : 0;
        double* linear = linear_.data() + part * cells;
        polynomial_.linear[slot] = linear;
        for (Monomial monomial : monomials_.of_tree(slot)) {
            monomial.weight *= scale(column, slot);
            const Span<Link> links = monomials_.links(monomial);
            if (links.size() == 0) polynomial_.constant[part] += monomial.weight;
            else if (links.size() > 1) higher_.push_back(monomial);
            else linear[links[0].a * polynomial_.stride + links[0].b] += monomial.weight;
        }
        if (product || slot == 1) add_terms(part, budget);
    }
}

void PairRow::add_terms(uint32_t part, Budget& budget) {
    monomials_.merge(higher_, 0, budget);
    std::vector<Link>& all = polynomial_.links;
    for (const Monomial& monomial : higher_) {
        const Span<Link> links = monomials_.links(monomial);
        const auto first = static_cast<uint32_t>(all.size());
        all.insert(all.end(), links.begin(), links.end());
        polynomial_.terms.push_back({monomial.weight, first, static_cast<uint32_t>(all.size()),
                                     static_cast<uint32_t>(polynomial_.terms.size() + 1), NONE,
                                     part});
    }
    higher_.clear();
}

}  // namespace relsvm::partial
