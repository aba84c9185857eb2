// Lists an example's rule features. relsvm/reference/rules.py is the specification.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "../brackets.hpp"
#include "../thread_pool.hpp"
#include "vocabulary.hpp"

namespace relsvm::rules {

// Fragments, rules, edits, words, paths and swaps.
constexpr size_t GROUPS = 6;
constexpr size_t MAX_FRAGMENT_PRODUCTIONS = 8;
// Bytes spelled for one example, repeats included. It bounds both time and memory.
constexpr uint64_t MAX_SPELLED_BYTES = 100'000'000;

struct Selection {
    size_t fragments;
    bool rules, edits, words, paths, swaps;
    // Features to leave out: by their keys, and by the pieces between a pattern's wildcards.
    Vocabulary excluded;
    std::vector<std::vector<std::string>> patterns;
};

// One thread's scratch space. Its results are valid until the next example.
class Extractor {
public:
    // It keeps the spellings of the `wanted` keys, if there are any.
    Extractor(const Selection& selection, const Vocabulary* wanted)
        : selection_(selection), wanted_(wanted) {}

    // A pair has two trees. Elsewhere a placeholder is a part of its label.
    void extract(const std::string_view* trees, size_t count, bool is_pair, ThreadState& thread);

    // Distinct, group after group, in an order that the placeholders' names do not affect.
    const std::vector<uint64_t>& keys() const { return seen_.keys(); }
    const std::array<size_t, GROUPS>& sizes() const { return sizes_; }
    const std::vector<std::string>& spellings() const { return spellings_; }

private:
    static constexpr uint32_t NONE = UINT32_MAX;

    // Both trees of a pair lie in one preorder.
    struct Node {
        uint32_t label_start, label_size;  // in labels_, escaped
        uint32_t placeholder;              // or NONE
        uint32_t end;                      // one past its last descendant
        uint32_t parent;                   // or NONE
        uint32_t word;                     // its own word, or NONE
        bool expanded;                     // whether its children are being spelled
    };

    // What an edit knows of a child: its label, and how it is linked or else its own word.
    struct Child {
        enum class Link { none, as_parent, other };
        std::string_view label;
        Link link;
        std::string_view word;

        bool operator<(const Child& other) const;
        bool operator==(const Child& other) const { return !(*this < other || other < *this); }
    };

    void read(std::string_view tree, Marks marks);
    std::string_view label_of(uint32_t node) const;
    bool is_word(uint32_t node) const { return nodes_[node].end == node + 1; }
    template <class Visit>
    void each_linked(Visit visit);

    void add_fragments(uint32_t begin, uint32_t end, std::string_view side);
    void grow(uint32_t node);
    void add_rule(uint32_t text, uint32_t hypothesis);
    void add_edits(uint32_t text, uint32_t hypothesis);
    void list_children(uint32_t parent, std::vector<Child>& children);
    void add_edit(const Child* dropped, const Child* added);
    void list_words();
    bool is_lone(std::string_view word, size_t side) const;
    void add_words();
    void add_paths();
    bool spell_path(uint32_t from, uint32_t to, size_t most, std::string& spelling) const;
    void add_swaps();

    void spell(uint32_t node);
    void spell_label(uint32_t node);
    void spell(const Child* child, bool by_label);
    void emit();
    void charge(uint64_t bytes);
    void close_group(size_t group);

    const Selection& selection_;
    const Vocabulary* wanted_;
    ThreadState* thread_ = nullptr;
    uint64_t spelled_ = 0;

    BracketParser parser_;
    std::vector<Node> nodes_;
    uint32_t hypothesis_ = 0;  // its first node
    TextBuffer labels_;
    std::unordered_map<std::string_view, uint32_t> placeholders_;
    // The hypothesis's nodes that bear each placeholder, as linked lists.
    std::vector<uint32_t> first_bearer_, next_bearer_;

    std::vector<uint32_t> fragment_;  // its expanded nodes, rising
    std::vector<Child> children_[2], edited_[2];
    std::vector<std::string_view> words_[2];
    std::vector<uint32_t> anchors_[2];  // each placeholder's first node in either tree
    std::vector<std::pair<std::string_view, std::string_view>> tagged_[2];

    TextBuffer side_, spelling_;
    std::vector<uint32_t> named_;  // the placeholders in spelling_, by first appearance
    Vocabulary seen_;
    std::array<size_t, GROUPS> sizes_{};
    std::vector<std::string> spellings_;
};

}  // namespace relsvm::rules
