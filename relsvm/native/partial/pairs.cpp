#include "pairs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "blame.hpp"

namespace relsvm::partial {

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
    expansion_.set_second(rows[row], keys, columns.forest.keys.size());
}

// Against a copy no correspondence beats the identity, by the Cauchy–Schwarz inequality.
bool PairRow::is_copy(size_t column) const {
    return compare(rows_->forest[row_], columns_->forest[column]) == 0;
}

double PairRow::value(size_t column, ThreadState& thread) {
    const Spec& spec = rows_->forest.spec;
    Budget budget(thread);
    if (spec.aggregate == Aggregate::max) {
        const std::array<double, 2>& own = rows_->self_kernels[row_];
        if (is_copy(column))
            return spec.combine(scale(column, 0) * own[0], scale(column, 1) * own[1]);
        load(column, budget, thread);
        return maximizer_.maximize(polynomial_, budget);
    }
    if (spec.product) load(column, budget, thread);
    const double mean =
        spec.product ? averager_.mean(polynomial_, budget) : mean_of_sum(column, budget, thread);
    if (spec.aggregate == Aggregate::mean) return mean;
    return mean *
           correspondences(rows_->forest[row_].placeholders, columns_->forest[column].placeholders);
}

std::vector<Link> PairRow::winner(size_t column, ThreadState& thread) {
    if (is_copy(column)) {
        std::vector<Link> identity;
        for (uint32_t a = 0; a < rows_->forest[row_].placeholders; ++a) identity.push_back({a, a});
        return identity;
    }
    Budget budget(thread);
    load(column, budget, thread);
    maximizer_.maximize(polynomial_, budget);
    return maximizer_.winner();
}

std::array<double, 2> PairRow::under(size_t column, const std::vector<uint32_t>& image,
                                     ThreadState& thread) {
    Budget budget(thread);
    expansion_.expand((*columns_)[column], {image.data()}, budget, thread);
    std::array<double, 2> totals{};
    for (size_t slot = 0; slot < 2; ++slot)
        for (const Monomial& monomial : expansion_.monomials(slot)) totals[slot] += monomial.weight;
    return totals;
}

// With P placeholders on the larger side, k links hold in (P - k)! / P! of the correspondences.
double PairRow::mean_of_sum(size_t column, Budget& budget, ThreadState& thread) {
    const uint32_t ours = rows_->forest[row_].placeholders,
                   theirs = columns_->forest[column].placeholders;
    chances_.assign(1, 1);
    for (uint32_t degree = 0; degree < std::min(ours, theirs); ++degree)
        chances_.push_back(chances_.back() / (std::max(ours, theirs) - degree));

    expansion_.expand((*columns_)[column], {nullptr, true}, budget, thread);
    double total = 0;
    for (size_t slot = 0; slot < 2; ++slot) {
        double own = 0;
        for (const Monomial& monomial : expansion_.monomials(slot))
            own += monomial.weight * chances_[monomial.size + monomial.retired];
        total += scale(column, slot) * own;
    }
    return total;
}

void PairRow::load(size_t column, Budget& budget, ThreadState& thread) {
    expansion_.expand((*columns_)[column], {}, budget, thread);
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
        for (Monomial monomial : expansion_.monomials(slot)) {
            monomial.weight *= scale(column, slot);
            const Span<Link> links = expansion_.links(monomial);
            if (links.size() == 0) polynomial_.constant[part] += monomial.weight;
            else if (links.size() > 1) higher_.push_back(monomial);
            else linear[links[0].a * polynomial_.stride + links[0].b] += monomial.weight;
        }
        if (product || slot == 1) add_terms(part, budget);
    }
}

void PairRow::add_terms(uint32_t part, Budget& budget) {
    expansion_.merge(higher_, 0, budget);
    std::vector<Link>& all = polynomial_.links;
    for (const Monomial& monomial : higher_) {
        const Span<Link> links = expansion_.links(monomial);
        const auto first = static_cast<uint32_t>(all.size());
        all.insert(all.end(), links.begin(), links.end());
        polynomial_.terms.push_back({monomial.weight, first, static_cast<uint32_t>(all.size()),
                                     static_cast<uint32_t>(polynomial_.terms.size() + 1), NONE,
                                     part});
    }
    higher_.clear();
}

}  // namespace relsvm::partial
