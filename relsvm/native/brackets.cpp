#include "brackets.hpp"

#include "limits.hpp"

namespace relsvm {
namespace {

constexpr size_t USUAL_NODES = 128;

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool ends_token(char c) { return c <= ')' && (c == '(' || c == ')' || is_space(c)); }
bool is_escapable(char c) { return ends_token(c) || c == '\\' || c == '['; }

bool is_name_byte(char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
           static_cast<unsigned char>(c) >= 0x80;
}

// Where the "[" of a trailing "[name]" stands, or npos. A label needs something before it.
size_t suffix_start(std::string_view label) {
    if (label.size() < 4 || label.back() != ']') return label.npos;
    size_t at = label.size() - 2;
    while (at > 0 && is_name_byte(label[at])) --at;
    return at > 0 && at < label.size() - 2 && label[at] == '[' ? at : label.npos;
}

bool is_escaped(std::string_view token, size_t at) {
    size_t backslashes = 0;
    while (backslashes < at && token[at - 1 - backslashes] == '\\') ++backslashes;
    return backslashes % 2 == 1;
}

}  // namespace

const std::vector<ParsedNode>& BracketParser::parse(std::string_view text, Dialect dialect,
                                                    Marks marks) {
    text_ = text;
    at_ = 0;
    dialect_ = dialect;
    marks_ = marks;
    nodes_.clear();
    open_.clear();
    nodes_.reserve(USUAL_NODES);
    open_.reserve(USUAL_NODES);
    has_backslash_ = text.find('\\') != text.npos;
    unescaped_.clear();
    // Labels point into it, so it must never move.
    if (has_backslash_) unescaped_.reserve(text.size());

    skip_space();
    if (at_ == text_.size()) return nodes_;
    if (text_[at_] != '(') throw SyntaxError(at_, "a tree starts with '('");
    do {
        if (at_ == text_.size()) throw SyntaxError(open_.back().offset, "this '(' is never closed");
        if (text_[at_] == '(') open_node();
        else if (text_[at_] == ')') close_node();
        else add_word();
        skip_space();
    } while (!open_.empty());

    if (at_ == text_.size()) return nodes_;
    if (text_[at_] == ')') throw SyntaxError(at_, "this ')' closes nothing");
    if (text_[at_] == '(')
        throw SyntaxError(at_, "a second tree starts here, where one is expected");
    throw SyntaxError(at_, "text follows the end of the tree");
}

void BracketParser::open_node() {
    const size_t offset = at_++;
    skip_space();
    std::string_view label = read_token();
    const size_t after_label = at_;
    skip_space();
    if (at_ < text_.size() && text_[at_] == ')') {
        if (label.empty() && !open_.empty())
            throw SyntaxError(offset, "'()' has no label and no word");
        if (at_ > after_label && dialect_ == Dialect::standard)
            throw SyntaxError(offset, "this node has a label but no word");
        if (!label.empty()) add_node(unescape(label), {});
        ++at_;
        return;
    }
    std::string_view placeholder;
    const size_t suffix = marks_ == Marks::literal ? label.npos : suffix_start(label);
    if (suffix != label.npos && !(dialect_ == Dialect::standard && is_escaped(label, suffix))) {
        if (marks_ == Marks::keep)
            placeholder = label.substr(suffix + 1, label.size() - suffix - 2);
        label = label.substr(0, suffix);
    }
    if (open_.size() == MAX_DEPTH)
        throw TreeTooLarge(offset,
                           "the tree is deeper than the limit of " + std::to_string(MAX_DEPTH));
    add_node(unescape(label), placeholder);
    open_.push_back({static_cast<uint32_t>(nodes_.size() - 1), offset});
}

void BracketParser::close_node() {
    nodes_[open_.back().node].end = static_cast<uint32_t>(nodes_.size());
    open_.pop_back();
    ++at_;
}

void BracketParser::add_word() {
    const size_t start = at_;
    std::string_view word = read_token();
    if (dialect_ == Dialect::svmlight) {
        for (skip_space(); !read_token().empty(); skip_space())
            word = text_.substr(start, at_ - start);
    }
    if (at_ < text_.size() && text_[at_] == '(' && at_ == start + word.size())
        throw SyntaxError(at_, "a '(' inside a word; write it as \\( or -LRB-");
    add_node(unescape(word), {});
}

void BracketParser::add_node(std::string_view label, std::string_view placeholder) {
    if (nodes_.size() == MAX_NODES)
        throw TreeTooLarge(
            at_, "the tree has more nodes than the limit of " + std::to_string(MAX_NODES));
    if (!open_.empty()) ++nodes_[open_.back().node].arity;
    nodes_.push_back({label, placeholder, 0, static_cast<uint32_t>(nodes_.size() + 1)});
}

std::string_view BracketParser::read_token() {
    const size_t start = at_, size = text_.size();
    const bool escapes = has_backslash_ && dialect_ == Dialect::standard;
    size_t at = start;
    for (; at < size && !ends_token(text_[at]); ++at) {
        if (text_[at] == '\\' && escapes && at + 1 < size && is_escapable(text_[at + 1])) ++at;
    }
    at_ = at;
    return text_.substr(start, at - start);
}

std::string_view BracketParser::unescape(std::string_view token) {
    if (!has_backslash_ || dialect_ == Dialect::svmlight) return token;
    const size_t start = unescaped_.size();
    for (size_t at = 0; at < token.size(); ++at) {
        if (token[at] == '\\' && at + 1 < token.size() && is_escapable(token[at + 1])) ++at;
        unescaped_ += token[at];
    }
    return std::string_view(unescaped_).substr(start);
}

void BracketParser::skip_space() {
    while (at_ < text_.size() && is_space(text_[at_])) ++at_;
}

void append_escaped(TextBuffer& out, std::string_view token, bool is_label) {
    bool plain = true;
    for (char c : token) plain &= (c > ')') & (c != '\\') & (c != '[');
    if (plain) return void(out += token);
    const size_t suffix = is_label ? suffix_start(token) : token.npos;
    for (size_t at = 0; at < token.size(); ++at) {
        const char c = token[at];
        // A backslash that could not be taken for an escape stays single, as in the Treebank's
        // 1\/2.
        const bool ambiguous = c == '\\' && (at + 1 == token.size() || is_escapable(token[at + 1]));
        if (ends_token(c) || ambiguous || at == suffix) out += '\\';
        out += c;
    }
}

void write_brackets(TextBuffer& out, const std::vector<ParsedNode>& nodes) {
    std::vector<uint32_t> ends;
    ends.reserve(32);
    for (uint32_t i = 0; i < nodes.size(); ++i) {
        const ParsedNode& node = nodes[i];
        if (i > 0) out += ' ';
        // A bare word under an empty label would be read back as that label.
        const bool bracketed = node.arity > 0 || i == 0 || nodes[i - 1].label.empty();
        if (bracketed) {
            out += '(';
            ends.push_back(node.end);
        }
        append_escaped(out, node.label, node.arity > 0);
        if (!node.placeholder.empty()) out.append("[").append(node.placeholder).append("]");
        for (; !ends.empty() && ends.back() == i + 1; ends.pop_back()) out += ')';
    }
}

}  // namespace relsvm
