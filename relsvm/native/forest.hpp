// Examples compiled for one kernel: productions interned, equal subtrees shared.
#pragma once

#include <string_view>
#include <vector>

#include "spec.hpp"
#include "tables.hpp"
#include "thread_pool.hpp"

namespace relsvm {

// Stands for a child that is a word, where words take no part in Δ.
constexpr uint32_t WORD = NONE;

struct Node {
    // Nodes can match only if their keys are equal. A key is the slot and the production, with
    // placeholders numbered by first appearance; for the partial tree kernel, just the label.
    uint32_t key;
    uint32_t subtree;  // equal for equal subtrees, anywhere in the forest
    uint32_t count;    // occurrences in its example
    uint32_t arity;
    uint32_t links;  // where its children start in Forest::links; its guard follows them
    // Twins are the nodes of one example that share a key.
    uint32_t next_twin, twin_rank, twins;
    uint16_t guard_size;
    uint16_t reach_size;  // |p(n)|
    uint8_t slot;
    bool marked : 1;
    // No child's subtree holds a placeholder but that child's own, so Δ is one term.
    bool one_term : 1;

    // The guard is just this node's own placeholder, which its parent's guard covers.
    bool guard_implied() const { return guard_size == (marked ? 1 : 0); }
};

class Forest;

// One example: its nodes, children before parents. Placeholders count from 0 by first appearance,
// so nothing downstream can depend on their names.
struct Example {
    const Forest* forest;
    size_t number;
    Span<Node> nodes;
    const uint32_t* links;
    uint32_t placeholders;
    // p(n) of Sec. 3.2, the placeholders in each node's subtree, as bits. The exact method has
    // none.
    const uint64_t* reach;

    static size_t reach_words(size_t placeholders) { return placeholders / 64 + 1; }
    const uint64_t* reach_of(uint32_t node) const {
        return reach + node * reach_words(placeholders);
    }
    bool reaches(uint32_t node, uint32_t placeholder) const {
        return reach_of(node)[placeholder / 64] >> placeholder % 64 & 1;
    }

    Span<uint32_t> children(const Node& node) const {
        return {links + node.links, links + node.links + node.arity};
    }

    // The placeholders of the node's production, in order of first appearance.
    Span<uint32_t> guard(const Node& node) const {
        const uint32_t* first = links + node.links + node.arity;
        return {first, first + node.guard_size};
    }
};

class Forest {
public:
    // `trees` holds spec.slots bracketed trees for each example.
    Forest(const Spec& spec, const std::vector<std::string_view>& trees, ThreadState& thread);

    size_t size() const { return entries_.size() - 1; }

    Example operator[](size_t number) const {
        const Entry& entry = entries_[number];
        return {this,
                number,
                span(nodes_, entry.nodes, entries_[number + 1].nodes),
                links_.data() + entry.links,
                entry.placeholders,
                reach_.data() + entry.reach};
    }

    uint64_t self_matches(size_t number) const { return entries_[number].self_matches; }

    // For each of this forest's keys, the same key in `other`, or NONE.
    std::vector<uint32_t> keys_in(const Forest& other) const;

    const Spec spec;
    Interner keys;

private:
    friend class ForestBuilder;

    struct Entry {
        size_t nodes = 0, links = 0, reach = 0;
        uint32_t placeholders = 0;
        uint64_t self_matches = 0;
    };

    std::vector<Entry> entries_ = {Entry{}};
    std::vector<Node> nodes_;
    std::vector<uint32_t> links_;
    std::vector<uint64_t> reach_;
};

// A total order on content, whatever the forests. 0 means equal up to placeholder names.
int compare(const Example& first, const Example& second);

}  // namespace relsvm
