#include "shard.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "limits.hpp"
#include "simd.hpp"

namespace relsvm {

class ShardBuilder {
public:
    ShardBuilder(Shard& shard, const Forest& forest) : shard_(shard), forest_(forest) {}

    void build(const double* scales) {
        collect_subtrees();
        place_members();
        place_occurrences(scales);
        place_dense_weights();
        place_edges();
    }

private:
    struct Subtree {
        const Node* node;
        const uint32_t* children;
        size_t first_visit;  // where its example's nodes start in visits_
        uint32_t group, member;
    };

    struct Found {
        uint64_t key;
        uint32_t cell;
        Edge edge;
    };

    void collect_subtrees() {
        size_t nodes = 0;
        for (int64_t number : shard_.examples) nodes += forest_[number].nodes.size();
        visits_.reserve(nodes);
        subtrees_.reserve(nodes);
        BasicNumbering<uint32_t> seen(nodes * 3 / 4);
        for (int64_t number : shard_.examples) {
            const Example example = forest_[number];
            const size_t first_visit = visits_.size();
            for (const Node& node : example.nodes) {
                const uint32_t subtree = seen.intern(node.subtree);
                if (subtree == subtrees_.size()) {
                    const uint32_t group = shard_.group_numbers_.intern(node.key);
                    if (group == shard_.groups_.size()) shard_.groups_.emplace_back();
                    shard_.key_filter_[node.key / 64 % shard_.key_filter_.size()] |=
                        uint64_t{1} << node.key % 64;
                    Group& joined = shard_.groups_[group];
                    joined.guard_size = node.guard_size;
                    joined.positions = std::max(joined.positions, node.arity);
                    subtrees_.push_back(
                        {&node, example.children(node).begin(), first_visit, group, joined.size++});
                }
                ++shard_.groups_[subtrees_[subtree].group].last_occurrence;
                visits_.push_back(subtree);
            }
        }
    }

    void place_members() {
        uint32_t members = 0, guards = 0, occurrences = 0, positions = 0;
        for (Group& group : shard_.groups_) {
            group.first_member = members;
            group.first_position = positions;
            group.first_occurrence = occurrences;
            group.first_guard = guards;
            members += group.size;
            guards += group.size * group.guard_size;
            positions += group.positions;
            occurrences += group.last_occurrence;
            group.last_occurrence = group.first_occurrence;
        }
        shard_.occurrences_.resize(occurrences);
        shard_.members_ = members;
        shard_.guards_.resize(guards);
        order_.resize(members);
        for (uint32_t subtree = 0; subtree < members; ++subtree) {
            const Subtree& found = subtrees_[subtree];
            const Group& group = shard_.groups_[found.group];
            order_[group.first_member + found.member] = subtree;
            uint32_t* guard =
                shard_.guards_.data() + group.first_guard + found.member * group.guard_size;
            for (size_t at = 0; at < group.guard_size; ++at)
                guard[at] = found.children[found.node->arity + at];
        }
        if (forest_.spec.kind != Kind::ptk) return;
        shard_.positions_.resize(positions);
        for (const Group& group : shard_.groups_) order_widest_first(group);
    }

    void order_widest_first(const Group& group) {
        if (group.positions == 0) return;
        uint32_t* order = &order_[group.first_member];
        const auto arity = [&](uint32_t subtree) { return subtrees_[subtree].node->arity; };
        std::stable_sort(order, order + group.size,
                         [&](uint32_t a, uint32_t b) { return arity(a) > arity(b); });
        for (uint32_t member = 0; member < group.size; ++member)
            subtrees_[order[member]].member = member;
        uint32_t cells = 0, members = group.size;
        for (uint32_t position = 0; position < group.positions; ++position) {
            while (arity(order[members - 1]) <= position) --members;
            shard_.positions_[group.first_position + position] = {cells, members};
            cells += members;
        }
    }

    // First twins before second ones, and so on: a scatter stalls where neighbouring occurrences
    // add to the same sum.
    void place_occurrences(const double* scales) {
        constexpr size_t RANKS = 4;
        std::vector<std::pair<uint32_t, Occurrence>> later[RANKS];
        const auto place = [&](uint32_t group, const Occurrence& found) {
            shard_.occurrences_[shard_.groups_[group].last_occurrence++] = found;
        };
        const uint32_t* visit = visits_.data();
        for (uint32_t column = 0; column < shard_.size(); ++column) {
            const Example example = forest_[shard_.examples[column]];
            const double* scale = scales + example.number * forest_.spec.slots;
            for (const Node& node : example.nodes) {
                const Subtree& subtree = subtrees_[*visit++];
                const uint32_t target =
                    node.guard_size == 1 ? shard_.mark(column, example.guard(node)[0]) : column;
                const Occurrence found{subtree.member, target, node.count * scale[node.slot]};
                if (node.twin_rank == 0) place(subtree.group, found);
                else
                    later[std::min<size_t>(node.twin_rank, RANKS) - 1].emplace_back(subtree.group,
                                                                                    found);
            }
        }
        for (const auto& rank : later)
            for (const auto& [group, found] : rank) place(group, found);
    }

