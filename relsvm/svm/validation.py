"""Cross-validation of a model, and of its variants, on examples that are prepared once."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from dataclasses import astuple
from typing import Any

import numpy as np

from relsvm._util.arrays import Floats
from relsvm.compute.shared import SharedValues
from relsvm.data.examples import ExampleList
from relsvm.errors import InputError
from relsvm.kernels import Kernel, Sum
from relsvm.kernels.context import Stats
from relsvm.metrics import Spread, groups_of, make_folds
from relsvm.metrics.ranking import Ranked
from relsvm.svm.classifier import Classifier, _encode
from relsvm.svm.model import Model, _sample_weights
from relsvm.svm.ranker import Ranker, relevance
from relsvm.svm.regressor import Regressor
from relsvm.svm.scoring import Outcome, held_out_outcomes


def planned(model: Model, X: Any, y: Any) -> tuple[Any, ExampleList, Any]:
    """A copy of the model with all that its preset or the data decide, the examples, and labels."""
    model = copy.copy(model)
    _sample_weights(X.shape[0] if hasattr(X, "shape") else len(X), y, None)
    labels = np.asarray(y, dtype=object).ravel()
    plan = model.plan(X)
    for name in ("kernel", "linker", "C", "solver", "landmarks", "class_weight", "epsilon"):
        if hasattr(model, name):
            setattr(model, name, getattr(plan, name))
    model.preset = None
    return model, ExampleList(plan.examples, getattr(X, "reading", None)), labels


def strata(model: Model, y: Any) -> Any:
    """What each fold should have its share of."""
    if isinstance(model, Classifier):
        classes, codes = _encode(y)
        return classes[codes]
    return relevance(y) > 0 if isinstance(model, Ranker) else None


def choose_metric(model: Model, X: ExampleList, y: Any, wanted: str | None) -> str:
    """``wanted``, if the model has that figure on this data; by default its first."""
    if isinstance(model, Regressor):
        names = ["mse", "pearson"]
    elif isinstance(model, Ranker):
        names = ["map", "mrr"]
    else:
        groups = groups_of(X)
        # Groups that each hold one class only keep examples together, and rank nothing.
        ranks = groups and len(set(y)) == 2 and len({*zip(groups, y, strict=True)}) > len({*groups})
        names = ["map", "mrr"] * bool(ranks) + ["accuracy", "f1"]
    if wanted not in (None, *names):
        raise InputError(f"this model and data have no {wanted}; they have {', '.join(names)}")
    return wanted or names[0]


class Validation:
    """One set of folds. Variants of a planned model are scored on it, and their cost is added up.

    With ``shares``, they compute each term of their kernels once, as far as ``cache_mb`` allows.
    """

    def __init__(
        self,
        model: Any,
        X: ExampleList,
        y: Any,
        folds: int,
        seed: int,
        ranked: Ranked = "mixed",
        *,
        shares: bool = False,
    ) -> None:
        self.X, self.y, self.ranked = X, y, ranked
        self.folds = make_folds(X, strata(model, y), folds, seed)
        self.stats = Stats()
        self._shared = SharedValues(len(X), model.cache_mb * 2**20) if shares else None

    def run(
        self,
        model: Model,
        Cs: Sequence[float | None],
        refit: Callable[[list[Outcome]], int | None] | None = None,
    ) -> list[Outcome]:
        """The held-out outcome of each C. ``refit`` may name one to fit the model with."""
        outcomes: list[Outcome] = []

        def decided(values: Floats) -> int | None:
            outcomes.extend(held_out_outcomes(model, self.X, self.y, values))
            return refit(outcomes) if refit else None

        model._share = self._shared.sharer(model.kernel) if self._shared else None
        try:
            stats = model.cross_decide(self.X, self.y, self.folds, Cs, refit=decided)[1]
        finally:
            del model._share
        self.stats = added(self.stats, stats)
        return outcomes

    def by_fold(self, outcome: Outcome) -> list[dict[str, Any]]:
        return [outcome.take(held_out).figures(self.ranked) for _, held_out in self.folds]

    def summary(self, outcome: Outcome) -> dict[str, Spread]:
        """Each figure over the folds that have it."""
        columns: dict[str, list[float]] = {}
        for figures in self.by_fold(outcome):
            for name, value in figures.items():
                if isinstance(value, float):
                    columns.setdefault(name, []).append(value)
        return {name: Spread.of(values) for name, values in columns.items()}


def without_each_term(kernel: Kernel) -> dict[str, Kernel]:
    """By the name of the term that is left out."""
    terms = kernel.terms()
    if len(terms) < 2:
        raise InputError(f"an ablation needs a sum of kernels, and this is one term: {kernel!r}")
    return {
        name: Sum.of(*(term for other, term in terms.items() if other != name)) for name in terms
    }


def added(first: Stats, second: Stats) -> Stats:
    return Stats(*(a + b for a, b in zip(astuple(first), astuple(second), strict=True)))
