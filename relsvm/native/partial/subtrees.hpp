// Trees for the smoothed kernel, with equal subtrees and equal ends of child lists shared.
#pragma once

#include <string_view>
#include <vector>

#include "../tables.hpp"
#include "../thread_pool.hpp"

namespace relsvm::partial {

struct Subtree {
    uint32_t symbol;
    uint32_t children;  // a list; NONE for a leaf
};

struct List {
    uint32_t head;  // a subtree
    uint32_t tail;  // a list, or NONE
};

// One distinct subtree of one tree.
struct TreeNode {
    uint32_t subtree;
    uint32_t count;  // how often its Δ is added to the kernel
    uint32_t arity;
    size_t first_child;
};

class Subtrees {
public:
    // With `roots_only`, only the Δ of two roots counts.
    Subtrees(const std::vector<std::string_view>& trees, bool roots_only, ThreadState& thread);

    size_t size() const { return starts_.size() - 1; }

    // Children come before parents.
    Span<TreeNode> nodes(size_t tree) const {
        return span(nodes_, starts_[tree], starts_[tree + 1]);
    }
    // As positions among the nodes of its tree.
    Span<uint32_t> children(const TreeNode& node) const {
        return span(children_, node.first_child, node.first_child + node.arity);
    }

    // A label. A leaf without one of KeLP's prefixes also has 0xFF and its parent's label, which is
    // its part of speech.
    Interner symbols;
    std::vector<Subtree> subtrees;
    std::vector<List> lists;

private:
    friend class SubtreesBuilder;

    std::vector<size_t> starts_ = {0};
    std::vector<TreeNode> nodes_;
    std::vector<uint32_t> children_;
};

inline uint64_t joined(uint32_t high, uint32_t low) { return uint64_t{high} << 32 | low; }

}  // namespace relsvm::partial