    void place_dense_weights() {
        // A vector instruction on every column beats a scalar one on this share of them.
        constexpr size_t MIN_DENSITY = 6;
        std::vector<double>& weights = shard_.dense_weights_;
        for (Group& group : shard_.groups_) {
            const Span<Occurrence> occurrences = shard_.occurrences(group);
            if (group.size > 1 || group.guard_size > 0 ||
                occurrences.size() * MIN_DENSITY < whole_lanes(shard_.size()))
                continue;
            group.first_weight = static_cast<uint32_t>(weights.size());
            weights.resize(weights.size() + whole_lanes(shard_.size()));
            for (const Occurrence& found : occurrences)
                weights[group.first_weight + found.target] = found.weight;
        }
    }

    // Group by group, so that what one query node looks up lies together.
    void place_edges() {
        size_t edges = 0;
        for (const Subtree& subtree : subtrees_) edges += subtree.node->arity;
        shard_.edges_.reserve(edges);
        // Shared by the groups that have no edges.
        shard_.edge_lists_.emplace_back();
        for (Group& group : shard_.groups_) {
            find_edges(group);
            if (!found_.empty()) file_edges(group);
        }
        shard_.edge_lists_.shrink_to_fit();
    }

    void find_edges(const Group& group) {
        const Kind kind = forest_.spec.kind;
        found_.clear();
        for (uint32_t member = 0; member < group.size; ++member) {
            const Subtree& parent = subtrees_[order_[group.first_member + member]];
            for (uint32_t position = 0; position < parent.node->arity; ++position) {
                const uint32_t local = parent.children[position];
                if (local == WORD && kind != Kind::st) continue;
                const Subtree* child =
                    local == WORD ? nullptr : &subtrees_[visits_[parent.first_visit + local]];
                const uint64_t key =
                    Shard::edge_key(kind == Kind::ptk ? 0 : position,
                                    child ? &shard_.groups_[child->group] : nullptr);
                const uint32_t cell =
                    kind == Kind::ptk ? shard_.positions(group)[position].first_cell + member : 0;
                found_.push_back({key, cell, {member, child ? child->member : 0}});
            }
        }
    }

    void file_edges(Group& group) {
        // Count each list's edges in a table that surely has room, then move to one that fits.
        const auto wide_mask = static_cast<uint32_t>(power_of_two_from(2 * found_.size()) - 1);
        counts_.assign(wide_mask + 1, {});
        uint32_t *counted = at_least(counted_, found_.size()), distinct = 0;
        for (const Found& found : found_) {
            const uint32_t at = counted[distinct] =
                Shard::probe(counts_.data(), wide_mask, found.key);
            counts_[at].key = found.key;
            distinct += counts_[at].last++ == 0;
        }
        group.first_list = static_cast<uint32_t>(shard_.edge_lists_.size());
        group.list_mask = static_cast<uint32_t>(power_of_two_from(2 * size_t{distinct}) - 1);
        shard_.edge_lists_.resize(group.first_list + group.list_mask + 1);
        Shard::EdgeList* lists = &shard_.edge_lists_[group.first_list];

        auto edges = static_cast<uint32_t>(shard_.edges_.size());
        for (uint32_t at : span(counted_, 0, distinct)) {
            lists[Shard::probe(lists, group.list_mask, counts_[at].key)] = {counts_[at].key, edges,
                                                                            edges};
            edges += counts_[at].last;
        }
        shard_.edges_.resize(edges);
        if (forest_.spec.kind == Kind::ptk) shard_.cells_.resize(edges);
        for (const Found& found : found_) {
            const uint32_t at = lists[Shard::probe(lists, group.list_mask, found.key)].last++;
            shard_.edges_[at] = found.edge;
            if (forest_.spec.kind == Kind::ptk) shard_.cells_[at] = found.cell;
        }
    }

