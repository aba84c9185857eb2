#include "forest.hpp"

#include <algorithm>
#include <bitset>

#include "limits.hpp"

namespace relsvm {

class ForestBuilder {
public:
    explicit ForestBuilder(Forest& forest)
        : forest_(forest),
          spec_(forest.spec),
          by_label_(spec_.kind == Kind::ptk),
          // Sharing is a memo, which the paper's methods must do without.
          shares_subtrees_(spec_.method == Method::exact) {}

    void add_example(const std::string_view* trees) {
        first_node_ = forest_.nodes_.size();
        first_link_ = forest_.links_.size();
        if (names_.size()) names_.clear();
        for (size_t slot = 0; slot < spec_.slots; ++slot)
            add_tree(trees[slot], static_cast<uint8_t>(slot));

        Forest::Entry& entry = forest_.entries_.back();
        entry.placeholders = names_.size();
        entry.self_matches = chain_twins();
        require_within(entry.self_matches, MAX_MATCHES, "pairs of nodes that match each other");
        if (spec_.method != Method::exact) add_reach();
        forest_.entries_.push_back(
            {forest_.nodes_.size(), forest_.links_.size(), forest_.reach_.size()});
    }

private:
    using Parse = std::vector<ParsedNode>;

    Node& node_at(uint32_t local) { return forest_.nodes_[first_node_ + local]; }

    void add_tree(std::string_view text, uint8_t slot) {
        const Parse& parse = parser_.parse(text, Dialect::standard, spec_.marks);
        mark_of_.resize(parse.size());
        local_of_.resize(parse.size());
        for (size_t at = 0; at < parse.size(); ++at)
            mark_of_[at] =
                parse[at].placeholder.empty() ? NONE : names_.intern(parse[at].placeholder);
        require_within(names_.size(), MAX_PLACEHOLDERS, "placeholders");
        // Each node is spelled at most once in a key: its label, a length and a mark.
        at_least(key_, text.size() + 8 * parse.size() + 8);

        const bool words_count = spec_.words_are_nodes();
        for (size_t at = parse.size(); at-- > 0;)
            if (parse[at].arity > 0 || words_count) local_of_[at] = add_node(parse, at, slot);
    }

    uint32_t add_node(const Parse& parse, size_t at, uint8_t slot) {
        Node node{};
        node.slot = slot;
        node.arity = parse[at].arity;
        node.marked = mark_of_[at] != NONE;
        node.one_term = true;
        node.count = 1;

        children_.clear();
        guard_.clear();
        char* key = key_.data();
        *key++ = static_cast<char>(slot);
        key = spell(key, parse[at].label, mark_of_[at]);
        bool only_words = true;
        for (size_t child = at + 1; child < parse[at].end; child = parse[child].end) {
            if (!by_label_) key = spell(key, parse[child].label, mark_of_[child]);
            if (!by_label_ && parse[child].arity == 0) {
                children_.push_back(WORD);
                continue;
            }
            const Node& below = node_at(local_of_[child]);
            if (!below.one_term || !below.guard_implied()) node.one_term = false;
            only_words = false;
            children_.push_back(local_of_[child]);
        }
        node.key = forest_.keys.intern({key_.data(), static_cast<size_t>(key - key_.data())});
        node.guard_size = static_cast<uint16_t>(guard_.size());

        if (shares_subtrees_) {
            node.subtree =
                only_words && guard_.empty() ? subtree_of_key(node.key) : intern_subtree(node.key);
            size_t& newest = newest_with_subtree_[node.subtree];
            if (newest > first_node_) {
                ++forest_.nodes_[newest - 1].count;
                return static_cast<uint32_t>(newest - 1 - first_node_);
            }
            newest = forest_.nodes_.size() + 1;
        }
        node.links = static_cast<uint32_t>(forest_.links_.size() - first_link_);
        for (uint32_t child : children_) forest_.links_.push_back(child);
        for (uint32_t mark : guard_) forest_.links_.push_back(mark);
        forest_.nodes_.push_back(node);
        return static_cast<uint32_t>(forest_.nodes_.size() - 1 - first_node_);
    }

    // UTF-8 never holds 0xFE or 0xFF, so they end a label without ambiguity.
    char* spell(char* key, std::string_view label, uint32_t mark) {
        for (char byte : label) *key++ = byte;
        *key++ = mark == NONE ? '\xFF' : '\xFE';
        if (mark == NONE) return key;
        const size_t rank = std::find(guard_.begin(), guard_.end(), mark) - guard_.begin();
        if (rank == guard_.size()) guard_.push_back(mark);
        *key++ = static_cast<char>(rank >> 8);
        *key++ = static_cast<char>(rank);
        return key;
    }

    uint32_t new_subtree() {
        require_within(newest_with_subtree_.size(), NONE - 1, "distinct subtrees");
        newest_with_subtree_.push_back(0);
        return static_cast<uint32_t>(newest_with_subtree_.size() - 1);
    }

