#include "expansion.hpp"

#include "mean.hpp"

namespace relsvm {

void Expansion::start(const Query& query, const Shard& shard, const Sweep& sweep) {
    query_ = &query;
    shard_ = &shard;
    sweep_ = &sweep;
    clear();
}

double Expansion::mean_of_products(size_t more) const {
    double mean = 0;
    for (const Product& product : products())
        mean += product.weight / correspondences(count_bits(product.links), more);
    return mean;
}

bool Expansion::add(uint32_t node, uint32_t member, double weight) {
    if (size_ == MAX_PRODUCTS) return false;
    // The first product overwrites this seed.
    products_[size_] = {0, weight};
    return multiply(size_, size_ + 1, node, member);
}

// Appends the products from `first` to `last`, times Δ(node, member). Each call appends at least
// one, so MAX_PRODUCTS bounds the recursion too.
bool Expansion::multiply(uint32_t first, uint32_t last, uint32_t node, uint32_t member) {
    const Span<uint32_t> ours = query_->example.guard(query_->example.nodes[node]);
    const uint32_t* theirs = shard_->guard(*sweep_->group(node), member);
    uint64_t guard = 0;
    for (size_t at = 0; at < ours.size(); ++at) {
        const uint64_t link = links.intern({ours[at], theirs[at]});
        if (link == 0) return false;
        guard |= link;
    }
    if (size_ + (last - first) > MAX_PRODUCTS) return false;

    const Delta delta = sweep_->delta(node, member);
    const uint32_t own = size_;
    for (uint32_t at = first; at < last; ++at)
        products_[size_++] = {products_[at].links | guard, products_[at].weight * delta.weight};
    for (uint32_t next = delta.first_factor; next != NONE; next = sweep_->factor(next).next)
        if (!multiply(own, size_, sweep_->factor(next).node, sweep_->factor(next).member))
            return false;
    return true;
}

// Puts it among the first `kept` products, and returns their new number.
uint32_t Expansion::keep(Product product, uint32_t kept) {
    uint32_t place = kept;
    for (uint32_t at = 0; at < kept; ++at)
        place = products_[at].links == product.links ? at : place;
    if (place < kept) {
        products_[place].weight += product.weight;
        return kept;
    }
    products_[kept] = product;
    return kept + ((links.rivals_of_any(product.links) & product.links) == 0);
}

}  // namespace relsvm
