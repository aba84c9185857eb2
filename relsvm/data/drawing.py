"""Trees as SVG, with linked nodes in matching colours."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape

from relsvm.data.trees import Node, Tree

_CHARACTER_WIDTH, _GAP, _LEVEL_HEIGHT, _BOX_HEIGHT, _MARGIN = 7.3, 14, 38, 20, 8
_UNLINKED = "#e4e4e4"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Tag:
    """How a placeholder is shown."""

    name: str
    colour: str


def colour(number: int) -> str:
    """Pale colours; steps of the golden angle keep any few of them far apart."""
    return f"hsl({(205 + 137.5 * number) % 360:.0f},75%,80%)"


def tags_for(placeholders: Iterable[str]) -> dict[str, Tag]:
    return {name: Tag(name, colour(number)) for number, name in enumerate(placeholders)}


def as_text(text: object) -> str:
    """Anything as character data, for HTML or SVG."""
    return escape(_NOT_XML.sub("\ufffd", str(text)))


def draw_trees(trees: Mapping[str, Tree], tags: Mapping[str, Tag]) -> str:
    """One SVG image of captioned trees, one below the other. Untagged placeholders are grey."""
    shapes: list[str] = []
    width, top = 120.0, _MARGIN
    for caption, tree in trees.items():
        shapes.append(
            f'<text x="{_MARGIN}" y="{top + 10}" text-anchor="start" fill="#666" '
            f'font-family="sans-serif">{as_text(caption)}</text>'
        )
        top += _BOX_HEIGHT
        if root := tree.to_node():
            tree_width, height = _draw(root, tags, top, shapes)
            width, top = max(width, tree_width), top + height
    width += 2 * _MARGIN
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width:.0f}" height="{top}" '
        f'viewBox="0 0 {width:.0f} {top}" font-family="monospace" font-size="12" '
        f'text-anchor="middle"><rect width="100%" height="100%" fill="white"/>'
        f"{''.join(shapes)}</svg>"
    )


def _draw(root: Node, tags: Mapping[str, Tag], top: int, shapes: list[str]) -> tuple[float, int]:
    """Append the tree's shapes, and return its width and height."""
    nodes = list(root.walk())
    label = {node: _label(node, tags) for node in nodes}
    span: dict[Node, float] = {}
    for node in reversed(nodes):
        span[node] = max(_width(label[node]) + _GAP, sum(span[child] for child in node.children))

    left, y = {root: float(_MARGIN)}, {root: top}
    for node in nodes:
        start = left[node] + (span[node] - sum(span[child] for child in node.children)) / 2
        for child in node.children:
            left[child], y[child] = start, y[node] + _LEVEL_HEIGHT
            start += span[child]
    x: dict[Node, float] = {}
    for node in reversed(nodes):
        reach = (span[node] - _width(label[node]) - _GAP) / 2
        centre = left[node] + span[node] / 2
        wanted = (x[node.children[0]] + x[node.children[-1]]) / 2 if node.children else centre
        x[node] = min(max(wanted, centre - reach), centre + reach)

    edges = "".join(
        f"M{x[node]:.0f} {y[node] + _BOX_HEIGHT}L{x[child]:.0f} {y[child]}"
        for node in nodes
        for child in node.children
    )
    shapes.append(f'<path d="{edges}" stroke="#999" fill="none"/>')
    for node in nodes:
        if node.placeholder is not None:
            fill = tags[node.placeholder].colour if node.placeholder in tags else _UNLINKED
            box = _width(label[node]) + 8
            shapes.append(
                f'<rect x="{x[node] - box / 2:.0f}" y="{y[node]}" width="{box:.0f}" '
                f'height="{_BOX_HEIGHT}" rx="5" fill="{fill}"/>'
            )
        style = ' font-weight="bold"' if node.is_word else ""
        shapes.append(
            f'<text x="{x[node]:.0f}" y="{y[node] + 14}"{style}>{as_text(label[node])}</text>'
        )
    return span[root], max(y.values()) - top + _LEVEL_HEIGHT


def _label(node: Node, tags: Mapping[str, Tag]) -> str:
    if node.placeholder is None:
        return node.label
    tag = tags.get(node.placeholder)
    return f"{node.label}[{tag.name if tag else node.placeholder}]"


def _width(text: str) -> float:
    return _CHARACTER_WIDTH * sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
