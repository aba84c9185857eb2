"""brat's standoff format: a text in a .txt file, and its annotations in a .ann file."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, combinations, pairwise
from typing import NamedTuple

from relsvm.data.spans import Mention, pieces_of
from relsvm.errors import InputError, placed
from relsvm.formats.annotated.mentions import Annotated, Relation, candidate_rows
from relsvm.formats.limits import MAX_LINE_BYTES, too_long
from relsvm.formats.offsets import fits
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Row, quoted
from relsvm.formats.source import Source, read_source

_MENTION = re.compile(r"(T\S*)\s+(\S+) ((?:[0-9]{1,9} [0-9]{1,9};?)+)\s(.*)")
_RELATION = re.compile(r"R\S*\s+(\S+) ([^\s:]+):(\S+) ([^\s:]+):(\S+)(?:\t.*)?")
_EQUIVALENCE = re.compile(r"\*\s+(\S+)((?: \S+){2,100})")
_EVENT = re.compile(r"E\S*\s+[^\s:]+:(\S+).*")
_IGNORED = re.compile(r"[AMN#]\S*\s.*")  # attributes, normalisations and notes
_SENTENCE_END = re.compile(r"""[\r\n]|[。！？]|[.!?]["'”’)\]]{0,3}[ \t]+(?=\S)""")
_ABBREVIATION = re.compile(r"\b(?:[A-Z]|e\.g|i\.e|vs|cf|al|approx|Figs?|No|Dr|Mrs?|Ms|Prof|St)\Z")


class _TextBound(NamedTuple):
    line: int
    type: str
    pieces: list[tuple[int, int]]
    words: str


def recognises(source: Source, options: ReadingOptions) -> bool:
    return source.name.endswith(".ann")


def rows(source: Source, options: ReadingOptions) -> Iterator[Row]:
    bounds, relations = _annotations(source)
    text = _text(source, options, list(bounds.values()))
    mentions: dict[str, Mention | None] = dict.fromkeys(bounds)
    for name, (line, kind, pieces, words) in bounds.items():
        try:
            if not fits(text, pieces, words):
                found = " ".join(text[start:end] for start, end in pieces)
                raise InputError(f"{name} is {quoted(words)}, but the text has {quoted(found)}")
            mentions[name] = Mention(pieces_of(pieces, text), kind)
        except InputError as error:
            source.bad_row(line, error)

    document = os.path.splitext(source.title)[0]
    cuts = _cuts(text, [mention for mention in mentions.values() if mention])
    sentences: dict[int, Annotated] = {}
    for name, mention in mentions.items():
        at = bisect_right(cuts, mention.pieces[0][0]) - 1 if mention else 0
        if at not in sentences:
            own = text[cuts[at] : cuts[at + 1]]
            columns = {"offset": cuts[at + 1] - len(own.lstrip())}
            sentences[at] = Annotated(bounds[name].line, document, own.strip(), columns)
        if mention:
            shift = sentences[at].columns["offset"]
            mention = Mention(tuple((a - shift, b - shift) for a, b in mention[0]), mention.type)
        sentences[at].mentions[name] = mention
    return candidate_rows(source, document, [sentences[at] for at in sorted(sentences)], relations)


def _annotations(source: Source) -> tuple[dict[str, _TextBound], list[Relation]]:
    bounds, relations, triggers = {}, [], set()
    for number, line in source.filled_lines():
        if found := _MENTION.fullmatch(line := line.strip()):
            offsets = list(map(int, re.findall("[0-9]{1,9}", found[3])))
            if found[1] in bounds:
                source.bad_row(number, f"a second mention has the id {quoted(found[1])}")
                continue
            bounds[found[1]] = _TextBound(number, found[2], [*pairwise(offsets)][::2], found[4])
        elif found := _RELATION.fullmatch(line):
            is_reversed = (found[2].lower(), found[4].lower()) == ("arg2", "arg1")
            ends = (found[5], found[3]) if is_reversed else (found[3], found[5])
            if any(end.startswith("E") for end in ends):
                source.count(number, "relation{s} of an event")
            else:
                relations.append(Relation(number, ends, found[1], is_directed=True))
        elif found := _EQUIVALENCE.fullmatch(line):
            pairs = combinations(found[2].split(), 2)
            relations += [Relation(number, ends, found[1], is_directed=False) for ends in pairs]
        elif found := _EVENT.fullmatch(line):
            source.count(number, "event{s}")
            triggers.add(found[1])
        elif not _IGNORED.fullmatch(line):
            source.bad_row(number, f"{quoted(line)} is not one of brat's annotations")
    triggers -= {end for relation in relations for end in relation.ends}
    return {name: bound for name, bound in bounds.items() if name not in triggers}, relations


def _text(source: Source, options: ReadingOptions, bounds: list[_TextBound]) -> str:
    """As the offsets count it: tools differ on CRLF and a BOM, and git rewrites line ends."""
    file = read_source(os.path.splitext(source.name)[0] + ".txt", options.encoding)
    if sum(map(len, file.blocks())) > MAX_LINE_BYTES:  # which also checks its encoding
        raise placed(file.name, too_long("a document"))
    written = b"".join(file.content.chunks()).decode(file.encoding)
    unix = written.replace("\r\n", "\n")
    forms = (written, unix, unix.replace("\n", "\r\n"))
    texts = dict.fromkeys(text for form in forms for text in (form.removeprefix("\ufeff"), form))
    best = max(texts, key=lambda text: sum(fits(text, own.pieces, own.words) for own in bounds))
    return best.replace("\ufeff", " ", 1)


def _cuts(text: str, mentions: list[Mention]) -> list[int]:
    """Where each sentence starts, and the last one ends."""
    extents = sorted((mention.pieces[0][0], mention.pieces[-1][1]) for mention in mentions)
    reach = [0, *accumulate((end for _, end in extents), max)]
    cuts = [0]
    for found in _SENTENCE_END.finditer(text):
        start, cut = found.span()
        is_inside = reach[bisect_right(extents, (cut, 0))] > cut
        goes_on = text[start] in ".!?" and (
            text[cut].islower() or _ABBREVIATION.search(text, max(0, start - 7), start)
        )
        if not (is_inside or goes_on):
            cuts.append(cut)
    return [*cuts, len(text)]
