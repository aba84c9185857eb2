// Δ between each distinct subtree of a query and every distinct subtree of a shard that shares
// its key.
#pragma once

#include <vector>

#include "shard.hpp"

namespace relsvm {

struct Query {
    Example example;
    const uint32_t* column_keys;  // its forest's keys, in the columns' forest
    const double* scales;         // by slot
};

// A factor (1 + Δ of a pair of children) that cannot be multiplied out, because that Δ has
// placeholders of its own.
struct Factor {
    uint32_t node, member, next;
};

class Sweep {
public:
    void run(const Query& query, const Shard& shard, ThreadState& thread);

    // Null where nothing in the shard matches the node.
    const Group* group(size_t node) const { return places_[node].group; }

    // By member. With placeholders: Δ = this × the guard × the factors.
    const double* delta(size_t node) const { return delta_.data() + places_[node].offset; }

    // By member, the first of a list that ends in NONE; null if no member has any.
    const uint32_t* first_factors(size_t node) const {
        return places_[node].factors == NONE ? nullptr
                                             : first_factors_.data() + places_[node].factors;
    }
    const Factor& factor(uint32_t number) const { return factors_[number]; }

    // For kernels without placeholders: the kernel values of the shard's columns.
    void scatter(double* row);
    // Their sum under the weights that Shard::fold gave.
    double dot(const std::vector<double>& weights) const;

private:
    struct Place {
        const Group* group;
        uint32_t offset, factors;
    };

    double* writable_delta(size_t node) { return delta_.data() + places_[node].offset; }
    size_t locate();
    void subset_trees(size_t node);
    void defer_factors(size_t node, uint32_t child, Span<Edge> edges);
    void whole_subtrees(size_t node);
    void partial_trees(size_t node, ThreadState& thread);

    const Query* query_ = nullptr;
    const Shard* shard_ = nullptr;
    const Spec* spec_ = nullptr;
    std::vector<Place> places_;
    std::vector<double> delta_, spare_;
    std::vector<uint32_t> first_factors_;
    std::vector<Factor> factors_;
};

}  // namespace relsvm
