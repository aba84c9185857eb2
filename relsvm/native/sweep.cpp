#include "sweep.hpp"

#include <algorithm>

#include "limits.hpp"

namespace relsvm {

void Sweep::run(const Query& query, const Shard& shard, const VectorPath& path,
                ThreadState& thread) {
    path_ = &path;
    query_ = &query;
    shard_ = &shard;
    spec_ = &query.example.forest->spec;
    first_factors_.clear();
    factors_.clear();
    at_least(delta_, locate());
    for (uint32_t node : matched()) {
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
    uint32_t *matched = at_least(matched_, nodes.size()), count = 0;
    uint32_t candidates = 0;
    for (uint32_t node = 0; node < nodes.size(); ++node) {
        places_[node] = {nullptr, 0, NONE};
        matched[candidates] = node;
        candidates += shard_->may_hold(query_->column_keys[nodes[node].key]);
    }
    size_t total = 0;
    for (uint32_t node : span(matched_, 0, candidates)) {
        const Group* found = shard_->group_of(query_->column_keys[nodes[node].key]);
        places_[node] = {found, static_cast<uint32_t>(total), NONE};
        if (!found) continue;
        total += whole_lanes(found->size);
        matched[count++] = node;
    }
    matched_count_ = count;
    return total;
}

// Δ = λ Π (1 + Δ of the children). A child that does not match gives 1, so it is never visited.
void Sweep::subset_trees(size_t node) {
    const Example& example = query_->example;
    const Group& parents = *group(node);
    double* out = writable_delta(node);
    path_->fill(out, spec_->decay, parents.size);
    const double stop_here = spec_->stop_weight();
    const size_t first_factor = factors_.size();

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
    for (size_t at = first_factor; at < factors_.size(); ++at)
        factors_[at].owner_weight = out[factors_[at].owner];
    for (size_t at = first_factor; at < factors_.size(); ++at) out[factors_[at].owner] = 0;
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
        factors_.push_back({child, edge.child, first, edge.parent, 0});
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

// The two ways round alike, since a column that lacks the member adds an exact 0.
void Sweep::scatter(const Group& group, const double* values, double factor, double* sums) const {
    if (const double* weights = shard_->dense_weights(group)) {
        path_->add_scaled(sums, weights, factor * values[0], shard_->size());
        return;
    }
#if defined(__GNUC__)
#pragma GCC unroll 4
#endif
    for (const Occurrence& found : shard_->occurrences(group))
        sums[found.target] += found.weight * (factor * values[found.member]);
}

void Sweep::scatter_node(size_t number, double* sums) const {
    const Node& node = query_->example.nodes[number];
    scatter(*group(number), delta(number), node.count * query_->scales[node.slot], sums);
}

void Sweep::scatter_twins(size_t first, double* sums) {
    const Span<Node> nodes = query_->example.nodes;
    if (nodes[first].twins == 1) return scatter_node(first, sums);
    if (nodes[first].twin_rank > 0) return;
    const uint32_t members = group(first)->size;
    double* total = at_least(spare_, whole_lanes(members));
    path_->scale(total, delta(first), nodes[first].count, members);
    for (uint32_t twin = nodes[first].next_twin; twin != NONE; twin = nodes[twin].next_twin)
        path_->add_scaled(total, delta(twin), nodes[twin].count, members);
    scatter(*group(first), total, query_->scales[nodes[first].slot], sums);
}

void Sweep::scatter(double* row) {
    // Not in `row` itself, whose neighbours belong to other threads.
    double* sums = at_least(row_, whole_lanes(shard_->size()));
    path_->fill(sums, 0, shard_->size());
    for (uint32_t node : matched()) scatter_twins(node, sums);
    std::copy_n(sums, shard_->size(), row);
}

double Sweep::dot(size_t node, const std::vector<double>& weights) const {
    const double *values = delta(node), *weight = weights.data() + group(node)->first_member;
    const size_t members = group(node)->size, whole = members / PARTS * PARTS;
    double sum = 0;
    if (whole) {
        double parts[PARTS];
        path_->products(parts, values, weight, whole);
        for (size_t half = PARTS / 2; half > 0; half /= 2)
            for (size_t part = 0; part < half; ++part) parts[part] += parts[part + half];
        sum = parts[0];
    }
    for (size_t member = whole; member < members; ++member) sum += values[member] * weight[member];
    return sum;
}

}  // namespace relsvm
