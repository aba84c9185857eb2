#include "matches.hpp"

#include <algorithm>
#include <bitset>

namespace relsvm {

void Reach::compute(const Example& example) {
    words_ = example.placeholders / 64 + 1;
    bits_.assign(example.nodes.size() * words_, 0);
    uint64_t* own = bits_.data();
    for (const Node& node : example.nodes) {
        for (uint32_t placeholder : example.guard(node)) own[placeholder / 64] |= uint64_t{1} << placeholder % 64;
        if (!node.one_term)
            for (uint32_t child : example.children(node))
                for (size_t word = 0; child != WORD && word < words_; ++word) own[word] |= bits_[child * words_ + word];
        own += words_;
    }
}

size_t Reach::count(uint32_t node) const {
    size_t total = 0;
    for (size_t word = 0; word < words_; ++word) total += std::bitset<64>(bits_[node * words_ + word]).count();
    return total;
}

void Matches::list(const Side& small_side, const Side& large_side, size_t keys, Worker& worker) {
    small = small_side.example;
    large = large_side.example;
    spec = &small.forest->spec;
    decay_ = spec->decay;
    for (size_t slot = 0; slot < 2; ++slot) scales_[slot] = small_side.scales[slot] * large_side.scales[slot];

    const size_t count = matcher_.match(small, small_side.keys, large, large_side.keys, keys);
    require_within(count, 4 * MAX_SEARCH_ITEMS, "matching node pairs");
    worker.tick(8 * count + small.nodes.size() + large.nodes.size());
    all.clear();
    links_.clear();
    children_.clear();
    first_of_second_tree_ = 0;
    matcher_.for_each([&](uint32_t left, uint32_t right) {
        const Node &ours = small.nodes[left], &theirs = large.nodes[right];
        const auto first_link = static_cast<uint32_t>(links_.size()), first_child = static_cast<uint32_t>(children_.size());
        for (size_t at = 0; at < ours.guard_size; ++at) links_.push_back({small.guard(ours)[at], large.guard(theirs)[at]});
        for (size_t at = 0; at < ours.arity; ++at) {
            const uint32_t child = matcher_.find(small.children(ours)[at], large.children(theirs)[at]);
            if (child != NONE) children_.push_back(child);
        }
        if (links_.size() + children_.size() > MAX_MATCHES) require_within(MAX_MATCHES + 1, MAX_MATCHES, "matching pairs of children");
        all.push_back({left, right, first_link, static_cast<uint32_t>(links_.size()), first_child,
                       static_cast<uint32_t>(children_.size()), ours.slot});
        first_of_second_tree_ += ours.slot == 0;
    });
}

}  // namespace relsvm