    // Most nodes are preterminals, which their key alone identifies.
    uint32_t subtree_of_key(uint32_t key) {
        if (key >= subtree_by_key_.size()) subtree_by_key_.resize(2 * size_t{key} + 1, NONE);
        if (subtree_by_key_[key] == NONE) subtree_by_key_[key] = new_subtree();
        return subtree_by_key_[key];
    }

    uint32_t intern_subtree(uint32_t key) {
        shape_.clear();
        shape_.push_back(key);
        for (uint32_t child : children_)
            shape_.push_back(child == WORD ? WORD : node_at(child).subtree);
        for (uint32_t mark : guard_) shape_.push_back(mark);
        const uint32_t shape =
            shapes_.intern({reinterpret_cast<const char*>(shape_.data()), 4 * shape_.size()});
        if (shape == subtree_by_shape_.size()) subtree_by_shape_.push_back(new_subtree());
        return subtree_by_shape_[shape];
    }

    void add_reach() {
        const size_t words = Example::reach_words(names_.size()), first = forest_.reach_.size();
        const auto size = static_cast<uint32_t>(forest_.nodes_.size() - first_node_);
        forest_.reach_.resize(first + size * words);
        uint64_t* reach = forest_.reach_.data() + first;
        for (uint32_t local = 0; local < size; ++local) {
            Node& node = node_at(local);
            uint64_t* own = reach + local * words;
            const uint32_t* link = forest_.links_.data() + first_link_ + node.links;
            for (size_t child = 0; child < node.arity; ++child, ++link)
                for (size_t word = 0; *link != WORD && word < words; ++word)
                    own[word] |= reach[*link * words + word];
            for (size_t mark = 0; mark < node.guard_size; ++mark, ++link)
                own[*link / 64] |= uint64_t{1} << *link % 64;
            for (size_t word = 0; word < words; ++word)
                node.reach_size += std::bitset<64>(own[word]).count();
        }
    }

    // Returns the number of node pairs that match within the example.
    uint64_t chain_twins() {
        const auto size = static_cast<uint32_t>(forest_.nodes_.size() - first_node_);
        last_twin_.resize(forest_.keys.size(), NONE);
        for (uint32_t local = 0; local < size; ++local) {
            Node& node = node_at(local);
            uint32_t& last = last_twin_[node.key];
            node.next_twin = NONE;
            if (last != NONE) {
                node_at(last).next_twin = local;
                node.twin_rank = node_at(last).twin_rank + 1;
            }
            last = local;
        }
        uint64_t matches = 0;
        for (uint32_t local = size; local-- > 0;) {
            Node& node = node_at(local);
            node.twins =
                node.next_twin == NONE ? node.twin_rank + 1 : node_at(node.next_twin).twins;
            matches += node.twins;
            last_twin_[node.key] = NONE;
        }
        return matches;
    }

    Forest& forest_;
    const Spec& spec_;
    const bool by_label_, shares_subtrees_;
    BracketParser parser_;
    Interner names_, shapes_;
    size_t first_node_ = 0, first_link_ = 0;
    std::vector<char> key_;
    std::vector<uint32_t> mark_of_, local_of_, children_, guard_, shape_;
    std::vector<uint32_t> subtree_by_key_, subtree_by_shape_, last_twin_;
    std::vector<size_t> newest_with_subtree_;  // one past its newest node
};

Forest::Forest(const Spec& spec, const std::vector<std::string_view>& trees, ThreadState& thread)
    : spec(spec) {
    size_t bytes = 0;
    for (std::string_view tree : trees) bytes += tree.size();
    // Untouched pages cost nothing, and a regrown vector costs a copy.
    nodes_.reserve(bytes / 5);
    links_.reserve(bytes / 4);

    ForestBuilder builder(*this);
    for (size_t first = 0; first + spec.slots <= trees.size(); first += spec.slots) {
        try {
            builder.add_example(&trees[first]);
        } catch (LimitError& error) {
            error.row = static_cast<int64_t>(size());
            throw;
        }
        thread.tick(16 * trees[first].size() + 1);
    }
}

std::vector<uint32_t> Forest::keys_in(const Forest& other) const {
    std::vector<uint32_t> found(keys.size());
    for (uint32_t key = 0; key < keys.size(); ++key)
        found[key] = this == &other ? key : other.keys.find(keys[key]);
    return found;
}

int compare(const Example& first, const Example& second) {
    if (first.placeholders != second.placeholders)
        return first.placeholders < second.placeholders ? -1 : 1;
    if (first.nodes.size() != second.nodes.size())
        return first.nodes.size() < second.nodes.size() ? -1 : 1;
    for (size_t at = 0; at < first.nodes.size(); ++at) {
        const Node &ours = first.nodes[at], &theirs = second.nodes[at];
        if (int order = first.forest->keys[ours.key].compare(second.forest->keys[theirs.key]))
            return order;
        if (ours.arity != theirs.arity) return ours.arity < theirs.arity ? -1 : 1;
        const uint32_t* end = first.guard(ours).end();
        const auto [left, right] =
            std::mismatch(first.children(ours).begin(), end, second.children(theirs).begin());
        if (left != end) return *left < *right ? -1 : 1;
    }
    return 0;
}

}  // namespace relsvm
