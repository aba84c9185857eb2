// Tree kernels between just two examples, for which a shard would cost more than it saves.
#pragma once

#include <array>
#include <vector>

#include "forest.hpp"

namespace relsvm {

// Finds and numbers the node pairs whose keys are equal; children's pairs come before parents'.
class Matcher {
public:
    // Each example comes with a table from its keys to a common set of `keys` keys; null if
    // its keys are those already. One second example can meet many first ones.
    void set_second(const Example& second, const uint32_t* second_keys, size_t keys);
    size_t match(const Example& first, const uint32_t* first_keys);

    size_t size() const { return size_; }
    // The nodes of the first example that match, and for each the first of its partners' twins.
    Span<uint32_t> matched() const { return span(matched_, 0, matched_count_); }
    uint32_t first_partner(uint32_t node) const { return partners_[node].leader; }

    // Calls visit(node of first, node of second) for pair 0, 1, 2 and so on.
    template <class Visit>
    void for_each(Visit visit) const {
        for (uint32_t node : matched())
            for (uint32_t twin = first_partner(node); twin != NONE; twin = second_[twin].next_twin)
                visit(node, twin);
    }

    // The number of a pair of children, or NONE if they do not match.
    uint32_t find(uint32_t first, uint32_t second) const {
        if (first == WORD || second == WORD) return NONE;
        const Partners& found = partners_[first];
        return (found.offset + second_[second].twin_rank) |
               -uint32_t{found.key != second_[second].key};
    }

private:
    // The nodes of the second example that have one key.
    struct Partners {
        uint32_t leader = NONE, key = NONE, count = 0;
        uint32_t offset = 0;  // of their pairs with one node of the first example
    };

    const Node* second_ = nullptr;
    size_t keys_ = 0, matched_count_ = 0, size_ = 0;
    std::vector<Partners> by_key_, partners_;
    std::vector<uint32_t> keys_set_, matched_;
};

class PlainKernel {
public:
    // Eq. 1 for each slot, without normalisation. Each placeholder matches just itself.
    std::array<double, 2> evaluate(const Example& first, const Example& second,
                                   ThreadState& thread);

private:
    double production_delta(const Spec& spec, Span<uint32_t> first, Span<uint32_t> second) const;
    double partial_delta(const Spec& spec, Span<uint32_t> first, Span<uint32_t> second,
                         ThreadState& thread);

    Matcher matcher_;
    std::vector<double> delta_, chains_;
};

}  // namespace relsvm
