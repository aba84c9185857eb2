"""From a document's mentions, and the relations that it lists, to candidates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple

from relsvm.data.spans import NONE, Mention, Mentions, SpanPair
from relsvm.errors import InputError
from relsvm.formats.origin import Origin, Row, quoted


@dataclass(eq=False)
class Annotated:
    """A sentence. ``mentions`` are by their ids, with None for one that was a bad row."""

    line: int
    id: str
    text: str
    columns: dict[str, Any]
    mentions: dict[str, Mention | None] = field(default_factory=dict)


class Relation(NamedTuple):
    """``within`` is the sentence that lists it, whose ids come before the document's."""

    line: int
    ends: Sequence[str]
    label: str | None
    is_directed: bool
    within: Annotated | None = None


def candidate_rows(
    origin: Origin,
    document: str,
    sentences: Sequence[Annotated],
    relations: Sequence[Relation],
    *,
    only_listed: bool = False,
) -> Iterator[Row]:
    """Each two mentions of a sentence, the earlier one first."""
    listed = _listed(origin, sentences, relations)
    for sentence in sentences:
        named = [(name, mention) for name, mention in sentence.mentions.items() if mention]
        named.sort(key=lambda item: item[1].pieces)
        try:
            mentions = Mentions.of(sentence.text, [mention for _, mention in named])
        except InputError as error:
            origin.bad_row(sentence.line, error)
            continue
        shared: Any = {"mentions": mentions, "group": document, "columns": sentence.columns or None}
        for (first, x), (second, y) in combinations(named, 2):
            relation = listed.get((sentence, frozenset((first, second))))
            if relation is None and only_listed:
                continue
            line, label = (relation.line, relation.label) if relation else (sentence.line, NONE)
            if relation and relation.is_directed and relation.ends[0] == second:
                label = f"{label}(e2,e1)"
            own = "-".join(name.removeprefix(f"{sentence.id}.") for name in (first, second))
            names: Any = {"types": (x.type, y.type), "id": f"{sentence.id}.{own}"}
            yield line, SpanPair(sentence.text, x.pieces, y.pieces, **names, **shared), label


def _listed(
    origin: Origin, sentences: Sequence[Annotated], relations: Sequence[Relation]
) -> dict[tuple[Annotated, frozenset[str]], Relation]:
    homes = {name: sentence for sentence in sentences for name in sentence.mentions}
    listed: dict[tuple[Annotated, frozenset[str]], Relation] = {}
    for relation in relations:
        line, ends, label, is_directed, own = relation
        x, y = (own if own and end in own.mentions else homes.get(end) for end in ends)
        if x is None or y is None:
            origin.bad_row(line, f"there is no mention {quoted(ends[x is not None])}")
        elif not (x.mentions[ends[0]] and y.mentions[ends[1]]):
            origin.count(line, "relation{s} of a skipped mention")
        elif x is not y:
            origin.count(line, "relation{s} across sentences")
        elif ends[0] == ends[1]:
            origin.count(line, "relation{s} of a mention with itself")
        else:
            key = x, frozenset(ends)
            if (kept := listed.setdefault(key, relation)).label in (NONE, None) and label:
                listed[key] = relation
            elif label not in (kept.label, NONE, None) or (is_directed and kept.ends != ends):
                origin.count(line, "further label{s} of a pair, which keeps its first")
    return listed
