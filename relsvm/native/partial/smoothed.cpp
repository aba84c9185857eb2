#include "smoothed.hpp"

#include <algorithm>

#include "../limits.hpp"

namespace relsvm::partial {

// Δ / σ for each whole list of the group. It depends on a member's children only, not on its word.
//
// The query's children are taken from the last to the first, and chains grow at the front. `reach`
// holds, for each tail, the worth of the chains that start in it and after the current child, with
// what they skip paid for. `by_length` keeps a layer of these for each length that may still grow.
template <bool by_length>
const double* SmoothedSweep::weigh_lists(const Weights& weights, const Index& index,
                                         uint32_t number, Span<uint32_t> children,
                                         ThreadState& thread) {
    const Group& group = index.groups[number];
    const size_t wholes = group.tail_of_whole.size(), tails = group.tail_of_tail.size();
    const size_t layers = by_length ? weights.max_subsequence - 1 : 1, cells = layers * tails;
    require_within(2 * cells, MAX_MATCHES, "partial sums over the children of one node");
    double* __restrict of_whole = at_least(sums_, wholes + tails + 2 * cells);
    std::fill_n(of_whole, wholes + tails + 2 * cells, 0.0);
    double *of_tail = of_whole + wholes, *started = of_tail + tails, *reach = started + cells;
    const uint32_t* tail_of_tail = group.tail_of_tail.data();
    const double decay = weights.decay;

    const auto onwards = [&](uint32_t tail) {
        double sum = 1;
        for (size_t layer = 0; layer < layers; ++layer) sum += reach[tail * layers + layer];
        return sum;
    };
    bool has_chains = false;
    for (size_t at = children.size(); at-- > 0;) {
        const Place child = places_[children[at]];
        const Edges* edges = child.group == NONE ? nullptr : index.edges(number, child.group);
        if (edges) {
            const double* below = deltas_.data() + child.offset;
            for (const Edge& edge : edges->wholes)
                of_whole[edge.list] += below[edge.child] * onwards(edge.tail);
            for (const Edge& edge : edges->tails) {
                const double delta = below[edge.child], all = delta * onwards(edge.tail);
                of_tail[edge.list] += all;
                if (!by_length) started[edge.list] = all;
                for (size_t layer = 0; by_length && layer < layers; ++layer)
                    started[edge.list * layers + layer] =
                        layer ? delta * reach[edge.tail * layers + layer - 1] : delta;
            }
            thread.tick(edges->wholes.size());
        }
        if (at == 0) break;
        if (edges && !edges->tails.empty()) {
            has_chains = true;
            for (size_t tail = 1; tail < tails; ++tail)
                for (size_t layer = 0; layer < layers; ++layer)
                    started[tail * layers + layer] +=
                        decay * started[tail_of_tail[tail] * layers + layer];
        }
        for (size_t cell = 0; has_chains && cell < cells; ++cell) {
            reach[cell] = decay * reach[cell] + started[cell];
            started[cell] = 0;
        }
        thread.tick(cells + 1);
    }

    for (size_t tail = 1; tail < tails; ++tail) of_tail[tail] += of_tail[tail_of_tail[tail]];
    const double bare = weights.bare, mu = weights.mu;
    for (size_t whole = 1; whole < wholes; ++whole)
        of_whole[whole] = bare + mu * (of_whole[whole] + of_tail[group.tail_of_whole[whole]]);
    of_whole[0] = weights.leaf;
    return of_whole;
}

void SmoothedSweep::run(const Weights& weights, const Subtrees& forest, size_t tree,
                        const RowSymbols& symbols, const Index& index, double* row,
                        ThreadState& thread) {
    const Span<TreeNode> nodes = forest.nodes(tree);
    Place* places = at_least(places_, nodes.size());
    size_t matches = 0;
    for (size_t at = 0; at < nodes.size(); ++at) {
        places[at] = {index.find(symbols.groups[forest.subtrees[nodes[at].subtree].symbol]),
                      matches};
        if (places[at].group != NONE) matches += index.groups[places[at].group].members.size();
    }
    require_within(matches, MAX_MATCHES, "pairs of nodes that match each other");
    at_least(deltas_, matches);

    for (size_t at = 0; at < nodes.size(); ++at) {
        if (places[at].group == NONE) continue;
        const TreeNode& node = nodes[at];
        const Group& group = index.groups[places[at].group];
        const Member* members = group.members.data();
        const size_t size = group.members.size();
        double* delta = deltas_.data() + places[at].offset;

        if (node.arity == 0) {
            std::fill_n(delta, size, weights.leaf);
        } else {
            const Span<uint32_t> children = forest.children(node);
            const double* of_whole =
                node.arity > weights.max_subsequence
                    ? weigh_lists<true>(weights, index, places[at].group, children, thread)
                    : weigh_lists<false>(weights, index, places[at].group, children, thread);
            for (size_t member = 0; member < size; ++member)
                delta[member] = of_whole[members[member].whole];
        }
        if (const int64_t start = symbols.starts[forest.subtrees[node.subtree].symbol];
            start >= 0) {
            if (static_cast<size_t>(start) + group.last_place >= symbols.similarities.size())
                throw std::invalid_argument("a similarity is out of range");
            const double* similarity = symbols.similarities.begin() + start;
            for (size_t member = 0; member < size; ++member)
                delta[member] *= similarity[members[member].place];
        }
        if (const double count = node.count; count > 0)
            for (const Occurrence& found : group.occurrences)
                row[found.column] += count * found.count * delta[found.member];
        thread.count_deltas(size);
    }
}

}  // namespace relsvm::partial
