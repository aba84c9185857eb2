// The smoothed partial tree kernel (Croce, Moschitti and Basili 2011), for one tree against an
// index of columns:
//
//   Δ = σ × leaf                                          if either node is a leaf
//   Δ = σ × (bare + mu × the sum over chains of children)  otherwise
//
// A chain is worth the product of its children's Δ, times λ for each child that it skips.
#pragma once

#include <vector>

#include "index.hpp"

namespace relsvm::partial {

struct Weights {
    double decay, mu, leaf, bare;
    size_t max_subsequence;
};

// By symbol of the rows: its group among the columns' symbols, and where its row of σ starts in
// `similarities`. A negative start means that σ is 1 throughout the group.
struct RowSymbols {
    const int64_t *groups, *starts;
    Span<double> similarities;
};

class SmoothedSweep {
public:
    // Adds the kernel of the tree with each of the index's columns to `row`.
    void run(const Weights& weights, const Subtrees& forest, size_t tree, const RowSymbols& symbols,
             const Index& index, double* row, ThreadState& thread);

private:
    struct Place {
        uint32_t group;  // NONE where nothing matches the node
        size_t offset;   // of its members' Δ
    };

    template <bool by_length>
    const double* weigh_lists(const Weights& weights, const Index& index, uint32_t group,
                              Span<uint32_t> children, ThreadState& thread);

    std::vector<Place> places_;
    std::vector<double> deltas_, sums_;
};

}  // namespace relsvm::partial
