"""The relations in a stream of texts or candidates, in bounded memory."""

import copy
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from typing import Any, NamedTuple

import numpy as np

from relsvm._util.checks import check_number
from relsvm.data.documents import Document, Entity, Link
from relsvm.data.labels import ends_and_relation, none_class
from relsvm.data.spans import SpanPair, span_pair_of
from relsvm.errors import InputError
from relsvm.formats.tables.frames import examples_from
from relsvm.svm.calibration import by_class
from relsvm.svm.conforming import linker_like
from relsvm.svm.relations.sources import Reading, readings_of
from relsvm.svm.relations.terms import Terms
from relsvm.svm.relations.thresholds import Precisions, types_of
from relsvm.text.relations.sharing import sharing_parses

_CANDIDATES_AT_ONCE, _CHARACTERS_AT_ONCE = 2048, 50_000
_MENTIONS = {"given": "with the mentions given", "found": "with the mentions found in plain text"}


@dataclass(frozen=True)
class Relation:
    """A relation that a model has found.

    Attributes
    ----------
    head, tail : Entity
        In the relation's own direction. Their ``start`` and ``end`` count in the document.
    relation
        The label without a direction.
    probability : float or None
        That it is right; if the model found its mentions, that those are right too.
    position : int
        That of its text among those that were given.
    candidate : SpanPair
        Its sentence, and the two spans in that.
    label, score
        The candidate's class, and that class's decision value.
    """

    candidate: SpanPair
    label: Any
    score: float
    head: Entity
    tail: Entity
    relation: Any
    probability: float | None
    position: int

    @property
    def document(self) -> str | None:
        return self.candidate.group

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON. The offsets of ``first`` and ``second`` count in the sentence."""
        own = self.candidate
        first, second = (Entity.of(own.text, *end).to_dict() for end in own.ends)
        return {
            "document": own.group,
            "id": own.id,
            "sentence": own.text,
            "first": first,
            "second": second,
            "label": self.label,
            "score": self.score,
            "head": self.head.to_dict(),
            "tail": self.tail.to_dict(),
            "relation": self.relation,
            "probability": self.probability,
        }


class Judged(NamedTuple):
    """A sentence and its relations. ``gaps`` has how far each candidate's best class leads.

    ``undirected`` names the relations that have no direction.
    """

    reading: Reading
    relations: list[Relation]
    gaps: list[float]
    undirected: Sequence[Any] = ()

    def entities(self) -> list[Entity]:
        return list(map(self.reading.entity, self.reading.mentions or ()))

    def links(self) -> Iterator[Link]:
        """The relations, between the ``entities``."""
        for own in self.relations:
            ends = list(map(self.reading.entity, own.candidate.ends))
            (head, tail), relation = ends_and_relation(ends, own.label)
            yield Link(head, tail, relation, relation not in self.undirected)


class Extractor:
    """``Classifier.extract`` describes the parameters."""

    def __init__(
        self, model: Any, none_label: Any = None, precision: float | None = None, terms: Any = None
    ) -> None:
        if not hasattr(model, "extract") or model.schema_.spans is None:
            raise InputError(
                "the model was not trained on spans of sentences, so it finds no relations"
            )
        if model.linker_ is None:  # as after training on a prepared file without its settings
            model = copy.copy(model)
            model.linker_ = linker_like(model.schema_, model.machine_.support)
        self._model, self._knowledge, self._precision = model, model._knowledge, precision
        self._none = none_class(model.classes_.tolist(), none_label, candidates=True)
        self._terms = None if terms is None else Terms(terms, model.schema_.spans.names)
        # Under another none class, a pair that can have no relation still gets a label.
        self._skips_the_impossible = bool(self._knowledge) and none_label is None
        if precision is not None:
            check_number("precision", precision, above=0, at_most=1)
            if not (self._knowledge and self._knowledge.precisions):
                raise InputError(
                    "the model knows nothing of its precision, since it is from an earlier "
                    "version or had too few examples for folds: train it again"
                )
            if self._none != none_class(model.classes_.tolist(), candidates=True):
                raise InputError(
                    f"the model has measured its precision with {self._none!r} as a relation: "
                    f"train it with --label-names {self._none}=none"
                )

    @property
    def language(self) -> str:
        return self._model.linker_.to_dict()["language"]

    @property
    def has_probabilities(self) -> bool:
        return self._model._calibration is not None

    def least_probability(self, precision: float, *, is_found: bool) -> float:
        kind = "found" if is_found else "given"
        known = self._knowledge.precisions.get(kind, Precisions())
        return known.least_probability(precision, _MENTIONS[kind])

    def judged(self, X: Any, *, ignores_mentions: bool = False) -> Iterator[Judged]:
        """Every sentence in turn, whether it has relations or not."""
        model = self._model
        if isinstance(X, str | Document | os.PathLike) or hasattr(X, "ents"):
            X = [X]
        elif hasattr(X, "columns") or hasattr(X, "column_names"):
            X = examples_from(X, model.schema_.reading)
        readings = readings_of(
            X, model, self.language, self._terms, ignores_mentions=ignores_mentions
        )
        for batch in _batches(readings):
            with sharing_parses():
                self._find_mentions([own for own in batch if own.mentions is None])
                judged = self._judged(batch)
            yield from judged

    def _find_mentions(self, readings: list[Reading]) -> None:
        if not readings:
            return
        finder, turned = self._knowledge.finder, self._model.schema_.spans.turned
        found = finder.find([own.text for own in readings], self._model.linker_.analyser())
        for reading, own in zip(readings, found, strict=True):
            reading.take(dict(own), self._terms, turned)

    def _judged(self, batch: list[Reading]) -> list[Judged]:
        undirected = self._knowledge.undirected if self._knowledge else ()
        judged = {reading: Judged(reading, [], [], undirected) for reading in batch}
        waiting = (
            (own, pair) for own in batch for pair in own.candidates if self._is_possible(pair)
        )
        while part := list(islice(waiting, _CANDIDATES_AT_ONCE)):
            values = self._model.decide([pair for _, pair in part])[0]
            for (reading, pair), decision in zip(part, self._decisions(values), strict=True):
                label, score, probability, gap = decision
                judged[reading].gaps.append(gap)
                if relation := self._relation(reading, pair, label, score, probability):
                    judged[reading].relations.append(relation)
        return [_in_one_direction(own) if self._knowledge else own for own in judged.values()]

    def _is_possible(self, pair: Any) -> bool:
        if not self._skips_the_impossible:
            return True
        return bool(self._knowledge.signatures.relations_of(types_of(pair)))

    def _decisions(self, values: Any) -> Iterator[tuple[Any, float, float | None, float]]:
        """Each candidate's label, its score, its probability, and its lead over the next class."""
        model, scores = self._model, by_class(values)
        labels, classes = model.labels_for(values).tolist(), model.classes_.tolist()
        winners = np.arange(len(labels)), np.array(list(map(classes.index, labels)))
        own = scores[winners]
        if len(classes) == 2:  # whose one value speaks for the second
            own = np.where(winners[1] == 0, -values[:, 0], values[:, 0])
        probabilities: Any = [None] * len(labels)
        if self.has_probabilities:
            probabilities = model.probabilities_for(values)[winners].tolist()
        gaps = np.diff(np.sort(scores)[:, -2:]).ravel().tolist()
        return zip(labels, own.tolist(), probabilities, gaps, strict=True)

    def _relation(
        self, reading: Reading, example: Any, label: Any, score: float, probability: float | None
    ) -> Relation | None:
        if label == self._none:
            return None
        pair = span_pair_of(example)
        assert pair and reading.mentions is not None
        if reading.is_found and probability is not None:
            margins = [own for end in pair.ends if (own := reading.mentions[end]) is not None]
            margin = min(margins, default=np.inf)  # of terms there is no doubt
            probability = float(self._knowledge.probability_from_text([probability], [margin])[0])
        if self._precision is not None:
            least = self.least_probability(self._precision, is_found=reading.is_found)
            if probability is None or probability < least:
                return None
        ends = [_moved(reading.entity(end), reading.source.offset) for end in pair.ends]
        (head, tail), relation = ends_and_relation(ends, label)
        return Relation(
            pair, label, score, head, tail, relation, probability, reading.source.position
        )


