"""Bracketed trees and nothing else, such as the Penn Treebank's ``.mrg`` files."""

import re
from collections.abc import Iterator
from itertools import chain

from relsvm.data.examples import Example
from relsvm.data.labels import as_number
from relsvm.data.trees import Tree
from relsvm.errors import TreeSyntaxError
from relsvm.formats.limits import MAX_LINE_BYTES, too_long
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Row, reworded
from relsvm.formats.source import Source, is_remark

# What follows a tree in a row of a table.
_NEXT_CELL = re.compile(r'\)"?(?:\t *[^\s()]|[,;|])')
_ESCAPED = re.compile(r"\\.")
_BRACKET = re.compile(r"\\.|[()]")
_NEXT_TREE = re.compile(r"\s*\(")
_ROOT = re.compile(r"\(((?:\\.|[^ ()])*)")

Lines = Iterator[tuple[int, str]]


def recognises(source: Source, options: ReadingOptions) -> bool:
    first, *others = source.sample.split("\n")
    if not options.header or not first.lstrip().startswith("(") or _NEXT_CELL.search(first):
        return False
    # A title in brackets is one line, and a header follows it.
    following = next((line for line in others if line and not is_remark(line)), "(")
    return following.lstrip().startswith("(") or first.count("(") != first.count(")")


def rows(source: Source, options: ReadingOptions) -> Iterator[Row]:
    for number, tree in _parsed(source, options.literal_labels):
        root = _ROOT.match(tree.brackets)
        label = root[1] if root else ""
        if options.label_at_root and root:
            if f"({label} " in tree.brackets[1:] and as_number(label) is not None:
                source.note(
                    number, "nodes below the root bear labels too, and the kernel sees them"
                )
            # The kernel must not see the answer.
            tree = Tree(f"(ROOT{tree.brackets[root.end() :]}")
            yield number, Example((tree,)), _ESCAPED.sub(lambda escape: escape[0][1], label)
            continue
        if as_number(label) is not None:
            advice = "if it is the class, label_at_root=True (--label-at-root) reads it"
            source.note(number, "the root's label is a number", advice)
        yield number, Example((tree,)), None


def _parsed(source: Source, literal_labels: bool) -> Iterator[tuple[int, Tree]]:
    for number, text in _trees(source, source.lines()):
        try:
            trees = [(number, Tree(text, literal_labels=literal_labels))]
        except TreeSyntaxError:
            trees = _several(source, number, text, literal_labels)
        yield from trees


def _several(source: Source, line: int, text: str, literal: bool) -> list[tuple[int, Tree]]:
    """Trees that share a line. If one is broken, it is a bad row, and none is taken."""
    trees, start, is_treebank = [], 0, ".mrg" in source.name.lower()
    for end in _ends(text, tabs_part_trees=is_treebank):
        piece = text[start:end]
        try:
            tree = Tree(piece, literal_labels=literal)
        except TreeSyntaxError as error:
            before = start - text.rfind("\n", 0, start) - 1 if error.line == 1 else 0
            cause = reworded(error, f"column {before + error.column}: {error.cause}")
            source.bad_row(line + error.line - 1, cause)
            return []
        trees.append((line + piece.count("\n", 0, piece.find("(")), tree))
        start, line = end, line + piece.count("\n")
    if not is_treebank:
        advice = "for pairs, make a table of text and hypothesis"
        source.note(trees[-1][0], "trees that share a line are separate examples", advice)
    return trees


def _ends(text: str, *, tabs_part_trees: bool) -> Iterator[int]:
    """Where each tree ends. A tab may as well part the two trees of a pair, so that is refused."""
    depth = 0
    for mark in _BRACKET.finditer(text):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        gap = _NEXT_TREE.match(text, mark.end()) if depth == 0 and mark[0] == ")" else None
        if gap and (tabs_part_trees or "\t" not in gap[0]):
            yield mark.end()
    yield len(text)


def _trees(source: Source, lines: Lines, by_margin: bool = False) -> Lines:
    """A tree ends with the line that closes it, or ``by_margin`` before a ( in column 1."""
    pending: list[tuple[int, str]] = []
    depth = size = 0
    for number, line in lines:
        if by_margin and pending and line.startswith("("):
            yield _joined(pending)
            pending, depth, size = [], 0, 0
        if not pending and is_remark(line):
            continue
        pending.append((number, line))
        plain = _ESCAPED.sub("", line) if "\\" in line else line
        depth += plain.count("(") - plain.count(")")
        size += len(line)
        if depth <= 0:
            yield _joined(pending)
            pending, depth, size = [], 0, 0
        elif size > MAX_LINE_BYTES:
            if by_margin:
                raise source.error(pending[0][0], too_long("the tree"))
            break
    if pending and by_margin:
        yield _joined(pending)
    elif pending:  # one tree that is never closed must not take all the others along
        yield from _trees(source, chain(pending, lines), by_margin=True)


def _joined(lines: list[tuple[int, str]]) -> tuple[int, str]:
    return lines[0][0], "".join([line for _, line in lines])
