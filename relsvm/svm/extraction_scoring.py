"""How well a model extracts: from plain text, and at each threshold on its probabilities."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from relsvm._util.arrays import Floats, numbered
from relsvm._util.progress import progress
from relsvm.data.documents import Document
from relsvm.data.labels import identity
from relsvm.errors import DataWarning, InputError
from relsvm.formats.annotated.candidates import labelled_candidates
from relsvm.metrics.extraction import extraction_metrics, relation_key, relation_keys, scores_of
from relsvm.svm.relations.extraction import Extractor, Relation, documents_in
from relsvm.svm.scoring import Outcome
from relsvm.text.relations.sharing import sharing_parses


@dataclass(frozen=True)
class Curve:
    """Each relation that was found has a probability, and is right or not. ``gold`` counts all."""

    probabilities: Floats
    is_right: NDArray[np.bool_]
    gold: int

    @classmethod
    def of_candidates(cls, model: Any, outcome: Outcome) -> "Curve":
        values = outcome.values if outcome.scores is None else outcome.scores[:, None]
        assert values is not None and outcome.labels is not None
        classes = model.classes_.tolist()
        if outcome.positive and outcome.positive.label == classes[0]:
            values = -values
        said = np.flatnonzero(outcome.labels != outcome.none_label)
        codes = [classes.index(label) for label in outcome.labels[said].tolist()]
        probabilities = model.probabilities_for(values[:, : len(classes)])[said, codes]
        gold = np.count_nonzero(outcome.gold != outcome.none_label) + len(outcome.lost)
        return cls(probabilities, outcome.labels[said] == outcome.gold[said], int(gold))

    def at(self, least: float) -> dict[str, Any]:
        """The figures of the relations with at least this probability."""
        kept = self.is_right[self.probabilities >= least]
        return {"relations": len(kept), **scores_of(int(kept.sum()), len(kept), self.gold)}

    def points(self) -> tuple[Floats, Floats]:
        """The recall and the precision, as one relation after another is kept."""
        right = np.cumsum(self.is_right[np.argsort(-self.probabilities, kind="stable")])
        return right / max(self.gold, 1), right / np.arange(1, len(right) + 1)


def end_to_end(
    model: Any,
    gold: Sequence[Document],
    precision: float | None = None,
    terms: Any = None,
    none_label: Any = None,
) -> tuple[dict[str, Any], Curve]:
    """From the texts alone. The curve has all relations, whatever the ``precision``."""
    if not any(document.mentions for document in gold):
        raise InputError("the data has no mentions, so there is nothing to compare with")
    least, judged = 0.0, []
    if precision is not None:
        least = Extractor(model, none_label, precision).least_probability(precision, is_found=True)
    with progress("extracting", None, "sentences") as advance:
        for own in Extractor(model, none_label, terms=terms).judged(gold, ignores_mentions=True):
            judged.append(own)
            advance(1)
    kept = (
        own._replace(relations=[r for r in own.relations if (r.probability or 0) >= least])
        for own in judged
    )
    predicted = list(documents_in(kept))
    if none_label:
        gold = [_without(document, none_label) for document in gold]
    if len(model.schema_.spans.names) == 1:  # so that the model ignores types
        gold, predicted = (list(map(_untyped, own)) for own in (gold, predicted))
        judged = [own._replace(relations=list(map(_untyped_ends, own.relations))) for own in judged]
    found, right = [r for own in judged for r in own.relations], set(relation_keys(gold))
    keys = (relation_key(own.position, own.head, own.tail, own.relation) for own in found)
    is_right = np.array([key in right for key in keys], bool)
    curve = Curve(np.array([own.probability or 0.0 for own in found]), is_right, len(right))
    return {"documents": len(gold), **extraction_metrics(gold, predicted)}, curve


def end_to_end_by_fold(
    model: Any, documents: Sequence[Document], folds: int, seed: int, none_label: Any = None
) -> list[dict[str, Any]]:
    """Documents with one id, or with one text, stay in one fold. Each is parsed once."""
    labelled_candidates(documents)  # for its warnings, which each fold would number in its own way
    documents = [own for own in documents if own.is_annotated]
    if not documents:
        raise InputError("the data has no mentions, so there is nothing to learn")
    first_with = {document.text: document.id for document in reversed(documents)}
    units = numbered([first_with[document.text] for document in documents])
    if not 2 <= folds <= units.max() + 1:
        raise InputError(f"cannot make {folds} folds from {units.max() + 1} documents")
    fold_of, figures = np.random.default_rng(seed).permutation(units.max() + 1)[units] % folds, []
    with sharing_parses(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the documents: ", DataWarning)
        for fold in range(folds):
            trained = [own for own, at in zip(documents, fold_of, strict=True) if at != fold]
            held = [own for own, at in zip(documents, fold_of, strict=True) if at == fold]
            figures.append(end_to_end(model.fit(trained), held, none_label=none_label)[0])
    return figures


def _without(document: Document, label: Any) -> Document:
    links = [link for link in document.relations if identity(link.label) != identity(label)]
    return replace(document, relations=links)


def _untyped_ends(found: Relation) -> Relation:
    return replace(found, head=replace(found.head, type=None), tail=replace(found.tail, type=None))


def _untyped(document: Document) -> Document:
    typed = {own.id: replace(own, type=None) for own in document.mentions}
    links = [(typed[head.id], typed[tail.id], *rest) for head, tail, *rest in document.relations]
    return replace(document, mentions=list(typed.values()), relations=links)