    Shard& shard_;
    const Forest& forest_;
    std::vector<Subtree> subtrees_;
    std::vector<uint32_t> visits_;  // the subtree of each node of each example
    std::vector<uint32_t> order_;   // the subtree of each member
    std::vector<Found> found_;      // the edges of one group
    std::vector<Shard::EdgeList> counts_;
    std::vector<uint32_t> counted_;
};

Shard::Shard(const Forest& forest, const double* scales, Span<int64_t> numbers, size_t first_column)
    : first_column(first_column), examples(numbers.begin(), numbers.end()) {
    if (forest.spec.method != Method::exact) return;
    form_bands(forest);
    ShardBuilder(*this, forest).build(scales);
}

void Shard::form_bands(const Forest& forest) {
    Numbering sizes;
    for (int64_t number : examples) {
        const uint32_t placeholders = forest[number].placeholders,
                       band = sizes.intern(placeholders);
        if (band == bands.size()) bands.push_back({placeholders, 0, 0, 0});
        seats_.push_back({band, bands[band].size++});
    }
    uint32_t lanes = 0, marks = 0;
    for (Band& band : bands) {
        band.first_lane = std::exchange(lanes, lanes + band.size);
        band.first_mark = std::exchange(marks, marks + band.size * band.placeholders);
    }
    column_of_lane_.resize(lanes);
    column_of_mark.resize(marks);
    for (uint32_t column = 0; column < size(); ++column) {
        column_of_lane_[band_of(column).first_lane + lane_of(column)] = column;
        for (uint32_t placeholder = 0; placeholder < band_of(column).placeholders; ++placeholder)
            column_of_mark[mark(column, placeholder)] = column;
    }
}

std::vector<double> Shard::fold(const double* coefficients) const {
    std::vector<double> weights(members_);
    for (const Group& group : groups_)
        for (const Occurrence& found : occurrences(group))
            weights[group.first_member + found.member] +=
                found.weight * coefficients[first_column + column_of(group, found)];
    return weights;
}

int64_t Shard::holder(const Group& group, uint32_t member) const {
    const Span<Occurrence> all = occurrences(group);
    const auto is_its = [&](const Occurrence& found) { return found.member == member; };
    return examples[column_of(group, *std::find_if(all.begin(), all.end(), is_its))];
}

namespace {

// By Cauchy-Schwarz, a query matches a shard in at most √(its own matches) × the shard's load node
// pairs. The load is √(the shard's matches with itself), or any more.
const double MAX_LOAD = std::sqrt(static_cast<double>(MAX_MATCHES));
// Few marks keep a row's linear coefficients in the processor's cache.
constexpr size_t MAX_MARKS = 1280, MAX_SHARD_NODES = 4 * MAX_NODES;

}  // namespace

std::vector<size_t> cut_into_shards(const Forest& forest, Span<int64_t> examples, size_t width) {
    const size_t shards = examples.size() / width + (examples.size() % width > 0);
    const size_t even_width = shards ? (examples.size() + shards - 1) / shards : 0;

    std::vector<size_t> cuts;
    double load = 0;
    size_t marks = 0, nodes = 0;
    for (size_t column = 0; column < examples.size(); ++column) {
        const Example example = forest[examples[column]];
        const double own_load = std::sqrt(static_cast<double>(forest.self_matches(example.number)));
        load += own_load;
        marks += example.placeholders;
        nodes += example.nodes.size();
        if (cuts.empty() || column - cuts.back() == even_width || load > MAX_LOAD ||
            marks > MAX_MARKS || nodes > MAX_SHARD_NODES) {
            cuts.push_back(column);
            load = own_load;
            marks = example.placeholders;
            nodes = example.nodes.size();
        }
    }
    cuts.push_back(examples.size());
    return cuts;
}

std::vector<size_t> cut_for_folding(const Forest& forest, Span<int64_t> examples) {
    // Columns of more stay as few as in any shard, since a sweep limits its factors.
    constexpr size_t FEW_PLACEHOLDERS = 32;
    struct Tally {
        BasicNumbering<uint32_t> subtrees;
        std::unordered_map<uint32_t, uint64_t> members;  // by key
        uint64_t matches = 0, marks = 0, nodes = 0;

        void add(const Example& example) {
            for (const Node& node : example.nodes)
                if (const uint32_t known = subtrees.size(); subtrees.intern(node.subtree) == known)
                    matches += 2 * members[node.key]++ + 1;
            marks += example.placeholders;
            nodes += example.nodes.size();
        }
    } shard;

    std::vector<size_t> cuts;
    for (size_t column = 0; column < examples.size(); ++column) {
        const Example example = forest[examples[column]];
        shard.add(example);
        if (cuts.empty() || example.placeholders != forest[examples[column - 1]].placeholders ||
            shard.matches > MAX_MATCHES || shard.nodes > MAX_SHARD_NODES ||
            (example.placeholders > FEW_PLACEHOLDERS && shard.marks > MAX_MARKS)) {
            cuts.push_back(column);
            shard = {};
            shard.add(example);
        }
    }
    cuts.push_back(examples.size());
    return cuts;
}

}  // namespace relsvm
