"""Relations in documents: given their mentions, from plain text, and what to annotate next."""

import random
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from relsvm import Document, RelationalSVC, read_documents, read_examples
from relsvm.formats.annotated.candidates import labelled_candidates
from relsvm.metrics import extraction_metrics
from relsvm.svm.extraction_scoring import end_to_end
from relsvm.svm.scoring import outcome_of
from relsvm.text.relations.sharing import sharing_parses

_NER_EPOCHS = 12
_FIRST, _ROUNDS, _SEEDS = 50, 4, 2


def measure_documents(data: Path) -> dict[str, Any]:
    folder, results = data / "relations", {}
    for name in ("conll04", "scierc"):
        train, dev, test = (_part(folder, name, own) for own in ("train", "dev", "test"))
        model = _fitted(train + dev)
        results[name] = {"micro F1, given the mentions": _given(model, test)}
        results[name] |= {n: v for n, v in end_to_end(model, test)[0].items() if n != "documents"}
        if name == "conll04":
            precise = end_to_end(model, test, precision=0.85)[0]
            for figure in ("relation_precision", "relation_recall"):
                results[name][f"{figure} at precision=0.85"] = precise[figure]
            draws = (random.Random(seed).sample(train, 100) for seed in range(5))
            results[name]["from 100 sentences"] = mean(_given(_fitted(d), test) for d in draws)
    model = RelationalSVC(n_jobs=-1).fit(*read_examples(folder / "AIMed-train.xml"))
    figures = outcome_of(model, *read_examples(folder / "AIMed-test.xml")).figures()
    return results | {"aimed": {"F1, given the mentions": figures["f1"]}}


def measure_recogniser(data: Path) -> dict[str, Any]:
    """spaCy's own entity recogniser, trained from nothing on the same sentences."""
    results = {}
    for name in ("conll04", "scierc"):
        train, dev, test = (_part(data / "relations", name, p) for p in ("train", "dev", "test"))
        found = _recognised(train + dev, test)
        results[name] = {"mention_f1": extraction_metrics(test, found)["mention_f1"]}
    return results


def measure_suggestions(data: Path) -> dict[str, Any]:
    """Sentences of CoNLL04's training data are added in rounds, with their mentions given."""
    pool, dev = (_part(data / "relations", "conll04", own) for own in ("train", "dev"))
    results = {}
    with sharing_parses():
        for way in ("at random", "suggested"):
            curves = np.mean([_annotating(pool, dev, way, seed) for seed in range(_SEEDS)], axis=0)
            results[way] = {
                f"{_FIRST * number} sentences, {candidates:,.0f} candidates": float(f1)
                for number, (f1, candidates) in enumerate(curves, 1)
            }
    return results


def _part(folder: Path, name: str, part: str) -> list[Document]:
    return read_documents(folder / f"{name}_{part}.json")


def _fitted(documents: Sequence[Document]) -> Any:
    return RelationalSVC(n_jobs=-1).fit(list(documents))


def _given(model: Any, documents: list[Document]) -> float:
    return outcome_of(model, *labelled_candidates(documents)).figures()["micro_f1"]


def _annotating(
    pool: list[Document], dev: list[Document], way: str, seed: int
) -> list[tuple[float, int]]:
    """After each round, the micro F1 and the number of candidates that were labelled."""
    waiting = {own.id: own for own in random.Random(seed).sample(pool, len(pool))}
    chosen, annotated, curve = list(waiting)[:_FIRST], list[Document](), []
    for _ in range(_ROUNDS + 1):
        annotated += [waiting.pop(id) for id in chosen]
        model, chosen = _fitted(annotated), list(waiting)[:_FIRST]
        curve.append((_given(model, dev), len(labelled_candidates(annotated)[1])))
        if way == "suggested" and len(curve) <= _ROUNDS:
            # A suggestion's id is its document's, and then its offset there.
            chosen = [own.id.rpartition("-")[0] for own in model.suggest(waiting.values(), _FIRST)]
    return curve


def _recognised(train: list[Document], test: list[Document]) -> list[Document]:
    import spacy
    from spacy.training import Example
    from thinc.api import fix_random_seed

    fix_random_seed(0)
    nlp, examples = spacy.blank("en"), []
    nlp.add_pipe("ner")
    for document in train:
        for (start, end, _), mentions in document.by_sentence():
            gold = nlp.make_doc(document.text[start:end])
            spans: Any = (
                gold.char_span(m.start - start, m.end - start, m.type or "") for m in mentions
            )
            gold.set_ents(spacy.util.filter_spans(filter(None, spans)))
            examples.append(Example(nlp.make_doc(gold.text), gold))
    nlp.initialize(lambda: examples)
    for _ in range(_NER_EPOCHS):
        random.shuffle(examples)
        for batch in spacy.util.minibatch(examples, 16):
            nlp.update(batch, drop=0.2)
    found = []
    for document in test:
        places = [
            (start, document.text[start:end]) for (start, end, _), _ in document.by_sentence()
        ]
        entities = ((at, own) for at, sentence in places for own in nlp(sentence).ents)
        spans = [(at + own.start_char, at + own.end_char, own.label_) for at, own in entities]
        found.append(Document(document.text, spans))
    return found
