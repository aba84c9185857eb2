#include "monomials.hpp"

#include <algorithm>
#include <tuple>

namespace relsvm::partial {
namespace {

// What a monomial costs against the work limit, in steps of a few nanoseconds.
constexpr uint64_t MONOMIAL_STEPS = 4;

bool holds_all_of(const Outline& outline, uint32_t node, uint32_t placeholder) {
    const Extent extent = outline.extents[2 * placeholder + outline.example.nodes[node].slot];
    return outline.subtree_starts[node] <= extent.first && extent.last <= node;
}

}  // namespace

void Monomials::set_second(const Outline& second, const uint32_t* keys, size_t key_count) {
    second_ = second;
    matcher_.set_second(second.example, keys, key_count);
}

void Monomials::expand(const Outline& first, const Reduction& reduction, Budget& budget,
                       ThreadState& thread) {
    first_ = first;
    reduction_ = reduction;
    budget_ = &budget;
    deltas_.clear();
    links_.clear();
    delta_starts_.assign(1, 0);
    second_tree_ = 0;
    thread.count_deltas(matcher_.match(first.example, nullptr));
    matcher_.for_each([&](uint32_t left, uint32_t right) {
        add_delta(left, right);
        delta_starts_.push_back(static_cast<uint32_t>(deltas_.size()));
        if (first.example.nodes[left].slot == 0) second_tree_ = deltas_.size();
    });
}

void Monomials::add_delta(uint32_t left, uint32_t right) {
    const Spec& spec = first_.example.forest->spec;
    const Node &ours = first_.example.nodes[left], &theirs = second_.example.nodes[right];
    const double bare = spec.mu * spec.decay * spec.decay;
    Monomial root{spec.mu, 0, 0, 0, 0, 0};
    require_within(deltas_.size(), MAX_SEARCH_ITEMS, "terms");
    if (ours.arity == 0 || theirs.arity == 0) {
        deltas_.push_back(root);
        deltas_.back().weight = bare * spec.terminal_factor;
        return;
    }
    if (ours.marked) {
        const Link link{first_.example.guard(ours)[0], second_.example.guard(theirs)[0]};
        if (reduction_.image && reduction_.image[link.a] != link.b) return;
        if (!reduction_.image) {
            links_.push_back(link);
            root = with_links_from(links_.size() - 1, root);
        }
    }
    add_chains(root, first_.example.children(ours), second_.example.children(theirs));
    root.weight = bare;
    chains_.push_back(root);
    for (Monomial& monomial : chains_) {
        monomial.chain_length = 0;
        if (reduction_.retire) retire(monomial, left, right);
    }
    merge(chains_, 0, *budget_);
    deltas_.insert(deltas_.end(), chains_.begin(), chains_.end());
}

// Fills `chains_` with `root` times each chain of matching children.
void Monomials::add_chains(const Monomial& root, Span<uint32_t> ours, Span<uint32_t> theirs) {
    const Spec& spec = first_.example.forest->spec;
    const bool by_length = std::min(ours.size(), theirs.size()) > spec.max_subsequence;
    while (powers_.size() < ours.size() + theirs.size())
        powers_.push_back(powers_.empty() ? 1 : powers_.back() * spec.decay);
    chains_.clear();
    endings_.clear();
    for (uint32_t i = 0; i < ours.size(); ++i) {
        const size_t earlier = endings_.size();
        budget_->spend(theirs.size());
        for (uint32_t j = 0; j < theirs.size(); ++j) {
            const uint32_t match = matcher_.find(ours[i], theirs[j]);
            if (match == NONE || delta_starts_[match] == delta_starts_[match + 1]) continue;

            extensible_.assign(1, root);
            for (const Ending& ending : span(endings_, 0, earlier)) {
                if (ending.theirs >= j) continue;
                for (Monomial chain : span(chains_, ending.first, ending.last)) {
                    chain.weight *= powers_[i - ending.ours + j - ending.theirs - 2];
                    if (chain.chain_length < spec.max_subsequence) extensible_.push_back(chain);
                }
            }
            budget_->spend(earlier);
            merge(extensible_, 0, *budget_);

            const size_t first = chains_.size();
            const Span<Monomial> delta =
                span(deltas_, delta_starts_[match], delta_starts_[match + 1]);
            for (const Monomial& chain : extensible_) {
                for (const Monomial& child : delta) add_product(chain, child, by_length);
                budget_->spend(MONOMIAL_STEPS * delta.size());
                require_within(std::max(chains_.size(), links_.size() / 8), MAX_SEARCH_ITEMS,
                               "terms");
            }
            merge(chains_, first, *budget_);
            endings_.push_back(
                {i, j, static_cast<uint32_t>(first), static_cast<uint32_t>(chains_.size())});
        }
    }
}

void Monomials::add_product(const Monomial& chain, const Monomial& child, bool by_length) {
    Monomial product = chain.size < child.size ? child : chain;
    if (chain.size > 0 && child.size > 0) {
        size_t shared = 0;
        for (const Link& ours : links(chain)) {
            for (const Link& theirs : links(child)) {
                if (ours.conflicts(theirs)) return;
                shared += ours == theirs;
            }
        }
        const size_t size = chain.size + child.size - shared, first = links_.size();
        if (size > reduction_.most_links) return;
        if (size > product.size) {
            links_.resize(first + size);
            const Span<Link> ours = links(chain), theirs = links(child);
            std::set_union(ours.begin(), ours.end(), theirs.begin(), theirs.end(),
                           links_.data() + first, [](Link x, Link y) { return x.a < y.a; });
            product = with_links_from(first, product);
        }
    }
    product.weight = chain.weight * child.weight;
    product.retired = static_cast<uint16_t>(chain.retired + child.retired);
    product.chain_length = chain.chain_length + by_length;
    chains_.push_back(product);
}

void Monomials::retire(Monomial& monomial, uint32_t left, uint32_t right) {
    const size_t first = links_.size();
    for (uint32_t at = monomial.first_link; at < monomial.first_link + monomial.size; ++at) {
        const Link link = links_[at];
        if (holds_all_of(first_, left, link.a) && holds_all_of(second_, right, link.b))
            ++monomial.retired;
        else links_.push_back(link);
    }
    if (links_.size() - first < monomial.size) monomial = with_links_from(first, monomial);
    else links_.resize(first);
}

Monomial Monomials::with_links_from(size_t first_link, Monomial monomial) const {
    monomial.first_link = static_cast<uint32_t>(first_link);
    monomial.size = static_cast<uint16_t>(links_.size() - first_link);
    monomial.hash = 0;
    for (const Link& link : links(monomial))
        monomial.hash = mix(monomial.hash ^ (uint64_t{link.a + 1} << 32 | link.b));
    return monomial;
}

// Two sets of links with one hash may stay unmerged, which changes no value.
void Monomials::merge(std::vector<Monomial>& monomials, size_t first, Budget& budget) const {
    if (monomials.size() < first + 2) return;
    budget.spend(MONOMIAL_STEPS * (monomials.size() - first));
    const auto key = [](const Monomial& monomial) {
        return std::tie(monomial.hash, monomial.retired, monomial.chain_length);
    };
    std::sort(monomials.begin() + static_cast<ptrdiff_t>(first), monomials.end(),
              [&](const Monomial& x, const Monomial& y) { return key(x) < key(y); });
    size_t last = first;
    for (const Monomial& next : span(monomials, first + 1, monomials.size())) {
        const Span<Link> kept = links(monomials[last]), found = links(next);
        if (key(monomials[last]) == key(next) &&
            std::equal(kept.begin(), kept.end(), found.begin(), found.end()))
            monomials[last].weight += next.weight;
        else monomials[++last] = next;
    }
    monomials.resize(last + 1);
}

}  // namespace relsvm::partial
