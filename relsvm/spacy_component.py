"""``nlp.add_pipe("relsvm", config={"model": "model.h5"})``, which an entry point makes known.

spaCy imports this module whenever it makes a pipeline, so the rest of relsvm is imported late.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

# Under this key a Doc keeps them as plain values, so that it can be saved and sent to a process.
_KEY = "relsvm.relations"


class SpanRelation(NamedTuple):
    """An item of ``doc._.relations``. Each Span's ``label_`` is its type."""

    head: Span
    tail: Span
    relation: Any
    probability: float | None
    score: float


class Relations:
    """It sets ``doc._.relations``."""

    def __init__(self, nlp: Language, model: str, precision: float | None, terms: Any) -> None:
        from relsvm.svm.estimators import load
        from relsvm.svm.relations.extraction import Extractor

        self._nlp, self._model = nlp, load(model)
        self._extractor = Extractor(self._model, None, precision, terms)
        Doc.set_extension("relations", getter=_relations_of, force=True)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        waiting, takes_entities = iter(docs), self._takes_entities()
        while batch := list(islice(waiting, batch_size)):
            for doc in batch:
                doc.user_data[_KEY] = []
            judged = self._extractor.judged([doc if takes_entities else doc.text for doc in batch])
            for position, run in groupby(judged, lambda own: own.reading.source.position):
                batch[position].user_data[_KEY] = [_plain(r) for own in run for r in own.relations]
            yield from batch

    def _takes_entities(self) -> bool:
        """Not those of a recogniser that knows other types, if the model can find its own."""
        known, nlp = {*self._model.mention_types_}, self._nlp
        names = (name for name in nlp.pipe_names if nlp.get_pipe_meta(name).factory == "ner")
        labels = {label for name in names for label in getattr(nlp.get_pipe(name), "labels", ())}
        return not known or labels <= known


@Language.factory("relsvm", default_config={"precision": None, "terms": None})
def make_component(
    nlp: Language, name: str, model: str, precision: float | None, terms: Any
) -> Relations:
    return Relations(nlp, model, precision, terms)


def _plain(found: Any) -> list[Any]:
    ends = [[end.start, end.end, end.type or ""] for end in (found.head, found.tail)]
    return [*ends, found.relation, found.probability, found.score]


def _relations_of(doc: Doc) -> list[SpanRelation]:
    """A mention that starts or ends within one of the Doc's tokens has all of that token."""

    def span(start: int, end: int, label: str) -> Any:
        return doc.char_span(start, end, label=label, alignment_mode="expand")

    found = doc.user_data.get(_KEY, ())
    return [SpanRelation(span(*head), span(*tail), *rest) for head, tail, *rest in found]
