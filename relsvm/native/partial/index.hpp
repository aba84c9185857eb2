// A run of columns, arranged so that one query node meets all the nodes that it may match at once.
//
// Those nodes are a group: the ones with one label, or all the words of one part of speech.
#pragma once

#include <vector>

#include "subtrees.hpp"

namespace relsvm::partial {

// By symbol: its group, and its place in a row of similarities.
struct ColumnSymbols {
    const int64_t *groups, *places;
};

// A list whose head is `child`, a member of some group.
struct Edge {
    uint32_t list, tail, child;
};

// Child lists are of two kinds, each numbered from 1: the whole lists of the members, and the
// shorter ones that those end in. Far fewer are tails, and only they carry sums from step to step.
struct Edges {
    std::vector<Edge> wholes, tails;
};

struct Member {
    uint32_t whole;  // 0 for a leaf
    uint32_t place;
};

struct Occurrence {
    uint32_t column, member;
    float count;
};

struct Group {
    std::vector<Member> members;
    // The tail of each list. A tail's own comes before it, and 0 is the empty list.
    std::vector<uint32_t> tail_of_whole = {0}, tail_of_tail = {0};
    // Each column's first, then each one's second, and so on: no sum waits for the one before it.
    std::vector<Occurrence> occurrences;
    uint32_t last_place = 0;
};

class Index {
public:
    Index(const Subtrees& forest, Span<int64_t> trees, ColumnSymbols symbols, ThreadState& thread);

    // The position in `groups` of a symbol's group, or NONE.
    uint32_t find(int64_t group) const { return group_numbers_.find(static_cast<uint64_t>(group)); }

    // Null where no member of the first group has a child in the second.
    const Edges* edges(uint32_t parents, uint32_t children) const {
        const uint32_t found = edge_numbers_.find(joined(parents, children));
        return found == NONE ? nullptr : &edges_[found];
    }

    size_t size;
    std::vector<Group> groups;

private:
    friend class IndexBuilder;

    Numbering group_numbers_, edge_numbers_;
    std::vector<Edges> edges_;
};

}  // namespace relsvm::partial
