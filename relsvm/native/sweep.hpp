// A sweep: Δ between each distinct subtree of a query and every distinct subtree of a shard that
// shares its key. Each of those is one Δ iteration.
//
// Invariants:
// - The query's nodes are visited children first, so a node's children are complete when it starts.
// - Δ = weight × guard × factors. The weight is a plain number, and has absorbed each child whose
//   links the node's own guard already demands. Only the other children become factors.
// - Nothing outlives the next run(), and no run uses an earlier one's values. So a row's values and
//   counts do not depend on which rows its thread did before.
#pragma once

#include <vector>

#include "shard.hpp"
#include "simd.hpp"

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
    uint32_t owner;       // the member whose Δ it is a factor of
    double owner_weight;  // the rest of that Δ
};

// Δ = weight × the guard × the factors.
struct Delta {
    double weight;
    uint32_t first_factor;
};

class Sweep {
public:
    void run(const Query& query, const Shard& shard, const VectorPath& path, ThreadState& thread);

    // The nodes that something in the shard matches, children before parents.
    Span<uint32_t> matched() const { return span(matched_, 0, matched_count_); }
    // Null for any other node.
    const Group* group(size_t node) const { return places_[node].group; }

    Delta delta(size_t node, uint32_t member) const {
        const uint32_t first = first_factors(node) ? first_factors(node)[member] : NONE;
        return {first == NONE ? delta(node)[member] : factors_[first].owner_weight, first};
    }

    // By member, the first of a list that ends in NONE; null if no member has any.
    const uint32_t* first_factors(size_t node) const {
        return places_[node].factors == NONE ? nullptr
                                             : first_factors_.data() + places_[node].factors;
    }
    const Factor& factor(uint32_t number) const { return factors_[number]; }

    // Adds each Δ that has no factors to the sums of its occurrences' targets.
    void scatter_node(size_t node, double* sums) const;
    // The same for the first of some twins and all the others at once; nothing for the others.
    void scatter_twins(size_t node, double* sums);

    // For kernels without placeholders: the kernel values of the shard's columns.
    void scatter(double* row);
    // The sum of a node's Δ that have no factors, under the weights that Shard::fold gave.
    double dot(size_t node, const std::vector<double>& weights) const;

private:
    struct Place {
        const Group* group;
        uint32_t offset, factors;
    };

    // By member, the weight of its Δ; but 0 if that has factors, so that a scatter passes it by.
    const double* delta(size_t node) const { return delta_.data() + places_[node].offset; }
    double* writable_delta(size_t node) { return delta_.data() + places_[node].offset; }
    size_t locate();
    void scatter(const Group& group, const double* values, double factor, double* sums) const;
    void subset_trees(size_t node);
    void defer_factors(size_t node, uint32_t child, Span<Edge> edges);
    void whole_subtrees(size_t node);
    void partial_trees(size_t node, ThreadState& thread);

    const Query* query_ = nullptr;
    const Shard* shard_ = nullptr;
    const Spec* spec_ = nullptr;
    const VectorPath* path_ = nullptr;
    std::vector<Place> places_;
    std::vector<uint32_t> matched_;
    size_t matched_count_ = 0;
    std::vector<double> delta_, spare_, row_;
    std::vector<uint32_t> first_factors_;
    std::vector<Factor> factors_;
};

}  // namespace relsvm
