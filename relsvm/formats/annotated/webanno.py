"""WebAnno TSV 3, as INCEpTION and WebAnno export it: a line for each token, a column a feature."""

import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from relsvm.data.documents import Segment
from relsvm.formats.annotated.drafts import Draft, Placed
from relsvm.formats.offsets import from_utf16
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import quoted
from relsvm.formats.source import Source

_TOKEN = re.compile(r"(([0-9]+)-[0-9]+(\.[0-9]+)?)\t([0-9]{1,9})-([0-9]{1,9})\t([^\t]*)\t?(.*)")
_STACKED = re.compile(r"(?:\\.|[^\\|])+")
_VALUE = re.compile(r"((?:\\.|[^\\\[])*)(?:\[([0-9]+)\])?")
_GOVERNOR = re.compile(r"([0-9.-]+)(?:\[([0-9]+)_([0-9]+)\])?")
# How the header declares a layer of each kind.
_SPANS, _CHAINS, _RELATIONS = "#T_SP=", "#T_CH=", "#T_RL="
_OF_MENTIONS = re.compile(r"custom\.|NamedEntity")
_LABELS = ("value", "label", "type", "category", "relation", "kind", "tag")
_NO_LABELS = ("identifier", "id", "comment", "comments", "note", "notes", "remark")
# White space between tokens is not in the file, so its length is bounded.
_WIDEST_GAP = 1000


class _Layer(NamedTuple):
    """``label`` is the column of its types, if any. A relation's ``base`` is a span layer.

    The column ``last`` is filled wherever a token has an annotation of this layer.
    """

    name: str
    label: int | None
    last: int
    base: str | None


def recognises(source: Source, options: ReadingOptions) -> bool:
    return next(source.filled_lines())[1].upper().startswith("#FORMAT=WEBANNO TSV 3")


def documents(source: Source, options: ReadingOptions) -> Iterator[Placed]:
    layers, width = _layers(source)
    draft = Draft(source, 1, os.path.splitext(source.title)[0])
    spans: dict[Any, list[Any]] = {}
    names: dict[Any, Any] = {}  # of each mention, by its layer, token and number
    arcs = []
    for line, token, start, end, cells in _tokens(draft):
        if len(cells) < width:
            raise source.error(
                line, f"the header has {width} features, and this token {len(cells)}"
            )
        for layer in (own for own in layers if cells[own.last] not in ("_", "")):
            stacked = _STACKED.findall(cells[layer.last])
            labels = _labels(layer, cells, len(stacked))
            if not layer.base:
                for label, number in labels:
                    name = layer.name, number or token
                    spans.setdefault(name, [line, start, end, label])[2] = end
                    names[layer.name, token, number] = name
                    names.setdefault((layer.name, token, None), name)
            elif len(labels) == len(stacked):
                arcs += [(line, layer, token, *own) for own in zip(stacked, labels, strict=True)]
            else:
                source.bad_row(line, "its relations and their labels differ in number")
    for name, (line, start, end, label) in spans.items():
        if start < end:
            draft.mention(name, [(start, end)], label, line=line)
    is_labelled = any(label for *_, (label, _) in arcs)
    for line, layer, token, cell, (label, _) in arcs:
        found = _GOVERNOR.fullmatch(cell)
        ends = ((found[1], found[2]), (token, found[3])) if found else ()
        known = [names.get((layer.base, own, None if n == "0" else n)) for own, n in ends]
        if known and all(known):
            label = label or (None if is_labelled else _short(layer.name))
            draft.relation(known[0], known[1], label, line=line)
        else:
            source.bad_row(line, f"the relation from {quoted(cell)} lacks a span at an end")
    yield draft.finished()


