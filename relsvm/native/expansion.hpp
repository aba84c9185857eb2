// A polynomial's terms multiplied out, with like products merged. Most pairs of examples leave one
// or two such products, which is far less to search than the nested terms that they came from.
#pragma once

#include <array>

#include "bits.hpp"
#include "polynomial.hpp"
#include "sweep.hpp"

namespace relsvm {

// Links are numbered as they turn up, so that a set of them is one word.
class LinkTable {
public:
    static constexpr uint32_t CAPACITY = 64;

    void clear() {
        for (uint32_t link = 0; link < size_; ++link)
            in_row_[links_[link].a] = in_column_[links_[link].b] = 0;
        size_ = 0;
    }

    uint32_t size() const { return size_; }
    Link operator[](size_t link) const { return links_[link]; }

    // The set of just this link, or the empty set if the table has no room for it.
    uint64_t intern(Link link) {
        const uint64_t known = in_row_[link.a] & in_column_[link.b];
        if (size_ == CAPACITY) return known;
        // Without a branch, since whether it is known is hard to predict.
        const uint64_t added = uint64_t{known == 0} << size_;
        links_[size_] = link;
        in_row_[link.a] |= added;
        in_column_[link.b] |= added;
        size_ += known == 0;
        return known | added;
    }

    uint64_t in_row_of(size_t link) const { return in_row_[links_[link].a]; }
    uint64_t in_column_of(size_t link) const { return in_column_[links_[link].b]; }
    // The links that share one placeholder with it, so that no correspondence holds both.
    uint64_t rivals(size_t link) const { return in_row_of(link) ^ in_column_of(link); }
    uint64_t rivals_of_any(uint64_t links) const {
        uint64_t found = 0;
        for (uint32_t link : Members{links}) found |= rivals(link);
        return found;
    }

private:
    uint32_t size_ = 0;
    std::array<Link, CAPACITY> links_;
    std::array<uint64_t, MAX_PLACEHOLDERS> in_row_{}, in_column_{};
};

// Worth its weight if the correspondence holds all its links.
struct Product {
    uint64_t links;
    double weight;
};

class Expansion {
public:
    void start(const Query& query, const Shard& shard, const Sweep& sweep);

    void clear() {
        links.clear();
        size_ = 0;
    }
    // For one that is finished: merges in a product of several links. False if there is no room.
    bool add(Product product) {
        if (size_ == MAX_PRODUCTS) return false;
        size_ = keep(product, size_);
        return true;
    }

    // Adds weight × Δ(node, member). False if that is too much to write out.
    bool add(uint32_t node, uint32_t member, double weight);

    // Leaves the products of several links that some correspondence can hold, each once. Calls
    // add_linear(link, weight) for each product of one link, and returns the sum of those of none.
    template <class AddLinear>
    double finish(AddLinear add_linear) {
        double constant = 0;
        uint32_t kept = 0;
        for (const Product product : products()) {
            if (product.links == 0) constant += product.weight;
            else if ((product.links & (product.links - 1)) == 0)
                add_linear(links[lowest_bit(product.links)], product.weight);
            else kept = keep(product, kept);
        }
        size_ = kept;
        return constant;
    }

    Span<Product> products() const { return {products_.data(), products_.data() + size_}; }

    // Over all correspondences, with `more` placeholders on the larger side.
    double mean_of_products(size_t more) const;

    LinkTable links;

private:
    static constexpr uint32_t MAX_PRODUCTS = 512;

    bool multiply(uint32_t first, uint32_t last, uint32_t node, uint32_t member);
    uint32_t keep(Product product, uint32_t kept);

    const Query* query_ = nullptr;
    const Shard* shard_ = nullptr;
    const Sweep* sweep_ = nullptr;
    uint32_t size_ = 0;
    std::array<Product, MAX_PRODUCTS> products_;
};

}  // namespace relsvm
