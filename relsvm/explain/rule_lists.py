"""Lists of rules, each under its heading, as plain text and as a page that draws them."""

import re
from collections.abc import Mapping, Sequence

from relsvm._util.terminal import terminal_safe
from relsvm.data.drawing import as_text, draw_trees, tags_for
from relsvm.data.trees import Tree
from relsvm.explain.page import page_of, styled
from relsvm.explain.rules import Rule

# A label or word with its escapes, and the bracket that opens its children.
_SYMBOL = re.compile(r"((?:\\.|[^\s()\\])*)\(|((?:\\.|[^\s()\\])+)|(\))", re.ASCII | re.DOTALL)
_PLACEHOLDER = re.compile(r"(?<!\\)\[[Q-Z]\d*\]$")
# In the other groups a bracket is a word of a sentence, or a part of a feature's name.
_OF_TREES = ("fragments", "rules", "edits")


def rules_text(lists: Mapping[str, Sequence[Rule]], counted: str) -> str:
    """``counted`` says what a rule's count is of."""
    lines = []
    for heading, rules in lists.items():
        examples = [terminal_safe(rule.example) for rule in rules]
        width = max(map(len, ["example", *examples]))
        lines += ["", heading, f"   weight  {counted}  {'example':<{width}}  rule"]
        lines += [
            f"  {rule.weight:+7.3f}  {rule.examples:>{len(counted)},}  {example:<{width}}  "
            + rule.spelling
            for rule, example in zip(rules, examples, strict=True)
        ]
    return "\n".join(map(terminal_safe, lines[1:]))


def rules_page(lists: Mapping[str, Sequence[Rule]], counted: str) -> str:
    """One page that needs no other file and runs no script."""
    head = (
        f'<tr><th class="number">weight</th><th class="number">{counted}</th>'
        "<th>example</th><th>rule</th></tr>"
    )
    sections = (
        f'<h2>{as_text(heading)}</h2><table class="rules">{head}{"".join(map(_row, rules))}</table>'
        for heading, rules in lists.items()
    )
    note = (
        '<p class="note">The text is on the left of ⇒ and the hypothesis on the right. Nodes of '
        "one colour are linked, * is any label, … is any children, and ′ marks a changed child.</p>"
    ) * any(rule.group in _OF_TREES for rules in lists.values() for rule in rules)
    return page_of("Rules", styled(f"<h1>The rules that weigh most</h1>{note}{''.join(sections)}"))


def trees_in(spelling: str) -> list[Tree]:
    """A fragment's tree, or a rule's two. A lone word has none."""
    trees: list[str] = []
    depth, childless = 0, False
    for match in _SYMBOL.finditer(spelling):
        parent, leaf, closing = match.groups()
        if parent is not None:
            if depth == 0:
                trees.append("")
            trees[-1] += "(*[X]" if parent == "[X]" and depth == 0 else f"({parent}"
            depth += 1
        elif depth and closing:
            # A child without a label is spelled as nothing.
            trees[-1] += "(*))" if childless else closing
            depth -= 1
        elif depth:
            # A word cannot bear a placeholder, so an open node gets something below it.
            trees[-1] += f"({leaf} …)" if _PLACEHOLDER.search(leaf[1:]) else f"({leaf})"
        childless = parent is not None
    return list(map(Tree, trees))


def _row(rule: Rule) -> str:
    trees = trees_in(rule.spelling) if rule.group in _OF_TREES else []
    tags = tags_for(dict.fromkeys(name for tree in trees for name in tree.placeholders))
    drawn = "<span>⇒</span>".join(draw_trees({"": tree}, tags) for tree in trees)
    return (
        f'<tr><td class="number">{rule.weight:+.3f}</td><td class="number">{rule.examples:,}</td>'
        f'<td class="note">{as_text(rule.example)}</td><td><code>{as_text(rule.spelling)}</code>'
        f'<div class="rule">{drawn}</div></td></tr>'
    )
