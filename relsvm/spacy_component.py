"""``nlp.add_pipe("relsvm", config={"model": "model.h5"})``, which an entry point makes known.

spaCy imports this module whenever it makes a pipeline, so the rest of relsvm is imported late.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

# Under this key a Doc keeps them as plain values, so that it can be saved and sent to a process.
_KEY = "relsvm.relations"
_SAVED = "model.h5"


class SpanRelation(NamedTuple):
    """An item of ``doc._.relations``. Each Span's ``label_`` is its type."""

    head: Span
    tail: Span
    relation: Any
    probability: float | None
    score: float


class Relations:
    """It sets ``doc._.relations``. A pipeline that is saved holds a copy of the model."""

    def __init__(self, nlp: Language, model: str, precision: float | None, terms: Any) -> None:
        self._nlp, self._precision, self._terms = nlp, precision, terms
        self._path = Path(model).absolute()
        Doc.set_extension("relations", getter=_relations_of, force=True)

    # Late, since spaCy makes a component before it tells where the saved copy is.
    @cached_property
    def _model(self) -> Any:
        from relsvm.svm.estimators import load

        return load(self._path)

    @cached_property
    def _extractor(self) -> Any:
        from relsvm.svm.relations.extraction import Extractor

        return Extractor(self._model, None, self._precision, self._terms)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        waiting, foreign = iter(docs), self._foreign_types()
        while batch := list(islice(waiting, batch_size)):
            for doc in batch:
                doc.user_data[_KEY] = []
            judged = self._extractor.judged([_without(foreign, doc) for doc in batch])
            for position, run in groupby(judged, lambda own: own.reading.source.position):
                batch[position].user_data[_KEY] = [_plain(r) for own in run for r in own.relations]
            yield from batch

    def to_disk(self, path: Any, *, exclude: Any = ()) -> None:
        Path(path).mkdir(exist_ok=True)
        self._model.save(Path(path) / _SAVED)

    def from_disk(self, path: Any, *, exclude: Any = ()) -> "Relations":
        self._path = Path(path).absolute() / _SAVED
        for loaded in ("_model", "_extractor"):
            vars(self).pop(loaded, None)
        return self

    def _foreign_types(self) -> set[str]:
        """All those of a recogniser that was made for other types than the model's finder."""
        known, recognised = {*self._model.mention_types_}, self._labels_of("ner")
        if not known or recognised <= known:
            return set()
        # The recogniser adopts the labels that a ruler has set before it.
        return recognised - (known & self._labels_of("entity_ruler", "span_ruler"))

    def _labels_of(self, *factories: str) -> set[str]:
        nlp = self._nlp
        names = (name for name in nlp.pipe_names if nlp.get_pipe_meta(name).factory in factories)
        return {label for name in names for label in getattr(nlp.get_pipe(name), "labels", ())}


@Language.factory("relsvm", default_config={"precision": None, "terms": None})
def make_component(
    nlp: Language, name: str, model: str, precision: float | None, terms: Any
) -> Relations:
    return Relations(nlp, model, precision, terms)


def _without(types: set[str], doc: Doc) -> Any:
    """What to extract from: the Doc, or its text with the entities of the other types."""
    from relsvm.data.documents import Document

    if not types:
        return doc
    kept = [own for own in doc.ents if own.label_ not in types]
    return Document(doc.text, [(own.start_char, own.end_char, own.label_) for own in kept])


def _plain(found: Any) -> list[Any]:
    ends = [[end.start, end.end, end.type or "", end.text] for end in (found.head, found.tail)]
    return [*ends, found.relation, found.probability, found.score]


def _relations_of(doc: Doc) -> list[SpanRelation]:
    """A mention that starts or ends within one of the Doc's tokens has all of that token."""
    text, relations = doc.text, []
    for head, tail, *rest in doc.user_data.get(_KEY, ()):
        # A copy of a part of a Doc has the whole one's offsets, which point elsewhere in it.
        if all(text[start:end] == words for start, end, _, words in (head, tail)):
            ends = (
                doc.char_span(a, b, kind, alignment_mode="expand") for a, b, kind, _ in (head, tail)
            )
            relations.append(SpanRelation._make([*ends, *rest]))
    return relations
