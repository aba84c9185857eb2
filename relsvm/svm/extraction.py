"""The relations in a stream of texts or candidates, in bounded memory."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, islice
from typing import Any

from relsvm.data.coercion import as_examples
from relsvm.data.examples import AnyExample, Sentence, name_of
from relsvm.data.labels import none_class
from relsvm.data.spacy_docs import entities_by_sentence
from relsvm.data.spans import Mention, SpanPair, has_marks, span_pair_of, span_pairs, with_its_spans
from relsvm.errors import InputError, placed
from relsvm.formats.tables.frames import examples_from
from relsvm.text.dependency.base import check_length
from relsvm.text.dependency.pipelines import load_recogniser

_CANDIDATES_AT_ONCE = 2048
_TEXTS_AT_ONCE = 64


@dataclass(frozen=True)
class Relation:
    """A candidate with the class and the score that a model gave it."""

    candidate: SpanPair
    label: Any
    score: float

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON. Offsets count characters of the sentence."""
        own = self.candidate
        first, second = (_described(end, own.text) for end in own.ends)
        place = {"document": own.group, "id": own.id, "sentence": own.text}
        return place | {"first": first, "second": second, "label": self.label, "score": self.score}


def relations_in(model: Any, X: Any, none_label: Any) -> Iterator[Relation]:
    if model.schema_.spans is None:
        raise InputError(
            "the model was not trained on spans of sentences, so it finds no relations"
        )
    nothing = none_class(model.classes_.tolist(), none_label, candidates=True)
    is_one = isinstance(X, str) or hasattr(X, "ents")
    items = (
        [X] if is_one else examples_from(X, model.schema_.reading) if hasattr(X, "columns") else X
    )
    return (
        relation
        for batch in _whole_sentences(_candidates(items, model))
        for relation in _decided(model, batch)
        if relation.label != nothing
    )


def _candidates(items: Iterable[Any], model: Any) -> Iterator[AnyExample]:
    examples = enumerate(map(_as_example, items))
    for is_plain, run in groupby(examples, key=lambda item: _is_plain(item[1])):
        while batch := list(islice(run, _TEXTS_AT_ONCE)):
            yield from _among_entities(batch, model) if is_plain else (e for _, e in batch)


def _as_example(item: Any) -> AnyExample:
    """A string is never a tree here, whatever it starts with."""
    is_text = isinstance(item, str) and not has_marks(item)
    return Sentence(item) if is_text or hasattr(item, "ents") else as_examples([item])[0]


def _is_plain(example: AnyExample) -> bool:
    return type(example) is Sentence and not has_marks(example.text)


def _among_entities(texts: list[tuple[int, Any]], model: Any) -> Iterator[SpanPair]:
    strings = []
    for position, text in texts:
        if not hasattr(text.text, "ents"):
            strings.append(str(text.text))
            try:
                check_length(strings[-1])
            except InputError as error:
                raise placed(name_of(text, position), error) from None
    pipeline = model.linker_.to_dict()["pipeline"]
    recognised = iter(load_recogniser(pipeline).sentences(strings) if strings else ())
    for position, text in texts:
        is_doc = hasattr(text.text, "ents")
        for sentence in entities_by_sentence(text.text) if is_doc else next(recognised):
            try:
                pairs = span_pairs(*sentence, **text.riders())
            except InputError as error:
                raise placed(name_of(text, position), error) from None
            for pair in pairs:
                yield pair
                if model.schema_.spans.turned:
                    types = pair.types and pair.types[::-1]
                    yield replace(pair, first=pair.second, second=pair.first, types=types)


def _whole_sentences(candidates: Iterator[AnyExample]) -> Iterator[list[AnyExample]]:
    """Batches that divide no sentence, which would then be parsed twice."""
    batch: list[AnyExample] = []
    for _, run in groupby(candidates, key=lambda own: id(getattr(own, "mentions", None) or own)):
        batch += run
        if len(batch) >= _CANDIDATES_AT_ONCE:
            yield batch
            batch = []
    if batch:
        yield batch


def _decided(model: Any, batch: list[AnyExample]) -> Iterator[Relation]:
    values = model.decide(batch)[0]
    labels, scores = model.labels_for(values).tolist(), model.scores_for(values).tolist()
    if (positive := model.positive_class_) is not None:
        scores = [s if label == positive else -s for label, s in zip(labels, scores, strict=True)]
    for position, (example, label, score) in enumerate(zip(batch, labels, scores, strict=True)):
        if (candidate := span_pair_of(with_its_spans(example))) is None:
            raise InputError(f"{name_of(example, position)} has lost its sentence and spans")
        yield Relation(candidate, label, score)


def _described(mention: Mention, sentence: str) -> dict[str, Any]:
    pieces = mention.pieces
    words = " ".join(sentence[start:end] for start, end in pieces)
    span = {"text": words, "start": pieces[0][0], "end": pieces[-1][1], "type": mention.type}
    return span | ({"pieces": [*map(list, pieces)]} if len(pieces) > 1 else {})
