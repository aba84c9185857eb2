#include "flat.hpp"

#include <algorithm>

#include "../mean.hpp"

namespace relsvm::partial {

void FlatPairs::List::add(uint32_t first, uint64_t links, double weight) {
    for (uint32_t at = first; at < size; ++at) {
        if (products_[at].links != links) continue;
        products_[at].weight += weight;
        return;
    }
    if (size == CAPACITY || size - first == LONGEST_SUM) overflowed = true;
    else products_[size++] = {links, weight};
}

std::optional<double> FlatPairs::value(const Matcher& matcher, const Example& first,
                                       const Example& second, const double* scales,
                                       ThreadState& thread) {
    if (std::max(first.placeholders, second.placeholders) > MOST_PLACEHOLDERS ||
        matcher.size() > MAX_SEARCH_ITEMS)
        return {};
    matcher_ = &matcher;
    first_ = &first;
    second_ = &second;
    spec_ = &first.forest->spec;
    expansion_.clear();
    of_deltas_.size = 0;
    of_deltas_.overflowed = of_endings_.overflowed = extensible_.overflowed = false;
    constant_ = 0;
    by_link_.fill(0);

    // At most so many are skipped within MOST_CHILD_PAIRS.
    while (powers_.size() <= MOST_CHILD_PAIRS)
        powers_.push_back(powers_.empty() ? 1 : powers_.back() * spec_->decay);

    const double mu = spec_->mu, bare = mu * spec_->decay * spec_->decay;
    const double leaves = bare * spec_->terminal_factor;
    Delta *const deltas = at_least(deltas_, matcher.size()), *next = deltas;
    for (uint32_t left : matcher.matched()) {
        const Node& ours = first.nodes[left];
        const double scale = scales[ours.slot];
        const uint32_t* children = first.children(ours).begin();
        const bool over_a_leaf = ours.arity == 1 && first.nodes[children[0]].arity == 0;
        double unlinked = 0;
        for (uint32_t right = matcher.first_partner(left); right != NONE; ++next) {
            const Node& theirs = second.nodes[right];
            right = theirs.next_twin;
            *next = {0, {leaves, 0, 0}};
            if (ours.arity == 0 || theirs.arity == 0) {
                unlinked += leaves;
                continue;
            }
            if (ours.marked) {
                next->guard =
                    expansion_.links.intern({first.guard(ours)[0], second.guard(theirs)[0]});
                if (next->guard == 0) return {};
            }
            if (over_a_leaf && theirs.arity == 1) {
                const bool same = matcher.find(children[0], second.children(theirs)[0]) != NONE;
                next->sum.constant = bare + only_if(same, mu * leaves);
            } else if (!add_chains(ours, theirs, scale, *next, thread)) {
                return {};
            }
            if (ours.marked) by_link_[lowest_bit(next->guard)] += scale * next->sum.constant;
            else unlinked += next->sum.constant;
        }
        constant_ += scale * unlinked;
    }
    return spec_->aggregate == Aggregate::max ? maximum(thread) : mean();
}

// Fills in the sum of `delta`, and adds its products to the totals.
bool FlatPairs::add_chains(const Node& ours, const Node& theirs, double scale, Delta& delta,
                           ThreadState& thread) {
    if (std::min(ours.arity, theirs.arity) > spec_->max_subsequence ||
        uint64_t{ours.arity} * theirs.arity > MOST_CHILD_PAIRS)
        return false;
    // Without a branch, since which children match is hard to predict.
    const uint32_t *left = first_->children(ours).begin(),
                   *right = second_->children(theirs).begin();
    Ending* last = endings_.data();
    for (uint32_t i = 0; i < ours.arity; ++i)
        for (uint32_t j = 0; j < theirs.arity; ++j) {
            last->ours = i;
            last->theirs = j;
            last->match = matcher_->find(left[i], right[j]);
            last += last->match != NONE;
        }

    const uint64_t forbidden = expansion_.links.rivals_of_any(delta.guard);
    double chains = 0;
    of_endings_.size = 0;
    for (Ending* ending = endings_.data(); ending < last; ++ending) {
        end_chains(*ending, delta.guard, forbidden);
        chains += ending->sum.constant;
    }
    delta.sum = {spec_->mu * (spec_->decay * spec_->decay + chains), 0, 0};
    if (last - endings_.data() > 16) thread.tick(MOST_CHILD_PAIRS * MOST_CHILD_PAIRS);
    if (of_endings_.size == 0) return true;

    delta.sum.first = of_deltas_.size;
    for (uint32_t at = 0; at < of_endings_.size; ++at)
        of_deltas_.add(delta.sum.first, of_endings_[at].links, spec_->mu * of_endings_[at].weight);
    delta.sum.last = of_deltas_.size;
    for (uint32_t at = delta.sum.first; at < delta.sum.last; ++at) {
        const Product product{delta.guard | of_deltas_[at].links, scale * of_deltas_[at].weight};
        if ((product.links & (product.links - 1)) == 0)
            by_link_[lowest_bit(product.links)] += product.weight;
        else if (!expansion_.add(product)) return false;
    }
    return !(of_deltas_.overflowed | of_endings_.overflowed | extensible_.overflowed);
}

// The child's Δ, alone and after each chain that ends before it on both sides.
void FlatPairs::end_chains(Ending& own, uint64_t guard, uint64_t forbidden) {
    const Delta& child = deltas_[own.match];
    Sum& sum = own.sum = {0, of_endings_.size, of_endings_.size};
    if (child.guard & forbidden) return;

    double before = 1;
    extensible_.size = 0;
    for (const Ending* ending = endings_.data(); ending->ours < own.ours; ++ending) {
        if (ending->theirs >= own.theirs) continue;
        const double skipped = powers_[own.ours - ending->ours + own.theirs - ending->theirs - 2];
        before += skipped * ending->sum.constant;
        for (uint32_t at = ending->sum.first; at < ending->sum.last; ++at)
            extensible_.add(0, of_endings_[at].links, skipped * of_endings_[at].weight);
    }
    if (((child.guard & ~guard) | (child.sum.last - child.sum.first) | extensible_.size) == 0) {
        sum.constant = before * child.sum.constant;
        return;
    }

    const auto extend = [&](uint64_t links, double weight) {
        if (links & forbidden) return;
        links &= ~guard;
        if (links == 0) sum.constant += before * weight;
        else of_endings_.add(sum.first, links, before * weight);
        const uint64_t excluded = extensible_.size ? expansion_.links.rivals_of_any(links) : 0;
        for (uint32_t at = 0; at < extensible_.size; ++at)
            if (const Product& chain = extensible_[at]; !(chain.links & excluded))
                of_endings_.add(sum.first, chain.links | links, chain.weight * weight);
    };
    extend(child.guard, child.sum.constant);
    for (uint32_t at = child.sum.first; at < child.sum.last && !of_endings_.overflowed; ++at)
        extend(child.guard | of_deltas_[at].links, of_deltas_[at].weight);
    sum.last = of_endings_.size;
}

std::optional<double> FlatPairs::maximum(ThreadState& thread) {
    const LinkTable& links = expansion_.links;
    if (links.size() == 0) return constant_;
    const size_t rows = first_->placeholders, columns = second_->placeholders;
    grid_.assign(rows * columns, 0);
    uint64_t positive_rows[MOST_PLACEHOLDERS];
    std::fill_n(positive_rows, columns, 0);
    for (uint32_t link = 0; link < links.size(); ++link)
        grid_[links[link].a * columns + links[link].b] = by_link_[link];
    // The table has every link already, so the search need be told of none.
    const Grid linear{grid_.data(), rows, columns, columns, 1};
    std::optional<double> best = FlatMaximizer::by_subsets(linear, expansion_, vector_paths()[0]);
    if (!best) best = maximizer_.by_search(linear, positive_rows, expansion_, thread);
    return best ? std::optional(constant_ + *best) : best;
}

double FlatPairs::mean() const {
    const size_t more = std::max(first_->placeholders, second_->placeholders);
    double linear = 0;
    for (uint32_t link = 0; link < expansion_.links.size(); ++link) linear += by_link_[link];
    return constant_ + linear / correspondences(1, more) + expansion_.mean_of_products(more);
}

}  // namespace relsvm::partial
