#include "subtrees.hpp"

#include "../brackets.hpp"
#include "blame.hpp"

namespace relsvm::partial {
namespace {

bool has_kelp_prefix(std::string_view label) {
    for (std::string_view prefix : {"LEX##", "POS##", "SYNT##", "COMP##"})
        if (label.substr(0, prefix.size()) == prefix) return true;
    return false;
}

}  // namespace

class SubtreesBuilder {
public:
    explicit SubtreesBuilder(Subtrees& forest) : forest_(forest) {}

    void add_tree(std::string_view text, bool roots_only) {
        const Parse& parse = parser_.parse(text, Dialect::standard, Marks::literal);
        require_within(forest_.nodes_.size() + forest_.lists.size() + 2 * parse.size(), NONE - 1,
                       "nodes in all");
        tags_.assign(parse.size(), {});
        for (size_t at = 0; at < parse.size(); ++at)
            for (size_t child = at + 1; child < parse[at].end; child = parse[child].end)
                tags_[child] = parse[at].label;
        positions_.resize(parse.size());
        for (size_t at = parse.size(); at-- > 0;) {
            positions_[at] = add_node(parse, at);
            node_at(positions_[at]).count += !roots_only || at == 0;
        }
        forest_.starts_.push_back(forest_.nodes_.size());
    }

private:
    using Parse = std::vector<ParsedNode>;

    TreeNode& node_at(uint32_t position) {
        return forest_.nodes_[forest_.starts_.back() + position];
    }

    uint32_t add_node(const Parse& parse, size_t at) {
        children_.clear();
        for (size_t child = at + 1; child < parse[at].end; child = parse[child].end)
            children_.push_back(positions_[child]);
        uint32_t list = NONE;
        for (size_t child = children_.size(); child-- > 0;) {
            const List longer{node_at(children_[child]).subtree, list};
            list = lists_.intern(joined(longer.head, longer.tail));
            if (list == forest_.lists.size()) forest_.lists.push_back(longer);
        }

        spelling_ = parse[at].label;
        if (children_.empty() && !has_kelp_prefix(spelling_))
            spelling_.append("\xFF").append(tags_[at]);
        const uint32_t symbol = forest_.symbols.intern(spelling_);
        const uint32_t subtree = subtrees_.intern(joined(symbol, list));
        if (subtree == forest_.subtrees.size()) {
            forest_.subtrees.push_back({symbol, list});
            newest_.push_back(0);
        }
        if (newest_[subtree] <= forest_.starts_.back()) {
            forest_.nodes_.push_back({subtree, 0, parse[at].arity, forest_.children_.size()});
            forest_.children_.insert(forest_.children_.end(), children_.begin(), children_.end());
            newest_[subtree] = forest_.nodes_.size();
        }
        return static_cast<uint32_t>(newest_[subtree] - 1 - forest_.starts_.back());
    }

    Subtrees& forest_;
    BracketParser parser_;
    Numbering subtrees_, lists_;
    std::vector<size_t> newest_;  // by subtree, one past its newest node
    std::vector<std::string_view> tags_;
    std::vector<uint32_t> positions_, children_;
    std::string spelling_;
};

Subtrees::Subtrees(const std::vector<std::string_view>& trees, bool roots_only,
                   ThreadState& thread) {
    SubtreesBuilder builder(*this);
    for (std::string_view tree : trees) {
        naming_examples(size(), -1, [&] { builder.add_tree(tree, roots_only); });
        thread.tick(16 * tree.size() + 1);
    }
}

}  // namespace relsvm::partial
