#include "index.hpp"

#include <algorithm>

namespace relsvm::partial {
namespace {

// From the order of columns to that of Group::occurrences.
void interleave(std::vector<Occurrence>& occurrences) {
    if (occurrences.empty() || occurrences.front().column == occurrences.back().column) return;
    std::vector<Occurrence> interleaved;
    interleaved.reserve(occurrences.size());
    std::vector<size_t> next;
    for (size_t at = 0; at < occurrences.size(); ++at)
        if (at == 0 || occurrences[at - 1].column != occurrences[at].column) next.push_back(at);
    while (!next.empty()) {
        size_t unfinished = 0;
        for (size_t at : next) {
            interleaved.push_back(occurrences[at]);
            if (at + 1 < occurrences.size() && occurrences[at + 1].column == occurrences[at].column)
                next[unfinished++] = at + 1;
        }
        next.resize(unfinished);
    }
    occurrences.swap(interleaved);
}

}  // namespace

class IndexBuilder {
public:
    IndexBuilder(Index& index, const Subtrees& forest, ColumnSymbols symbols)
        : index_(index), forest_(forest), symbols_(symbols) {}

    void add_node(const TreeNode& node, uint32_t column) {
        const uint32_t number = subtrees_.intern(node.subtree);
        if (number == seats_.size()) seats_.push_back(add_member(forest_.subtrees[node.subtree]));
        const Seat seat = seats_[number];
        if (node.count)
            index_.groups[seat.group].occurrences.push_back(
                {column, seat.member, static_cast<float>(node.count)});
    }

private:
    struct Seat {
        uint32_t group, member;
    };

    // The lists of one kind, for all groups; each has a number within its own group.
    struct Lists {
        Numbering seen;
        std::vector<uint32_t> numbers;

        uint32_t find(uint32_t group, uint32_t list) const {
            if (list == NONE) return 0;
            const uint32_t found = seen.find(joined(group, list));
            return found == NONE ? NONE : numbers[found];
        }

        uint32_t add(uint32_t group, uint32_t list, std::vector<uint32_t>& tails, uint32_t tail) {
            seen.intern(joined(group, list));
            numbers.push_back(static_cast<uint32_t>(tails.size()));
            tails.push_back(tail);
            return numbers.back();
        }
    };

    Seat add_member(Subtree subtree) {
        const uint32_t number =
            index_.group_numbers_.intern(static_cast<uint64_t>(symbols_.groups[subtree.symbol]));
        if (number == index_.groups.size()) index_.groups.emplace_back();
        Group& group = index_.groups[number];
        uint32_t whole = wholes_.find(number, subtree.children);
        if (whole == NONE) {
            const uint32_t tail = add_tails(number, forest_.lists[subtree.children].tail);
            whole = wholes_.add(number, subtree.children, group.tail_of_whole, tail);
            add_edge(&Edges::wholes, number, subtree.children, whole, tail);
        }
        const auto place = static_cast<uint32_t>(symbols_.places[subtree.symbol]);
        group.last_place = std::max(group.last_place, place);
        group.members.push_back({whole, place});
        return {number, static_cast<uint32_t>(group.members.size() - 1)};
    }

    uint32_t add_tails(uint32_t group, uint32_t list) {
        uint32_t tail;
        for (; (tail = tails_.find(group, list)) == NONE; list = forest_.lists[list].tail)
            unseen_.push_back(list);
        for (; !unseen_.empty(); unseen_.pop_back()) {
            const uint32_t longer =
                tails_.add(group, unseen_.back(), index_.groups[group].tail_of_tail, tail);
            add_edge(&Edges::tails, group, unseen_.back(), longer, tail);
            tail = longer;
        }
        return tail;
    }

    void add_edge(std::vector<Edge> Edges::* kind, uint32_t group, uint32_t list, uint32_t number,
                  uint32_t tail) {
        const Seat child = seats_[subtrees_.find(forest_.lists[list].head)];
        const uint32_t found = index_.edge_numbers_.intern(joined(group, child.group));
        if (found == index_.edges_.size()) index_.edges_.emplace_back();
        (index_.edges_[found].*kind).push_back({number, tail, child.member});
    }

    Index& index_;
    const Subtrees& forest_;
    const ColumnSymbols symbols_;
    Numbering subtrees_;
    std::vector<Seat> seats_;
    Lists wholes_, tails_;
    std::vector<uint32_t> unseen_;
};

Index::Index(const Subtrees& forest, Span<int64_t> trees, ColumnSymbols symbols,
             ThreadState& thread)
    : size(trees.size()) {
    IndexBuilder builder(*this, forest, symbols);
    for (uint32_t column = 0; column < size; ++column) {
        for (const TreeNode& node : forest.nodes(trees[column])) builder.add_node(node, column);
        thread.tick(16 * forest.nodes(trees[column]).size() + 1);
    }
    for (Group& group : groups) interleave(group.occurrences);
}

}  // namespace relsvm::partial
