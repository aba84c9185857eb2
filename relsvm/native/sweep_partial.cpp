// The partial tree kernel (Moschitti 2006) for one query node against a whole group.
//
// Δ = μ (λ² + the sum over chains of matching children), where a chain is worth the product of its
// children's Δ, times λ for each child that it skips on either side. The query's children are
// taken in turn. `reach` holds, for each child of each member, the worth of all earlier chains that
// this child could extend.
#include <algorithm>

#include "limits.hpp"
#include "sweep.hpp"

namespace relsvm {
namespace {

// Carries the chains that just ended at each cell to the later children of the same member, and
// lets all older chains skip one more child of the query. Leaves `ended` as zeros.
void advance(Span<Position> positions, double decay, double* __restrict ended,
             double* __restrict reach, double* __restrict carried) {
    std::copy_n(ended, positions[0].members, carried);
    std::fill_n(ended, positions[0].members, 0.0);
    for (size_t position = 1; position < positions.size(); ++position) {
        const size_t first = positions[position].first_cell, members = positions[position].members;
        for (size_t member = 0; member < members; ++member) {
            reach[first + member] = decay * reach[first + member] + carried[member];
            carried[member] = decay * carried[member] + ended[first + member];
            ended[first + member] = 0;
        }
    }
}

}  // namespace

void Sweep::partial_trees(size_t node, ThreadState& thread) {
    const Group& parents = *group(node);
    const Span<uint32_t> children = query_->example.children(query_->example.nodes[node]);
    const Span<Position> positions = shard_->positions(parents);
    const double decay = spec_->decay, mu = spec_->mu;
    double* out = writable_delta(node);
    const size_t inner = children.size() && positions.size() ? positions[0].members : 0;
    std::fill_n(out, inner, mu * decay * decay);
    std::fill(out + inner, out + parents.size, mu * decay * decay * spec_->terminal_factor);
    if (inner == 0) return;

    // Chains need telling apart by length only where one could be too long.
    const bool by_length = children.size() > spec_->max_subsequence;
    const size_t layers = by_length ? spec_->max_subsequence - 1 : 1;
    const size_t cells =
        positions[positions.size() - 1].first_cell + positions[positions.size() - 1].members;
    double *ended = nullptr, *reach = nullptr;

    for (size_t at = 0; at < children.size(); ++at) {
        const uint32_t child = children[at];
        const Span<Edge> edges =
            group(child) ? shard_->edges(parents, 0, group(child)) : Span<Edge>{};
        const bool extensible = at + 1 < children.size() && positions.size() > 1 && layers > 0;
        const double* below = delta(child);

        if (!ended && extensible && edges.size() > 0) {
            require_within(2 * layers * cells, MAX_MATCHES,
                           "partial sums over the children of one node");
            ended = at_least(spare_, 2 * layers * cells + parents.size);
            reach = ended + layers * cells;
            std::fill_n(ended, 2 * layers * cells, 0.0);
        }
        if (!ended) {
            for (const Edge& edge : edges) out[edge.parent] += mu * below[edge.child];
            continue;
        }

        const uint32_t* cell = edges.size() ? shard_->cells(edges) : nullptr;
        if (by_length) {
            for (const Edge& edge : edges) {
                double total = ended[*cell] = below[edge.child];
                for (size_t layer = 0; layer < layers; ++layer) {
                    const double longer = below[edge.child] * reach[layer * cells + *cell];
                    if (layer + 1 < layers) ended[(layer + 1) * cells + *cell] = longer;
                    total += longer;
                }
                out[edge.parent] += mu * total;
                ++cell;
            }
        } else {
            for (const Edge& edge : edges) {
                ended[*cell] = below[edge.child] * (1 + reach[*cell]);
                out[edge.parent] += mu * ended[*cell++];
            }
        }
        for (size_t layer = 0; extensible && layer < layers; ++layer)
            advance(positions, decay, ended + layer * cells, reach + layer * cells,
                    reach + layers * cells);
        thread.tick(layers * cells);
    }
}

}  // namespace relsvm
