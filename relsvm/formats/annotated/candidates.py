"""From a document to its candidates: each two mentions of a sentence, the earlier one first."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, groupby
from math import comb
from typing import Any, NamedTuple

import numpy as np

from relsvm.data.documents import Document, Entity, Link, Segment
from relsvm.data.examples import ExampleList, name_of
from relsvm.data.labels import (
    ends_and_relation,
    none_class,
    unified_spellings,
)
from relsvm.data.spans import NONE, Mention, Mentions, SpanPair, span_pair_of
from relsvm.errors import InputError, placed
from relsvm.formats.annotated.drafts import Placed
from relsvm.formats.origin import FURTHER_LABELS, Origin, Row


class Lost(NamedTuple):
    """A relation that no candidate can hold. ``{s}`` in its ``cause`` is a plural's ending."""

    link: Link
    cause: str


class Candidates:
    """``lost`` has the relations that none of them holds."""

    def __init__(self, document: Document) -> None:
        self.document, self.lost = document, list[Lost]()
        self.sentences = list(document.by_sentence())
        starts = [segment.start for segment, _ in self.sentences]
        offsets = (own for own in document.spoilt if isinstance(own, int))
        spoilt = {max(0, bisect_right(starts, offset) - 1) for offset in offsets}
        homes = {own.id: at for at, (_, mentions) in enumerate(self.sentences) for own in mentions}
        self.sentences = [own for at, own in enumerate(self.sentences) if at not in spoilt]
        self._links: dict[frozenset[str], Link] = {}
        for link in document.relations:
            if homes[link.head.id] != homes[link.tail.id]:
                self.lost.append(Lost(link, "relation{s} across sentences"))
            elif homes[link.head.id] in spoilt:
                self.lost.append(Lost(link, "relation{s} of a skipped sentence"))
            elif len(link.key) == 1:
                self.lost.append(Lost(link, "relation{s} of a mention with itself"))
            elif label_of(self._links.setdefault(link.key, link)) != label_of(link):
                self.lost.append(Lost(link, FURTHER_LABELS))

    def has_undecided_pairs(self) -> bool:
        """Whether some two mentions of a sentence are neither related nor known not to be."""
        document = self.document
        if document.spoilt or None in document.verdicts.values():
            return True
        pairs = sum(comb(len(mentions), 2) for _, mentions in self.sentences)
        return document.only_listed and len({*self._links, *document.verdicts}) < pairs

    def of(
        self, segment: Segment, entities: Sequence[Entity]
    ) -> Iterator[tuple[SpanPair, Entity, Entity, Any]]:
        """Those of one sentence, each with its two mentions and its label."""
        document, prefix = self.document, segment.id or self.document.id
        if len(entities) < 2:
            return
        text = document.text[segment.start : segment.end]
        mentions = Mentions.of(text, (own.within(segment.start) for own in entities))
        columns = {"sentence": segment.id} if segment.id else {"offset": segment.start}
        shared: Any = {"mentions": mentions, "group": document.id, "columns": columns}
        for (first, x), (second, y) in combinations(zip(entities, mentions, strict=True), 2):
            key = frozenset((first.id, second.id))
            if link := self._links.get(key):
                label = label_of(link, first)
            elif key in document.spoilt or (document.only_listed and key not in document.verdicts):
                continue
            else:
                label = document.verdicts.get(key, NONE)
            own = "-".join(end.id.removeprefix(f"{prefix}.") for end in (first, second))
            names: Any = {"types": (x.type, y.type), "id": f"{prefix}.{own}" if prefix else own}
            yield SpanPair(text, x.pieces, y.pieces, **names, **shared), first, second, label


def label_of(link: Link, first: Entity | None = None) -> Any:
    """The class of its candidate, whose X is ``first``, or else its earlier end."""
    is_turned = link.tail.id == first.id if first else link.tail.pieces < link.head.pieces
    return f"{link.label}(e2,e1)" if link.is_directed and is_turned else link.label


def candidate_rows(origin: Origin, documents: Iterable[Placed]) -> Iterator[Row]:
    for line, document, lines in documents:
        candidates = Candidates(document)
        for link, cause in candidates.lost:
            origin.count(lines.get(link.key, line), cause)
        origin.keep(document, [label_of(link) for link, _ in candidates.lost])
        for segment, entities in candidates.sentences:
            first_line = lines.get(entities[0].id, line) if entities else line
            try:
                for pair, first, second, label in candidates.of(segment, entities):
                    yield lines.get(frozenset((first.id, second.id)), first_line), pair, label
            except InputError as error:
                origin.bad_row(first_line, error)


def labelled_candidates(
    documents: Any, language: str | None = None, *, is_training: bool = True
) -> tuple[ExampleList, Any]:
    """What ``read_examples`` would give for a file of these documents.

    Training leaves out the candidates without a label, and is told what none can hold.
    """
    origin = Origin("the documents", "number")
    origin.kept, numbered = [], []
    for at, document in enumerate([documents] if isinstance(documents, Document) else documents):
        if not isinstance(document, Document):
            raise InputError(f"item {at} is a {type(document).__name__}, among Documents")
        # Its id is its candidates' group.
        named = document if document.id is not None else replace(document, id=str(at))
        numbered.append(Placed(at, named.in_language(language), {}))
    rows = [
        row for row in candidate_rows(origin, numbered) if row[2] is not None or not is_training
    ]
    if is_training:
        origin.tell()
    counts: Any = Counter(label for _, _, label in rows if label is not None)
    classes = unified_spellings(counts, as_text=True)
    X = ExampleList((pair for _, pair, _ in rows), {"language": language} if language else None)
    X.take_documents(origin.kept, lambda label: classes.get(label, str(label)))
    return X, np.array([classes.get(label) for _, _, label in rows])


def documents_of(X: Sequence[Any], y: Any) -> Iterator[Document]:
    """Of examples from a table: one for each run of rows that have one sentence."""
    labels = [None] * len(X) if y is None else y.tolist()
    none = none_class({*labels} - {None}, candidates=True)
    rows = [(span_pair_of(own) or own, label) for own, label in zip(X, labels, strict=True)]
    for at, (example, _) in enumerate(rows):
        if not isinstance(getattr(example, "text", None), str) or hasattr(example, "hypothesis"):
            raise placed(name_of(example, at), "it is no text with mentions, so no document")
    runs = groupby(rows, lambda row: (row[0].text, row[0].group))
    for number, ((text, group), run) in enumerate(runs, 1):
        own = list(run)
        pairs = [(pair, label) for pair, label in own if isinstance(pair, SpanPair)]
        found: dict[Mention, Entity] = {}
        for mention in (m for pair, _ in pairs for m in (*pair.mentions, *pair.ends)):
            if mention not in found:
                found[mention] = Entity.of(text, mention.pieces, mention.type, f"T{len(found) + 1}")
        links, verdicts = [], {}
        for pair, label in pairs:
            (head, tail), relation = ends_and_relation([found[end] for end in pair.ends], label)
            if label in (none, None):
                verdicts[frozenset((head.id, tail.id))] = None if label is None else NONE
            else:
                links.append(Link(head, tail, relation))
        name = group or own[0][0].id or str(number)
        whole = [(0, len(text))] if pairs else None
        how: Any = {"sentences": whole, "verdicts": verdicts, "only_listed": bool(pairs)}
        yield Document(text, list(found.values()), links, name, **how)
