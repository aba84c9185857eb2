"""PubTator's format: a title, an abstract, mentions of concepts, and relations of concepts."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, product

from relsvm.data.documents import Document, Entity, Link, Segment
from relsvm.data.sentences import sentence_spans
from relsvm.data.spans import MAX_MENTIONS
from relsvm.errors import LimitError
from relsvm.formats.annotated.drafts import Draft, Placed
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import quoted
from relsvm.formats.source import Source

_PART = re.compile(r"([^\s|]+)\|([ta])\|(.*)", re.I)
_MENTION = re.compile(r"\S+\t([0-9]{1,9})\t([0-9]{1,9})\t([^\t]+)\t([^\t]*)(?:\t([^\t]*).*)?")
_RELATION = re.compile(r"\S+\t([^\t]*[^\t0-9][^\t]*)\t([^\t]+)\t([^\t]+)(?:\t.*)?")
_ID = re.compile(r"[^\s|]*")


def recognises(source: Source, options: ReadingOptions) -> bool:
    return bool(re.match(r"[^\s|]+\|t\|.*\n+[^\s|]+(?:\|a\||\t)", source.sample, re.I))


def documents(source: Source, options: ReadingOptions) -> Iterator[Placed]:
    lines = ((number, line.removesuffix("\n")) for number, line in source.filled_lines("#"))
    for id, run in groupby(lines, lambda line: _ID.findall(line[1])[0]):
        own = list(run)
        draft, relations = Draft(source, own[0][0], id), []
        concepts: dict[str, list[str]] = defaultdict(list)
        for number, line in own:
            if found := _PART.fullmatch(line):
                start = len(draft.text) + bool(draft.text)
                draft.text += f" {found[3]}" if draft.text else found[3]
                spans = sentence_spans(found[3], options.language or "en")
                draft.sentences += [Segment(start + first, start + last) for first, last in spans]
            elif found := _MENTION.fullmatch(line):
                name = f"T{number - draft.line}"
                draft.mention(name, [(int(found[1]), int(found[2]))], found[4], found[3], number)
                # One mention may name several.
                for concept in {found[5] or "", *re.split("[|,;]", found[5] or "")}:
                    concepts[concept.strip()].append(name)
            elif len(line) < 1000 and (found := _RELATION.fullmatch(line)):
                relations.append((number, found[1], found[2].strip(), found[3].strip()))
            else:
                source.bad_row(number, f"{quoted(line)} is no title, abstract, mention or relation")
        _, document, places = draft.finished()
        if any(len(own) > MAX_MENTIONS for _, own in document.by_sentence()):
            source.bad_row(draft.line, LimitError(f"a sentence has over {MAX_MENTIONS} mentions"))
            continue
        mentions, links = _by_sentence(document, concepts), []
        for number, label, head, tail in relations:
            if head in mentions and tail in mentions:
                made = [Link(*ends, label) for ends in _pairs(mentions[head], mentions[tail])]
                places |= {link.key: number for link in made}
                links += made
            else:
                source.count(number, "relation{s} of a concept without a mention")
        yield Placed(draft.line, replace(document, relations=links), places)


def _by_sentence(
    document: Document, concepts: dict[str, list[str]]
) -> dict[str, dict[int, list[Entity]]]:
    """For each concept, its mentions by the number of their sentence."""
    homes = {m.id: (at, m) for at, (_, own) in enumerate(document.by_sentence()) for m in own}
    found: dict[str, dict[int, list[Entity]]] = {}
    for concept, names in concepts.items():
        for at, mention in filter(None, map(homes.get, names)):
            found.setdefault(concept, {}).setdefault(at, []).append(mention)
    return found


def _pairs(
    heads: dict[int, list[Entity]], tails: dict[int, list[Entity]]
) -> list[tuple[Entity, Entity]]:
    """The mentions that share a sentence. If none do, the first of each, so that it is missed."""
    shared = sorted(heads.keys() & tails.keys())
    pairs = [(x, y) for at in shared for x, y in product(heads[at], tails[at]) if x is not y]
    if heads is tails:
        pairs = [(x, y) for x, y in pairs if x.pieces < y.pieces]
    return pairs or [(heads[min(heads)][0], tails[min(tails)][0])]
