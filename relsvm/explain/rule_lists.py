"""Lists of rules, each under its heading, as plain text and as a page that draws them."""

import re
from collections.abc import Mapping, Sequence

from relsvm._util.terminal import terminal_safe
from relsvm.data.drawing import as_text, draw_trees, tags_for
from relsvm.data.trees import Tree
from relsvm.explain.evidence import RuleRecord
from relsvm.explain.page import excerpts_html, page_of, styled

# A label or word with its escapes, and the bracket that opens its children.
_SYMBOL = re.compile(r"((?:\\.|[^\s()\\])*)\(|((?:\\.|[^\s()\\])+)|(\))", re.ASCII | re.DOTALL)
_PLACEHOLDER = re.compile(r"(?<!\\)\[[Q-Z]\d*\]$")
_DRAWN = ("fragments", "rules", "edits")
LEGEND = (
    "“9 of 10” counts the training examples that have a rule, and those of the class among them. "
    "X and Y are linked words or spans, and ‹noun› is any noun. The text is left of ⇒."
)


def rules_text(lists: Mapping[str, Sequence[RuleRecord]], examples: int = 1) -> str:
    """With so many of each rule's ``examples``."""
    lines = []
    for heading, rules in lists.items():
        width = max((len(rule.seen) for rule in rules), default=0)
        lines += ["", heading]
        if not rules:
            lines.append("  (no rule)")
        for rule in rules:
            start = f"  {rule.seen:>{width}}" + (
                "" if rule.weight is None else f"  {rule.weight:+.3f}"
            )
            lines.append(f"{start}  {rule.reading}")
            below = [] if rule.spelling in rule.reading else [f"spelled: {rule.spelling}"]
            below += [" | ".join(map(str, own.texts.values())) for own in rule.examples[:examples]]
            if rule.sighting and rule.sighting.example and not rule.examples:
                below.append(f"example: {rule.sighting.example}")
            lines += [f"{'':{len(start)}}    {line}" for line in below if examples]
    return "\n".join(map(terminal_safe, lines[1:]))


def rules_page(lists: Mapping[str, Sequence[RuleRecord]], note: str = "") -> str:
    """One page that needs no other file and runs no script."""
    sections = (
        f"<h2>{as_text(heading)}</h2>{''.join(rule_html(rule, drawn=True) for rule in rules)}"
        for heading, rules in lists.items()
    )
    return page_of(
        "Rules",
        styled(f'<h1>Rules</h1><p class="note">{LEGEND} {as_text(note)}</p>{"".join(sections)}'),
    )


def rule_html(rule: RuleRecord, drawn: bool = False, tag: str = "") -> str:
    """It opens to show the examples. ``tag`` is HTML that stands before its reading."""
    counts = ", ".join(f"{n:,} {label}" for label, n in (rule.counts or {}).items() if n)
    notes = [counts, "" if rule.weight is None else f"weight {rule.weight:+.3f}"]
    if rule.folded:
        notes.append(f"with {len(rule.folded)} more on nearly the same examples")
    trees = trees_in(rule.spelling) if drawn and rule.group in _DRAWN else []
    tags = tags_for(dict.fromkeys(name for tree in trees for name in tree.placeholders))
    drawing = "<span>⇒</span>".join(draw_trees({"": tree}, tags) for tree in trees)
    return (
        f'<details class="item" data-label="{as_text(rule.label)}"><summary><span class="count">'
        f"{rule.seen}</span> {tag} {as_text(rule.reading)}</summary>"
        f'<p class="note"><code>{as_text(rule.spelling)}</code> · '
        f"{as_text(' · '.join(filter(None, notes)))}</p>"
        f'<div class="rule">{drawing}</div>'
        f"{''.join(excerpts_html(example.texts) for example in rule.examples)}</details>"
    )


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