def _moved(entity: Entity, by: int) -> Entity:
    return replace(entity, pieces=tuple((start + by, end + by) for start, end in entity.pieces))


def _in_one_direction(judged: Judged) -> Judged:
    """Of a relation that was found both ways round, the surer one."""
    if not judged.reading.has_both_ways:
        return judged
    by_score = sorted(judged.relations, key=lambda own: own.score)
    surest = {(frozenset((own.head, own.tail)), own.relation): id(own) for own in by_score}
    kept = set(surest.values())
    return judged._replace(relations=[own for own in judged.relations if id(own) in kept])


def documents_in(judged: Iterable[Judged]) -> Iterator[Document]:
    """Each text, with the mentions and the relations that it has got."""
    for source, run in groupby(judged, lambda own: own.reading.source):
        mentions, links = dict[Entity, None](), list[Link]()
        for own in run:
            mentions |= dict.fromkeys(own.entities())
            links += own.links()
        text, id = source.document.text, source.document.id
        yield Document(text, list(mentions), links, id, sentences=source.document.sentences)


def _batches(readings: Iterator[Reading]) -> Iterator[list[Reading]]:
    batch, characters, candidates = [], 0, 0
    for reading in readings:
        batch.append(reading)
        characters += 1 + len(reading.text)
        candidates += len(reading.candidates)
        if characters >= _CHARACTERS_AT_ONCE or candidates >= _CANDIDATES_AT_ONCE:
            yield batch
            batch, characters, candidates = [], 0, 0
    if batch:
        yield batch
