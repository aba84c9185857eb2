// The bracket notation: reading it, and writing its one canonical spelling.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "text_buffer.hpp"

namespace relsvm {

// svmlight has no escapes, and a bare word there runs to the next bracket, spaces included.
enum class Dialect { standard, svmlight };

// What a label's trailing [name] is taken for.
enum class Marks { keep, drop, literal };

struct SyntaxError : std::runtime_error {
    size_t offset;  // in bytes
    SyntaxError(size_t at, const std::string& cause) : std::runtime_error(cause), offset(at) {}
};

// Well formed, as far as it was read, but past a limit.
struct TreeTooLarge : SyntaxError {
    using SyntaxError::SyntaxError;
};

struct ParsedNode {
    std::string_view label;
    std::string_view placeholder;
    uint32_t arity;  // 0 for a word
    uint32_t end;    // one past its last descendant
};

// Reusable: a parse is valid until the next one, and while its text lives.
class BracketParser {
public:
    // The nodes in preorder; none for the empty tree.
    const std::vector<ParsedNode>& parse(std::string_view text, Dialect dialect, Marks marks);

private:
    struct Open {
        uint32_t node;
        size_t offset;
    };

    void open_node();
    void close_node();
    void add_word();
    void add_node(std::string_view label, std::string_view placeholder);
    std::string_view read_token();
    std::string_view unescape(std::string_view token);
    void skip_space();

    std::string_view text_;
    size_t at_ = 0;
    bool has_backslash_ = false;
    Dialect dialect_ = Dialect::standard;
    Marks marks_ = Marks::keep;
    std::vector<ParsedNode> nodes_;
    std::vector<Open> open_;
    std::string unescaped_;
};

void write_brackets(TextBuffer& out, const std::vector<ParsedNode>& nodes);

// A word or label as the standard dialect spells it.
void append_escaped(TextBuffer& out, std::string_view token, bool is_label);

}  // namespace relsvm
