#include "pairwise.hpp"

#include <algorithm>

#include "limits.hpp"

namespace relsvm {

size_t Matcher::match(const Example& first, const uint32_t* first_keys, const Example& second,
                      const uint32_t* second_keys, size_t keys) {
    size_ = first.nodes.size();
    second_ = second.nodes.begin();
    at_least(partners_, size_);
    // The extra cell takes the keys that the common set lacks.
    if (leader_of_key_.size() <= keys) leader_of_key_.resize(keys + 1, NONE);
    const auto leader_of = [&](const uint32_t* table, const Node& node) -> uint32_t& {
        return leader_of_key_[std::min<size_t>(table ? table[node.key] : node.key, keys)];
    };

    for (auto node = static_cast<uint32_t>(second.nodes.size()); node-- > 0;) leader_of(second_keys, second_[node]) = node;
    leader_of_key_[keys] = NONE;
    uint32_t total = 0;
    for (size_t node = 0; node < size_; ++node) {
        const uint32_t leader = leader_of(first_keys, first.nodes[node]);
        partners_[node] = {leader, leader == NONE ? NONE : second_[leader].key, total};
        if (leader != NONE) total += second_[leader].twins;
    }
    for (const Node& node : second.nodes) leader_of(second_keys, node) = NONE;
    return total;
}

std::array<double, 2> PlainKernel::evaluate(const Example& first, const Example& second, Worker& worker) {
    const Spec& spec = first.forest->spec;
    double* delta = at_least(delta_, matcher_.match(first, nullptr, second, nullptr, first.forest->keys.size()));
    std::array<double, 2> totals{};
    matcher_.for_each([&](uint32_t left, uint32_t right) {
        const Node &ours = first.nodes[left], &theirs = second.nodes[right];
        const Span<uint32_t> guard = first.guard(ours);
        if (spec.kind == Kind::ptk)
            *delta = partial_delta(spec, first.children(ours), second.children(theirs), worker);
        else if (guard.size() == 0 || std::equal(guard.begin(), guard.end(), second.guard(theirs).begin()))
            *delta = production_delta(spec, first.children(ours), second.children(theirs));
        else
            *delta = 0;
        totals[ours.slot] += *delta++ * ours.count * theirs.count;
        worker.count_deltas(1);
    });
    return totals;
}

double PlainKernel::production_delta(const Spec& spec, Span<uint32_t> first, Span<uint32_t> second) const {
    const double stop_here = spec.kind == Kind::st || spec.kind == Kind::st_v12 ? 0 : 1;
    double value = spec.decay;
    for (size_t position = 0; position < first.size(); ++position) {
        const uint32_t pair = matcher_.find(first[position], second[position]);
        if (pair != NONE) value *= stop_here + delta_[pair];
        else if (spec.kind == Kind::st && first[position] != WORD && second[position] != WORD) return 0;
    }
    return value;
}

// The recurrence of sweep_partial.cpp, for a group of one.
double PlainKernel::partial_delta(const Spec& spec, Span<uint32_t> first, Span<uint32_t> second, Worker& worker) {
    const size_t longest = std::min({spec.max_subsequence, first.size(), second.size()});
    double total = spec.decay * spec.decay;
    if (longest == 0) return spec.mu * total;

    const size_t layers = longest - 1;
    require_within(layers * second.size(), MAX_MATCHES, "partial sums over the children of one node");
    double* carried = at_least(chains_, layers * (second.size() + 1));
    std::fill_n(carried, layers * (second.size() + 1), 0.0);
    for (uint32_t ours : first) {
        std::fill_n(carried, layers, 0.0);
        double* reach = carried + layers;
        for (uint32_t theirs : second) {
            const uint32_t pair = matcher_.find(ours, theirs);
            const double delta = pair == NONE ? 0 : delta_[pair];
            double ended = delta;
            for (size_t layer = 0; layer < layers; ++layer, ++reach) {
                const double longer = delta * *reach;
                total += ended;
                *reach = spec.decay * *reach + carried[layer];
                carried[layer] = spec.decay * carried[layer] + ended;
                ended = longer;
            }
            total += ended;
        }
        worker.tick(longest * second.size());
    }
    return spec.mu * total;
}

}  // namespace relsvm
