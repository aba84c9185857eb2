#include "pairwise.hpp"

#include <algorithm>

#include "limits.hpp"

namespace relsvm {

void Matcher::set_second(const Example& second, const uint32_t* second_keys, size_t keys) {
    for (uint32_t key : keys_set_) by_key_[key] = {};
    keys_set_.clear();
    // The extra cell stays empty, for the keys that the common set lacks.
    if (by_key_.size() <= keys) by_key_.resize(keys + 1);
    keys_ = keys;
    second_ = second.nodes.begin();
    for (auto number = static_cast<uint32_t>(second.nodes.size()); number-- > 0;) {
        const Node& node = second_[number];
        const uint32_t key = second_keys ? second_keys[node.key] : node.key;
        if (key == NONE) continue;
        by_key_[key] = {number, node.key, node.twins};
        keys_set_.push_back(key);
    }
}

size_t Matcher::match(const Example& first, const uint32_t* first_keys) {
    Partners* partners = at_least(partners_, first.nodes.size());
    uint32_t* matched = at_least(matched_, first.nodes.size());
    uint32_t total = 0, count = 0;
    for (uint32_t node = 0; node < first.nodes.size(); ++node) {
        const uint32_t key = first.nodes[node].key;
        partners[node] = by_key_[std::min<size_t>(first_keys ? first_keys[key] : key, keys_)];
        partners[node].offset = total;
        total += partners[node].count;
        matched[count] = node;
        count += partners[node].count > 0;
    }
    matched_count_ = count;
    return size_ = total;
}

std::array<double, 2> PlainKernel::evaluate(const Example& first, const Example& second,
                                            ThreadState& thread) {
    const Spec& spec = first.forest->spec;
    matcher_.set_second(second, nullptr, first.forest->keys.size());
    double* delta = at_least(delta_, matcher_.match(first, nullptr));
    std::array<double, 2> totals{};
    matcher_.for_each([&](uint32_t left, uint32_t right) {
        const Node &ours = first.nodes[left], &theirs = second.nodes[right];
        const Span<uint32_t> guard = first.guard(ours);
        if (spec.kind == Kind::ptk)
            *delta = partial_delta(spec, first.children(ours), second.children(theirs), thread);
        else if (guard.size() == 0 ||
                 std::equal(guard.begin(), guard.end(), second.guard(theirs).begin()))
            *delta = production_delta(spec, first.children(ours), second.children(theirs));
        else *delta = 0;
        totals[ours.slot] += *delta++ * ours.count * theirs.count;
        thread.count_deltas(1);
    });
    return totals;
}

double PlainKernel::production_delta(const Spec& spec, Span<uint32_t> first,
                                     Span<uint32_t> second) const {
    const double stop_here = spec.stop_weight();
    double value = spec.decay;
    for (size_t position = 0; position < first.size(); ++position) {
        const uint32_t pair = matcher_.find(first[position], second[position]);
        if (pair != NONE) value *= stop_here + delta_[pair];
        else if (spec.kind == Kind::st && first[position] != WORD && second[position] != WORD)
            return 0;
    }
    return value;
}

// The recurrence of sweep_partial.cpp, for a group of one.
double PlainKernel::partial_delta(const Spec& spec, Span<uint32_t> first, Span<uint32_t> second,
                                  ThreadState& thread) {
    const size_t longest = std::min({spec.max_subsequence, first.size(), second.size()});
    double total = spec.decay * spec.decay;
    if (longest == 0) return spec.mu * total * spec.terminal_factor;

    // Without a cap, chains of all lengths share one layer.
    const bool uncapped = spec.max_subsequence == UNCAPPED;
    const size_t layers = uncapped ? 1 : longest - 1;
    require_within(layers * second.size(), MAX_MATCHES,
                   "partial sums over the children of one node");
    double* carried = at_least(chains_, layers * (second.size() + 1));
    std::fill_n(carried, layers * (second.size() + 1), 0.0);
    for (uint32_t ours : first) {
        std::fill_n(carried, layers, 0.0);
        double* reach = carried + layers;
        for (uint32_t theirs : second) {
            const uint32_t pair = matcher_.find(ours, theirs);
            const double delta = pair == NONE ? 0 : delta_[pair];
            double ended = uncapped ? delta * (1 + *reach) : delta;
            for (size_t layer = 0; layer < layers; ++layer, ++reach) {
                const double longer = uncapped ? 0 : delta * *reach;
                total += ended;
                *reach = spec.decay * *reach + carried[layer];
                carried[layer] = spec.decay * carried[layer] + ended;
                ended = longer;
            }
            total += ended;
        }
        thread.tick((layers + 1) * second.size());
    }
    return spec.mu * total;
}

}  // namespace relsvm
