"""Training and scoring every system on every corpus."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from experiments.accuracy.resampling import bootstrap_interval, confidence_limit, paired_p_value
from experiments.accuracy.systems import BASELINE, SYSTEMS, make_model
from relsvm import InputError, Linker, Pair, read_examples
from relsvm._util.arrays import Floats
from relsvm.data.labels import choose_positive
from relsvm.metrics import classification_metrics, make_folds, ranking_by_group, ranking_metrics

Figures = dict[str, float]
Column = dict[str, Figures]  # by system


@dataclass(frozen=True)
class Corpus:
    pairs: list[Pair]
    positive: Any  # an array of booleans

    def __add__(self, other: "Corpus") -> "Corpus":
        return Corpus(self.pairs + other.pairs, np.concatenate([self.positive, other.positive]))

    def subset(self, positions: Any) -> "Corpus":
        return Corpus([self.pairs[at] for at in positions], self.positive[positions])

    @property
    def groups(self) -> list[str | None]:
        return [pair.group for pair in self.pairs]


# From a test set and its decision values to the figures, and the terms of the main one.
Scorer = Callable[[Corpus, Floats], tuple[Figures, Floats]]


def measure(data: Path) -> dict[str, Column]:
    def parsed(name: str) -> Corpus:
        return load(data / "parsed" / f"{name}.jsonl")

    rte2_dev, rte2_test = parsed("rte2_dev"), parsed("rte2_test")
    ave = (load(data / "ave" / f"AVE2007-{part}-EN.xml") for part in ("Dev", "annotated-test"))
    return {
        "RTE1": held_out(score_accuracy, parsed("rte1_dev"), parsed("rte1_test")),
        "RTE2": held_out(score_accuracy, rte2_dev, rte2_test),
        "AVE 2007": held_out(score_f1, *ave),
        "TREC-QA": held_out(score_ranking, parsed("trecqa_train"), parsed("trecqa_test")),
        "RTE2 dev, 5-fold": cross_validated(rte2_dev),
        "RTE2 dev + test, 5-fold": cross_validated(rte2_dev + rte2_test),
    }


def load(path: Path) -> Corpus:
    """Link once: all presets have the same linker, which learns nothing from the data."""
    examples, labels = read_examples(path)
    if labels is None:
        raise InputError(f"{path} has no labels")
    chosen = choose_positive(np.unique(labels).tolist())
    positive = labels == (chosen and chosen.label)
    return Corpus(Linker(version=1).transform(examples), positive)


def held_out(scorer: Scorer, train: Corpus, test: Corpus) -> Column:
    scored = {system: scorer(test, _decide(system, train, test)) for system in SYSTEMS}
    column = {}
    for system, (figures, terms) in scored.items():
        low, high = bootstrap_interval(terms)
        p_value = paired_p_value(terms, scored[BASELINE][1])
        column[system] = figures | {"low": low, "high": high, "p": p_value, "units": len(terms)}
    return column


def cross_validated(corpus: Corpus) -> Column:
    folds = [tuple(map(corpus.subset, fold)) for fold in make_folds(corpus.pairs, corpus.positive)]
    column, terms = {}, {}
    for system in SYSTEMS:
        scored = [score_accuracy(test, _decide(system, train, test)) for train, test in folds]
        accuracies = [figures["accuracy"] for figures, _ in scored]
        terms[system] = np.concatenate([own for _, own in scored])
        column[system] = {
            "accuracy": float(np.mean(accuracies)),
            "limit": confidence_limit(accuracies),
            "p": paired_p_value(terms[system], terms[BASELINE]),
        }
    return column


def score_accuracy(test: Corpus, decisions: Floats) -> tuple[Figures, Floats]:
    right = (decisions > 0) == test.positive
    return _classified(test, decisions), np.column_stack([right, np.ones(len(right))])


def score_f1(test: Corpus, decisions: Floats) -> tuple[Figures, Floats]:
    questions = np.unique(np.array(test.groups, dtype=str), return_inverse=True)[1]
    accepted = decisions > 0
    # F1 = 2 · hits / (accepted + right answers)
    parts = 2.0 * (accepted & test.positive), accepted.astype(float) + test.positive
    terms = np.column_stack([np.bincount(questions, part) for part in parts])
    return _classified(test, decisions), terms.astype(float)


def score_ranking(test: Corpus, decisions: Floats) -> tuple[Figures, Floats]:
    ranked = ranking_by_group(test.positive, decisions, test.groups).values()
    terms = np.array([(precision, 1.0) for precision, _ in ranked])
    return ranking_metrics(test.positive, decisions, test.groups), terms


def _classified(test: Corpus, decisions: Floats) -> Figures:
    return classification_metrics(test.positive.tolist(), (decisions > 0).tolist(), [False, True])


def _decide(system: str, train: Corpus, test: Corpus) -> Floats:
    model = make_model(system, has_questions=any(train.groups))
    return model.fit(train.pairs, train.positive).decision_function(test.pairs)
