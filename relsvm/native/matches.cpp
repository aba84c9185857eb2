#include "matches.hpp"

namespace relsvm {

void Matches::fix(const Operand& fixed, size_t keys) {
    fixed_ = fixed;
    spec = &fixed.example.forest->spec;
    decay_ = spec->decay;
    matcher_.set_second(fixed.example, fixed.keys, keys);
}

void Matches::list(const Operand& operand, ThreadState& thread) {
    const Example &other = operand.example, &fixed = fixed_.example;
    const bool other_is_small = other.placeholders <= fixed.placeholders;
    small = other_is_small ? other : fixed;
    large = other_is_small ? fixed : other;
    for (size_t slot = 0; slot < 2; ++slot)
        scales_[slot] = operand.scales[slot] * fixed_.scales[slot];

    const size_t count = matcher_.match(other, operand.keys);
    require_within(count, 4 * MAX_SEARCH_ITEMS, "matching node pairs");
    thread.tick(8 * count + other.nodes.size());
    Match* match = at_least(matches_, count);
    all = span(matches_, 0, count);
    uint32_t links = 0, children = 0, in_first_tree = 0;
    matcher_.for_each([&](uint32_t left, uint32_t right) {
        const Node &ours = other.nodes[left], &theirs = fixed.nodes[right];
        if (links + ours.guard_size > links_.size() || children + ours.arity > children_.size()) {
            require_within(links + children, MAX_MATCHES / 4, "matching pairs of children");
            links_.resize(2 * size_t{links + ours.guard_size});
            children_.resize(2 * size_t{children + ours.arity});
        }
        *match = {other_is_small ? left : right,
                  other_is_small ? right : left,
                  links,
                  0,
                  children,
                  0,
                  ours.slot};
        const uint32_t *a = other.guard(ours).begin(), *b = fixed.guard(theirs).begin();
        if (!other_is_small) std::swap(a, b);
        for (size_t at = 0; at < ours.guard_size; ++at) links_[links++] = {a[at], b[at]};
        for (size_t at = 0; at < ours.arity; ++at) {
            children_[children] =
                matcher_.find(other.children(ours)[at], fixed.children(theirs)[at]);
            children += children_[children] != NONE;
        }
        match->last_link = links;
        match++->last_child = children;
        in_first_tree += ours.slot == 0;
    });
    first_of_second_tree_ = in_first_tree;
}

}  // namespace relsvm
