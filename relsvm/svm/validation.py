"""Cross-validation of a model, and of its variants, on examples that are prepared once."""

from collections.abc import Callable, Sequence
from dataclasses import astuple
from typing import Any

from relsvm.compute.budget import Budget
from relsvm.compute.shared import SharedValues
from relsvm.data.examples import Example
from relsvm.data.spans import are_candidates
from relsvm.errors import InputError
from relsvm.kernels import Kernel, Sum
from relsvm.kernels.context import Stats
from relsvm.metrics import Spread, groups_of, make_folds
from relsvm.metrics.groups import groups_hold_candidates
from relsvm.metrics.ranking import Ranked
from relsvm.metrics.scores import relation_pools
from relsvm.svm.classifier import Classifier, _encode
from relsvm.svm.model import Model
from relsvm.svm.prepare import TrainingPlan
from relsvm.svm.ranker import Ranker, relevance
from relsvm.svm.regressor import Regressor
from relsvm.svm.scoring import Outcome, held_out_outcomes, none_of


def strata(model: Model, y: Any) -> Any:
    """What each fold should have its share of."""
    if isinstance(model, Classifier):
        classes, codes = _encode(y)
        return classes[codes]
    return relevance(y) > 0 if isinstance(model, Ranker) else None


def choose_metric(
    model: Model, X: Sequence[Example], y: Any, wanted: str | None, none_label: Any = None
) -> str:
    """``wanted``, if the model has that figure on this data; by default its first."""
    if isinstance(model, Regressor):
        names = ["mse", "pearson"]
    elif isinstance(model, Ranker):
        names = ["map", "mrr"]
    else:
        groups, classes = groups_of(X), _encode(y)[0].tolist()
        none, is_binary = none_of(model, X, classes, none_label), len(classes) == 2
        names = ["accuracy", "f1", *relation_pools(classes, None if none == "" else none)]
        if is_binary:
            names.append("auc")
        if are_candidates(X):
            usual = ("official_f1", "f1" if is_binary else "micro_f1", "f1")
            names = list(dict.fromkeys([*(name for name in usual if name in names), *names]))
        # Groups that each hold one class only keep examples together, and rank nothing.
        elif groups and is_binary and len({*zip(groups, y, strict=True)}) > len({*groups}):
            names = ["map", "mrr", *names] if groups_hold_candidates(X) else [*names, "map", "mrr"]
    if wanted not in (None, *names):
        raise InputError(f"this model and data have no {wanted}; they have {', '.join(names)}")
    return wanted or names[0]


class Validation:
    """One set of folds. Variants of a plan are scored on it, and their cost is added up.

    With ``shares``, they compute each term of their kernels once, as far as ``cache_mb`` allows.
    """

    def __init__(
        self,
        model: Any,
        X: Sequence[Example],
        y: Any,
        folds: int,
        seed: int,
        ranked: Ranked = "mixed",
        *,
        shares: bool = False,
        none_label: Any = None,
    ) -> None:
        self.model, self.X, self.y, self.ranked = model, X, y, ranked
        kinds = strata(model, y)
        none_of(model, X, () if kinds is None else kinds.tolist(), none_label)  # to fail early
        self._none_label = none_label
        self.folds = make_folds(X, kinds, folds, seed)
        self.stats = Stats()
        self.fitted: Any = None
        self._shares = shares
        self._shared: SharedValues | None = None

    def run(
        self,
        plan: TrainingPlan,
        Cs: Sequence[float | None],
        refit: Callable[[list[Outcome]], int | None] | None = None,
    ) -> list[Outcome]:
        """The held-out outcome of each C. ``refit`` may name one, whose model is ``fitted``."""
        if self._shares and self._shared is None:
            # An automatic budget is for these and the solver's cache together.
            room = Budget(self.model.cache_mb).bytes // (2 if self.model.cache_mb == "auto" else 1)
            self._shared = SharedValues(len(plan.sources), room)
        model, share = self.model.following(plan), self._shared and self._shared.sharer(plan.kernel)
        with model._training(plan, self.y, share=share) as (_, task, trainer):
            values = model._held_out(plan, task, self.folds, trainer.held_out(self.folds, Cs))
            predictions = model._held_out_predictions(plan, task, trainer, self.folds, Cs, values)
            outcomes = held_out_outcomes(model, plan, self.y, values, predictions, self._none_label)
            if refit and (best := refit(outcomes)) is not None:
                model.C, self.fitted = Cs[best], model
                model._adopt(plan, task, trainer, model.C)
        self.stats = added(self.stats, trainer.stats())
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
