#include "sweep.hpp"

#include <algorithm>

#include "limits.hpp"

namespace relsvm {

void Sweep::run(const Query& query, const Shard& shard, ThreadState& thread) {
    query_ = &query;
    shard_ = &shard;
    spec_ = &query.example.forest->spec;
    first_factors_.clear();
    factors_.clear();
    at_least(delta_, locate());
    for (size_t node = 0; node < query.example.nodes.size(); ++node) {
        if (!group(node)) continue;
        if (spec_->kind == Kind::ptk) partial_trees(node, thread);
        else if (spec_->kind == Kind::st) whole_subtrees(node);
        else subset_trees(node);
        thread.count_deltas(group(node)->size);
    }
    thread.tick(query.example.nodes.size());
}

size_t Sweep::locate() {
    const Span<Node> nodes = query_->example.nodes;
    at_least(places_, nodes.size());
    uint32_t total = 0;
    for (size_t node = 0; node < nodes.size(); ++node) {
        const uint32_t key = query_->column_keys[nodes[node].key];
        const Group* found = key == NONE ? nullptr : shard_->group_of(key);
        places_[node] = {found, total, NONE};
        if (found) total += found->size;
    }
    return total;
}

// Δ = λ Π (1 + Δ of the children). A child that does not match gives 1, so it is never visited.
void Sweep::subset_trees(size_t node) {
    const Example& example = query_->example;
    const Group& parents = *group(node);
    double* out = writable_delta(node);
    std::fill_n(out, parents.size, spec_->decay);
    const double stop_here = spec_->stop_weight();

    const Span<uint32_t> children = example.children(example.nodes[node]);
    for (size_t position = 0; position < children.size(); ++position) {
        const uint32_t child = children[position];
        if (child == WORD || !group(child)) continue;
        const Span<Edge> edges = shard_->edges(parents, position, group(child));
        if (!example.nodes[child].guard_implied() || first_factors(child)) {
            defer_factors(node, child, edges);
            continue;
        }
        const double* below = delta(child);
        for (const Edge& edge : edges) out[edge.parent] *= stop_here + below[edge.child];
    }
}

void Sweep::defer_factors(size_t node, uint32_t child, Span<Edge> edges) {
    const bool implied = query_->example.nodes[child].guard_implied();
    double* out = writable_delta(node);
    const double* below = delta(child);
    for (const Edge& edge : edges) {
        if (implied && first_factors(child)[edge.child] == NONE) {
            out[edge.parent] *= 1 + below[edge.child];
            continue;
        }
        if (places_[node].factors == NONE) {
            places_[node].factors = static_cast<uint32_t>(first_factors_.size());
            first_factors_.resize(first_factors_.size() + group(node)->size, NONE);
        }
        uint32_t& first = first_factors_[places_[node].factors + edge.parent];
        factors_.push_back({child, edge.child, first});
        first = static_cast<uint32_t>(factors_.size() - 1);
    }
    require_within(factors_.size(), 4 * MAX_SEARCH_ITEMS,
                   "Δ values that depend on several placeholders");
}

// Δ = λ Π Δ of the children, leaving out positions where either child is a word.
void Sweep::whole_subtrees(size_t node) {
    const Example& example = query_->example;
    const Group& parents = *group(node);
    double* out = writable_delta(node);
    std::fill_n(out, parents.size, spec_->decay);

    const Span<uint32_t> children = example.children(example.nodes[node]);
    for (size_t position = 0; position < children.size(); ++position) {
        const uint32_t child = children[position];
        if (child == WORD) continue;
        double* factor = at_least(spare_, parents.size);
        std::fill_n(factor, parents.size, 0.0);
        for (const Edge& edge : shard_->edges(parents, position, nullptr)) factor[edge.parent] = 1;
        if (group(child))
            for (const Edge& edge : shard_->edges(parents, position, group(child)))
                factor[edge.parent] = delta(child)[edge.child];
        for (uint32_t member = 0; member < parents.size; ++member) out[member] *= factor[member];
    }
}

void Sweep::scatter(double* row) {
    std::fill_n(row, shard_->size(), 0.0);
    const Span<Node> nodes = query_->example.nodes;
    for (size_t first = 0; first < nodes.size(); ++first) {
        if (!group(first) || nodes[first].twin_rank > 0) continue;
        // Twins have the same occurrences to reach, so they go together.
        double* sum = writable_delta(first);
        const uint32_t members = group(first)->size;
        const double scale = query_->scales[nodes[first].slot];
        const double weight = scale * nodes[first].count;
        for (uint32_t member = 0; member < members; ++member) sum[member] *= weight;
        for (uint32_t twin = nodes[first].next_twin; twin != NONE; twin = nodes[twin].next_twin) {
            const double* values = delta(twin);
            const double twin_weight = scale * nodes[twin].count;
            for (uint32_t member = 0; member < members; ++member)
                sum[member] += twin_weight * values[member];
        }
        for (const Occurrence& found : shard_->occurrences(*group(first)))
            row[found.target] += found.weight * sum[found.member];
    }
}

double Sweep::dot(const std::vector<double>& weights) const {
    double total = 0;
    const Span<Node> nodes = query_->example.nodes;
    for (size_t node = 0; node < nodes.size(); ++node) {
        if (!group(node)) continue;
        const double *values = delta(node), *weight = weights.data() + group(node)->first_member;
        const size_t members = group(node)->size;
        // Separate sums, since a compiler may not reorder one.
        constexpr size_t LANES = 8;
        double lanes[LANES] = {}, sum = 0;
        size_t member = 0;
        for (; member + LANES <= members; member += LANES)
            for (size_t lane = 0; lane < LANES; ++lane)
                lanes[lane] += values[member + lane] * weight[member + lane];
        for (; member < members; ++member) sum += values[member] * weight[member];
        if (members >= LANES)
            for (double lane : lanes) sum += lane;
        total += sum * (nodes[node].count * query_->scales[nodes[node].slot]);
    }
    return total;
}

}  // namespace relsvm
