// A shard: a run of column examples as one DAG of distinct subtrees, grouped by key. A query node
// meets a whole group at once, in loops that visit only the children that match.
//
// Invariants:
// - Each distinct subtree is exactly one member of one group, however many columns hold it.
// - A group lists one column's occurrences in the order of that example's nodes. So each column's
//   sums are added in an order that the other columns do not affect.
// - A member has one edge for each child that is a node, so one list names it at most once; the
//   partial tree kernel's lists, which ignore positions, are the exception.
// - It never changes once built, so threads share it.
#pragma once

#include <array>
#include <vector>

#include "forest.hpp"

namespace relsvm {

struct Group {
    uint32_t size = 0;          // distinct subtrees, its members
    uint32_t first_member = 0;  // in a numbering of all the shard's members
    uint32_t first_guard = 0, guard_size = 0;
    uint32_t first_occurrence = 0, last_occurrence = 0;
    uint32_t first_list = 0, list_mask = 0;      // its own hash table of edge lists
    uint32_t first_weight = NONE;                // if it is dense
    uint32_t first_position = 0, positions = 0;  // as many as its widest member has children
};

struct Occurrence {
    uint32_t member;
    // The column; or, in a group whose guard is one placeholder, that placeholder's mark.
    uint32_t target;
    double weight;  // count × the tree's normalising scale
};

// A member of one group has a member of another as a child.
struct Edge {
    uint32_t parent, child;
};

// The j-th children of a group's members. Members are ordered widest first, so those that have
// one are the first `members`, and their children are the cells from `first_cell` on.
struct Position {
    uint32_t first_cell, members;
};

// The columns that have equally many placeholders, one in each lane. A mark is a placeholder's
// number within the shard: first_mark + placeholder × size + lane. So the same placeholder of
// neighbouring lanes is adjacent, and one vector instruction serves several columns.
struct Band {
    uint32_t placeholders, size;
    uint32_t first_lane, first_mark;
};

class Shard {
public:
    // `scales` has spec.slots values for each example of the forest.
    Shard(const Forest& forest, const double* scales, Span<int64_t> examples, size_t first_column);

    size_t size() const { return examples.size(); }

    // False for most keys that the shard lacks, and cheaper to ask than group_of.
    bool may_hold(uint32_t key) const {
        return key_filter_[key / 64 % key_filter_.size()] >> key % 64 & 1;
    }

    const Group* group_of(uint32_t key) const {
        const uint32_t found = group_numbers_.find(key);
        return found == NONE ? nullptr : &groups_[found];
    }

    Span<Occurrence> occurrences(const Group& group) const {
        return span(occurrences_, group.first_occurrence, group.last_occurrence);
    }

    // For a group of one member that many columns hold: each column's weight, or 0. Else null.
    const double* dense_weights(const Group& group) const {
        return group.first_weight == NONE ? nullptr : dense_weights_.data() + group.first_weight;
    }

    const Band& band_of(size_t column) const { return bands[seats_[column].band]; }
    uint32_t lane_of(size_t column) const { return seats_[column].lane; }
    uint32_t mark(size_t column, uint32_t placeholder) const {
        const Band& band = band_of(column);
        return band.first_mark + placeholder * band.size + lane_of(column);
    }
    Span<uint32_t> columns(const Band& band) const {
        return span(column_of_lane_, band.first_lane, band.first_lane + band.size);
    }

    Span<Position> positions(const Group& group) const {
        return span(positions_, group.first_position, group.first_position + group.positions);
    }

    // Edges to members of `child` (null for words) at one position. The partial tree kernel
    // files every edge under position 0, and finds the true one through cells().
    Span<Edge> edges(const Group& parent, size_t position, const Group* child) const {
        const EdgeList* lists = edge_lists_.data() + parent.first_list;
        const EdgeList& list = lists[probe(lists, parent.list_mask, edge_key(position, child))];
        return span(edges_, list.first, list.last);
    }

    const uint32_t* cells(Span<Edge> edges) const {
        return cells_.data() + (edges.begin() - edges_.data());
    }

    const uint32_t* guard(const Group& group, uint32_t member) const {
        return guards_.data() + group.first_guard + size_t{member} * group.guard_size;
    }

    // For each member, the sum over its occurrences of weight × the column's coefficient.
    std::vector<double> fold(const double* coefficients) const;

    // The number in the forest of some column that holds this member.
    int64_t holder(const Group& group, uint32_t member) const;

    size_t first_column;
    std::vector<int64_t> examples;  // for each column, its number in the forest
    std::vector<Band> bands;
    std::vector<uint32_t> column_of_mark;

private:
    friend class ShardBuilder;

    struct Seat {
        uint32_t band, lane;
    };

    uint32_t column_of(const Group& group, const Occurrence& found) const {
        return group.guard_size == 1 ? column_of_mark[found.target] : found.target;
    }
    void form_bands(const Forest& forest);

    // A key of 0 marks a free cell, whose list is empty.
    struct EdgeList {
        uint64_t key;
        uint32_t first, last;
    };

    static uint64_t edge_key(size_t position, const Group* child) {
        return uint64_t{position + 1} << 32 | (child ? child->first_member : NONE);
    }

    static uint32_t probe(const EdgeList* lists, uint32_t mask, uint64_t key) {
        auto at = static_cast<uint32_t>(mix(key) & mask);
        while ((lists[at].key != key) & (lists[at].key != 0)) at = (at + 1) & mask;
        return at;
    }

    std::array<uint64_t, 1024> key_filter_{};
    std::vector<Seat> seats_;
    std::vector<uint32_t> column_of_lane_;
    std::vector<double> dense_weights_;
    BasicNumbering<uint32_t> group_numbers_;
    std::vector<Group> groups_;
    uint32_t members_ = 0;
    std::vector<uint32_t> guards_;
    std::vector<Occurrence> occurrences_;
    std::vector<Position> positions_;
    std::vector<EdgeList> edge_lists_;
    std::vector<uint32_t> cells_;
    std::vector<Edge> edges_;
};

// Cuts `examples` into runs of about `width`, and fewer where the trees are large. The cut does not
// depend on the number of threads, so neither do the Δ counts. Returns the boundaries.
std::vector<size_t> cut_into_shards(const Forest& forest, Span<int64_t> examples, size_t width);
// The same for weights to fold onto: as wide as is safe, and wherever the number of placeholders
// changes.
std::vector<size_t> cut_for_folding(const Forest& forest, Span<int64_t> examples);

}  // namespace relsvm