def _layers(source: Source) -> tuple[list[_Layer], int]:
    """The layers of relations, and of the spans that they join; and the number of all columns."""
    layers, width, doubts = [], 0, {}
    for number, line in source.filled_lines():
        if not line.startswith("#"):
            break
        if not line.startswith((_SPANS, _CHAINS, _RELATIONS)):
            continue
        name, *features = line.partition("=")[2].strip().rstrip("|").split("|")
        base, values = None, features
        if line.startswith(_RELATIONS) and features:
            base, values = features[-1].removeprefix("BT_"), features[:-1]
        if slots := [at for at, feature in enumerate(values) if feature.startswith("ROLE_")]:
            source.count(number, "layer{s} of slots")
            values = values[: slots[0]]
        labels = _label_among(values, name)
        if len(labels) > 1:
            doubts[name] = number, f"of the features of {_short(name)}, {labels[0]} is the label"
        column = width + values.index(labels[0]) if labels else None
        if base:
            layers.append(_Layer(name, column, width + len(features) - 1, base))
        elif not line.startswith(_CHAINS):
            layers.append(_Layer(name, column, width if column is None else column, None))
        width += max(1, len(features))
    relations = [own for own in layers if own.base and _short(own.name) != "Dependency"]
    # The header names only the layers that this document uses.
    bases = {own.base for own in relations} or {
        own.name for own in layers if not own.base and _OF_MENTIONS.search(own.name)
    }
    read = [own for own in layers if own.name in bases] + relations
    for name in doubts.keys() & {own.name for own in read}:
        source.note(*doubts[name], "to take another, rename it label in the header")
    return read, width


def _label_among(features: list[str], layer: str) -> list[str]:
    """The feature that holds its types, or else all that may."""
    by_name = {own.lower(): own for own in features if own.lower() not in _NO_LABELS}
    known = [by_name[name] for name in (*_LABELS, _short(layer).lower()) if name in by_name]
    return known[:1] or list(by_name.values())


def _labels(layer: _Layer, cells: list[str], count: int) -> list[tuple[str | None, str | None]]:
    """For each annotation of a token: its label, and the number that tells it from others."""
    if layer.base and layer.label is None:
        return [(_short(layer.name), None)] * count
    cell = cells[layer.last if layer.label is None else layer.label]
    found = [_VALUE.match(own) for own in _STACKED.findall(cell)]
    return [(None if m[1] in ("*", "_") else _unescaped(m[1]), m[2]) for m in found if m]


def _tokens(draft: Draft) -> Iterator[tuple[int, str, int, int, list[str]]]:
    """Each one's line, name, place in the text and other cells. It gives the draft its text."""
    parts, length, units, sentence = [], 0, 0, None
    whole, whole_start, whole_units = "", 0, 0
    for line, content in draft.source.filled_lines("#"):
        if not (found := _TOKEN.fullmatch(content.removesuffix("\n"))):
            raise draft.source.error(line, f"{quoted(content)} is no token of WebAnno TSV 3")
        first, last, form = int(found[4]), int(found[5]), found[6]
        if found[3]:  # a part of the last token
            ((start, end),) = from_utf16(whole)([(first - whole_units, last - whole_units)])
            start, end = whole_start + start, whole_start + end
        else:
            is_plain = len(form.encode("utf-16-le")) == 2 * (last - first)
            whole, is_first = form if is_plain else _unescaped(form), found[2] != sentence
            gap = min(max(first - units, 0), _WIDEST_GAP)
            parts += [(("\n" if is_first else "") + " " * gap)[:gap], whole]
            start, end = length + gap, length + gap + len(whole)
            whole_start, whole_units, length, units, sentence = start, first, end, last, found[2]
            draft.sentences.append(Segment(start if is_first else draft.sentences.pop().start, end))
        yield line, found[1], start, end, found[7].split("\t")
    draft.text, draft.is_counted = "".join(parts), True


def _unescaped(value: str) -> str:
    return re.sub(r"\\(.)", lambda found: " " if found[1] in "tnrf" else found[1], value)


def _short(layer: str) -> str:
    return layer.rpartition(".")[2]
