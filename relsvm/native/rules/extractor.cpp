#include "extractor.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

#include "../limits.hpp"
#include "key.hpp"

namespace relsvm::rules {
namespace {

constexpr std::string_view NAMES = "XYZWVUTSRQ", ARROW = " ⇒ ", OTHERS = "…", CHANGED = "′";
// The longest paths between two anchors that make a rule.
constexpr size_t TEXT_STEPS = 4, HYPOTHESIS_STEPS = 3;

template <class T>
void make_set(std::vector<T>& items) {
    std::sort(items.begin(), items.end());
    items.erase(std::unique(items.begin(), items.end()), items.end());
}

// There are at least two pieces, and any text may stand between them.
bool matches(const std::vector<std::string>& pieces, std::string_view text) {
    const std::string &first = pieces.front(), &last = pieces.back();
    if (text.size() < first.size() + last.size() || text.substr(0, first.size()) != first ||
        text.substr(text.size() - last.size()) != last)
        return false;
    text = text.substr(first.size(), text.size() - first.size() - last.size());
    for (auto piece = pieces.begin() + 1; piece + 1 != pieces.end(); ++piece) {
        const size_t at = text.find(*piece);
        if (at == text.npos) return false;
        text.remove_prefix(at + piece->size());
    }
    return true;
}

}  // namespace

bool Extractor::Child::operator<(const Child& other) const {
    return std::tie(label, link, word) < std::tie(other.label, other.link, other.word);
}

// Each text node with each hypothesis node that bears the same placeholder.
template <class Visit>
void Extractor::each_linked(Visit visit) {
    first_bearer_.assign(placeholders_.size(), NONE);
    next_bearer_.resize(nodes_.size());
    for (uint32_t node = static_cast<uint32_t>(nodes_.size()); node-- > hypothesis_;)
        if (nodes_[node].placeholder != NONE)
            next_bearer_[node] = std::exchange(first_bearer_[nodes_[node].placeholder], node);
    for (uint32_t text = 0; text < hypothesis_; ++text) {
        if (nodes_[text].placeholder == NONE) continue;
        for (uint32_t at = first_bearer_[nodes_[text].placeholder]; at != NONE;
             at = next_bearer_[at])
            visit(text, at);
    }
}

void Extractor::extract(const std::string_view* trees, size_t count, bool is_pair,
                        ThreadState& thread) {
    thread_ = &thread;
    spelled_ = 0;
    sizes_ = {};
    seen_.clear();
    spellings_.clear();
    nodes_.clear();
    labels_.clear();
    placeholders_.clear();

    for (size_t slot = 0; slot < count; ++slot) {
        const uint32_t begin = hypothesis_ = static_cast<uint32_t>(nodes_.size());
        read(trees[slot], is_pair ? Marks::keep : Marks::literal);
        std::string side;
        if (is_pair) side = slot ? "hypothesis: " : "text: ";
        else if (slot) side = "tree " + std::to_string(slot) + ": ";
        if (selection_.fragments) add_fragments(begin, static_cast<uint32_t>(nodes_.size()), side);
    }
    close_group(0);
    if (!is_pair) return;
    if (selection_.rules)
        each_linked([&](uint32_t text, uint32_t other) { add_rule(text, other); });
    close_group(1);
    if (selection_.edits)
        each_linked([&](uint32_t text, uint32_t other) { add_edits(text, other); });
    close_group(2);
    if (selection_.words || selection_.swaps) list_words();
    if (selection_.words) add_words();
    close_group(3);
    if (selection_.paths) add_paths();
    close_group(4);
    if (selection_.swaps) add_swaps();
    close_group(5);
}

void Extractor::read(std::string_view tree, Marks marks) {
    charge(tree.size());
    const uint32_t begin = static_cast<uint32_t>(nodes_.size());
    for (const ParsedNode& parsed : parser_.parse(tree, Dialect::standard, marks)) {
        const uint32_t start = static_cast<uint32_t>(labels_.size());
        if (parsed.label == OTHERS) labels_ += '\\';
        append_escaped(labels_, parsed.label, true);
        uint32_t placeholder = NONE;
        if (!parsed.placeholder.empty()) {
            const uint32_t next = static_cast<uint32_t>(placeholders_.size());
            placeholder = placeholders_.try_emplace(parsed.placeholder, next).first->second;
            require_within(placeholders_.size(), MAX_PLACEHOLDERS, "placeholders");
        }
        nodes_.push_back({start, static_cast<uint32_t>(labels_.size()) - start, placeholder,
                          begin + parsed.end, NONE, NONE, false});
    }
    for (uint32_t node = begin; node < nodes_.size(); ++node) {
        for (uint32_t child = node + 1; child < nodes_[node].end; child = nodes_[child].end) {
            nodes_[child].parent = node;
            if (is_word(child)) nodes_[node].word = child;
            else if (nodes_[child].end == child + 2) nodes_[node].word = child + 1;
        }
    }
}

std::string_view Extractor::label_of(uint32_t node) const {
    return {labels_.data() + nodes_[node].label_start, nodes_[node].label_size};
}

void Extractor::add_fragments(uint32_t begin, uint32_t end, std::string_view side) {
    side_.clear();
    side_ += side;
    for (uint32_t root = begin; root < end; ++root)
        if (!is_word(root)) grow(root);
}

// A fragment grows in preorder only, so each is reached once.
void Extractor::grow(uint32_t node) {
    nodes_[node].expanded = true;
    fragment_.push_back(node);
    spelling_.append_padded(side_);
    spell(fragment_[0]);
    emit();
    for (size_t at = 0, size = fragment_.size(); at < size && size < selection_.fragments; ++at) {
        const uint32_t parent = fragment_[at];
        for (uint32_t child = parent + 1; child < nodes_[parent].end; child = nodes_[child].end)
            if (child > node && !is_word(child)) grow(child);
    }
    fragment_.pop_back();
    nodes_[node].expanded = false;
}

void Extractor::add_rule(uint32_t text, uint32_t hypothesis) {
    nodes_[text].expanded = nodes_[hypothesis].expanded = true;
    spell(text);
    spelling_ += ARROW;
    spell(hypothesis);
    emit();
    nodes_[text].expanded = nodes_[hypothesis].expanded = false;
}

void Extractor::add_edits(uint32_t text, uint32_t hypothesis) {
    list_children(text, children_[0]);
    list_children(hypothesis, children_[1]);
    // Against a tag, every child of a phrase would seem edited.
    if (children_[0].empty() || children_[1].empty()) return;
    for (size_t side : {0, 1}) {
        const std::vector<Child>&own = children_[side], &other = children_[1 - side];
        edited_[side].clear();
        std::set_difference(own.begin(), own.end(), other.begin(), other.end(),
                            std::back_inserter(edited_[side]));
    }
    for (size_t side : {0, 1}) {
        const std::vector<Child>& others = edited_[1 - side];
        for (const Child& child : edited_[side]) {
            const auto [first, last] = std::equal_range(
                others.begin(), others.end(), child,
                [](const Child& left, const Child& right) { return left.label < right.label; });
            if (first == last) add_edit(side ? nullptr : &child, side ? &child : nullptr);
            for (auto added = first; side == 0 && added != last; ++added) add_edit(&child, &*added);
        }
    }
}

void Extractor::list_children(uint32_t parent, std::vector<Child>& children) {
    children.clear();
    for (uint32_t at = parent + 1; at < nodes_[parent].end; at = nodes_[at].end) {
        const Node& node = nodes_[at];
        Child child{label_of(at), Child::Link::none, {}};
        if (node.placeholder == nodes_[parent].placeholder) child.link = Child::Link::as_parent;
        else if (node.placeholder != NONE) child.link = Child::Link::other;
        else if (node.word != NONE) child.word = label_of(node.word);
        charge(1 + child.label.size() + child.word.size());
        if (!is_word(at)) children.push_back(child);
    }
    make_set(children);
}

void Extractor::add_edit(const Child* dropped, const Child* added) {
    for (const bool by_label : {true, false}) {
        spell(dropped, by_label);
        spelling_ += ')';
        spelling_ += ARROW;
        spell(added, by_label);
        if (dropped && added && by_label) spelling_ += CHANGED;
        spelling_ += ')';
        emit();
    }
}

void Extractor::list_words() {
    for (auto& words : words_) words.clear();
    for (uint32_t node = 0; node < nodes_.size(); ++node)
        if (is_word(node)) words_[node >= hypothesis_].push_back(label_of(node));
    for (auto& words : words_) make_set(words);
}

bool Extractor::is_lone(std::string_view word, size_t side) const {
    return !std::binary_search(words_[1 - side].begin(), words_[1 - side].end(), word);
}

void Extractor::add_words() {
    for (size_t side : {0, 1}) {
        for (const std::string_view word : words_[side]) {
            if (!is_lone(word, side)) continue;
            spelling_ += side ? "only in the hypothesis: " : "only in the text: ";
            spelling_ += word;
            emit();
        }
    }
}

void Extractor::add_paths() {
    for (auto& anchors : anchors_) anchors.assign(placeholders_.size(), NONE);
    for (uint32_t node = static_cast<uint32_t>(nodes_.size()); node--;)
        if (nodes_[node].placeholder != NONE)
            anchors_[node >= hypothesis_][nodes_[node].placeholder] = node;
    std::vector<std::pair<uint32_t, uint32_t>> shared;  // in the hypothesis, and in the text
    for (size_t name = 0; name < placeholders_.size(); ++name)
        if (anchors_[0][name] != NONE && anchors_[1][name] != NONE)
            shared.emplace_back(anchors_[1][name], anchors_[0][name]);
    std::sort(shared.begin(), shared.end());
    std::string before, after;
    for (auto x = shared.begin(); x != shared.end(); ++x) {
        for (auto y = x + 1; y != shared.end(); ++y) {
            charge(1);
            if (!spell_path(x->first, y->first, HYPOTHESIS_STEPS, after)) continue;
            charge(after.size());
            if (!spell_path(x->second, y->second, TEXT_STEPS, before) || before == after) continue;
            spelling_.append(before).append(ARROW).append(after);
            emit();
        }
    }
}

// False if the path has more steps than `most`.
bool Extractor::spell_path(uint32_t from, uint32_t to, size_t most, std::string& spelling) const {
    std::array<uint32_t, TEXT_STEPS> up{}, down{};
    size_t ups = 0, downs = 0;
    // In preorder the later of two nodes is never above the other.
    for (uint32_t left = from, right = to; left != right;) {
        if (ups + downs == most) return false;
        if (left > right) up[ups++] = std::exchange(left, nodes_[left].parent);
        else down[downs++] = std::exchange(right, nodes_[right].parent);
    }
    spelling = "X";
    const auto step = [&](std::string_view arrow, uint32_t lower, uint32_t reached) {
        const Node& node = nodes_[reached];
        const bool has_word = node.placeholder == NONE && node.word != NONE;
        spelling.append(arrow).append(label_of(lower)).append(" ");
        spelling += reached == to ? "Y" : has_word ? label_of(node.word) : "_";
    };
    for (size_t at = 0; at < ups; ++at) step(" ←", up[at], nodes_[up[at]].parent);
    while (downs--) step(" →", down[downs], down[downs]);
    return true;
}

void Extractor::add_swaps() {
    for (auto& tagged : tagged_) tagged.clear();
    for (uint32_t tag = 0; tag < nodes_.size(); ++tag) {
        const size_t side = tag >= hypothesis_;
        const Node& node = nodes_[tag];
        if (node.end != tag + 2 || node.parent == NONE || !is_lone(label_of(tag + 1), side))
            continue;
        tagged_[side].emplace_back(label_of(tag), label_of(tag + 1));
        if (!side) continue;
        spelling_.append("added as ").append(label_of(node.parent)).append(": ");
        spelling_ += label_of(tag + 1);
        emit();
    }
    for (auto& tagged : tagged_) make_set(tagged);
    for (const auto& dropped : tagged_[0]) {
        const auto [first, last] = std::equal_range(
            tagged_[1].begin(), tagged_[1].end(), dropped,
            [](const auto& left, const auto& right) { return left.first < right.first; });
        for (auto added = first; added != last; ++added) {
            spelling_.append(dropped.second).append(ARROW).append(added->second);
            emit();
        }
    }
}

inline void Extractor::spell_label(uint32_t at) {
    const Node& node = nodes_[at];
    spelling_.append_padded(label_of(at));
    if (node.placeholder != NONE) {
        const size_t number =
            std::find(named_.begin(), named_.end(), node.placeholder) - named_.begin();
        if (number == named_.size()) named_.push_back(node.placeholder);
        spelling_ += '[';
        if (number < NAMES.size()) spelling_ += NAMES[number];
        else spelling_ += 'X' + std::to_string(number);
        spelling_ += ']';
    }
}

// Of an expanded node.
void Extractor::spell(uint32_t at) {
    spell_label(at);
    for (uint32_t child = at + 1; child < nodes_[at].end; child = nodes_[child].end) {
        spelling_ += child == at + 1 ? '(' : ' ';
        if (nodes_[child].expanded) spell(child);
        else spell_label(child);
    }
    spelling_ += ')';
}

// One side of an edit, but for its last bracket.
void Extractor::spell(const Child* child, bool by_label) {
    spelling_ += "[X](";
    spelling_ += OTHERS;
    if (!child) return;
    spelling_ += ' ';
    spelling_ += child->label;
    if (by_label) return;
    if (child->link != Child::Link::none) {
        spelling_ += child->link == Child::Link::as_parent ? "[X]" : "[Y]";
    } else if (!child->word.empty()) {
        spelling_ += '(';
        spelling_ += child->word;
        spelling_ += ')';
    }
}

void Extractor::emit() {
    charge(spelling_.size());
    const uint64_t key = key_of(spelling_);
    const auto& patterns = selection_.patterns;
    const bool is_excluded = (!selection_.excluded.keys().empty() && selection_.excluded.has(key)) ||
                             std::any_of(patterns.begin(), patterns.end(),
                                         [&](const auto& own) { return matches(own, spelling_); });
    if (!is_excluded && seen_.insert(key) && wanted_ && wanted_->has(key))
        spellings_.emplace_back(spelling_);
    spelling_.clear();
    named_.clear();
}

void Extractor::charge(uint64_t bytes) {
    require_within(spelled_ += bytes, MAX_SPELLED_BYTES, "bytes of rules to spell");
    thread_->tick(bytes);
}

void Extractor::close_group(size_t group) {
    sizes_[group] = keys().size();
    for (size_t earlier = 0; earlier < group; ++earlier) sizes_[group] -= sizes_[earlier];
}

}  // namespace relsvm::rules
