"""Choosing C and a kernel's parameters by cross-validation."""

import itertools
import math
import time
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any, Literal

import numpy as np

from relsvm._util.arrays import Indices
from relsvm._util.checks import check_choice
from relsvm._util.progress import progress
from relsvm.data.examples import Example
from relsvm.errors import DataWarning, InputError
from relsvm.kernels.context import Stats
from relsvm.metrics import Spread, Table
from relsvm.metrics.groups import fold_units
from relsvm.metrics.ranking import RANKED, Ranked
from relsvm.svm.changes import warn_if_idle
from relsvm.svm.grids import full_grid, variant
from relsvm.svm.model import Model
from relsvm.svm.prepare import TrainingPlan
from relsvm.svm.scoring import Outcome
from relsvm.svm.validation import Validation, added, choose_metric, strata

# Each round of halving has this many times the examples of the one before, and a share of its
# candidates. One on fewer examples, or groups, for each fold would choose by chance.
_HALVING_FACTOR = 3
_LEAST_PER_FOLD = 20

Candidate = dict[str, Any]


@dataclass(frozen=True)
class Trial:
    """One candidate, cross-validated.

    Attributes
    ----------
    settings : dict
        By the grid's names.
    examples : int
        All of them, except in the early rounds of halving.
    figures : dict of Spread
        Each figure's mean and standard deviation over the folds.
    """

    settings: Candidate
    examples: int
    figures: dict[str, Spread]


@dataclass(frozen=True)
class Tuning:
    """The result of ``tune``.

    Attributes
    ----------
    model
        A model of the class that was given, with the best settings, fitted on all the examples.
    trials : list of Trial
        Those on the most examples first, and among them the best first.
    metric : str
        The figure that ordered them.
    stats : Stats
        Of the trials and the final fit together.
    """

    model: Any
    trials: list[Trial]
    metric: str
    stats: Stats

    @property
    def best(self) -> Trial:
        return self.trials[0]

    def table(self, figures: Iterable[str] | None = None) -> Table:
        """A row for each trial, with these figures or else all."""
        names = None if figures is None else list(figures)
        rows = [
            {name: _cell(value) for name, value in trial.settings.items()}
            | {"examples": trial.examples}
            | {name: trial.figures.get(name) for name in names or trial.figures}
            for trial in self.trials
        ]
        return Table(rows, formats=dict.fromkeys(self.best.settings, "g"))


def tune(
    model: Model,
    X: Any,
    y: Any = None,
    grid: Mapping[str, Any] | Iterable[str] | None = None,
    *,
    search: Literal["grid", "halving"] = "grid",
    folds: int = 5,
    metric: str | None = None,
    ranked: Ranked = "mixed",
    none_label: Any = None,
    seed: int = 0,
) -> Tuning:
    """Cross-validate each combination of settings, and fit the best one on all the examples.

    Sentences are parsed once. All folds and values of C, and the final fit, share one cache.

    Parameters
    ----------
    model : RelationalSVC, RelationalSVR or RelationalRanker
        It gives all that the grid does not vary, and is left as it is.
    X, y
        As for ``fit``. Examples of one ``group``, or else of one text, stay in one fold.
    grid : dict from names to lists, or a list of names
        A name is ``C``, ``class_weight``, ``epsilon``, a kernel's parameter such as
        ``pair__decay``, a bare one such as ``decay`` for every kernel that has it, or ``weights``
        for the weights of a sum's terms on trees. A name without a list takes default values. The
        default is C, decay and weights, as far as the kernel has them.
    search : {"grid", "halving"}
        Halving scores all candidates on a part of the data, and the best third of them on three
        times as much, until it is all.
    folds : int
    metric : str
        One of accuracy, f1, micro_f1, macro_f1, official_f1, auc, map, mrr, mse and pearson. By
        default MSE for scores, MAP for groups of answers, an F1 for relations (the official one,
        else the micro or the plain one), and else accuracy. The earliest of equal trials wins.
    ranked : {"mixed", "answered", "all"}
        The groups that MAP and MRR count, as in ``relsvm.metrics.ranking_by_group``.
    none_label : label, optional
        The class that micro and macro F1 leave out, if it has no usual spelling.
    seed : int
        For the folds, and the parts that halving takes.
    """
    check_choice("search", search, ("grid", "halving"))
    check_choice("ranked", ranked, RANKED)
    started, (X, y) = time.perf_counter(), model._labelled(X, y)
    with model._progress():
        plan = model._checked_plan(X, y)[0]
    X, y = plan.examples, np.asarray(y, dtype=object).ravel()
    metric = choose_metric(model, X, y, metric, none_label)
    searcher = _Searcher(
        model, metric, folds=folds, seed=seed, ranked=ranked, none_label=none_label
    )
    values = full_grid(plan, grid, model.n_jobs)
    candidates = [
        dict(zip(values, own, strict=True)) for own in itertools.product(*values.values())
    ]
    # All now, so that a bad value fails before any work.
    kernels = [variant(plan, candidate).kernel for candidate in candidates]
    for name in values:
        warn_if_idle(name, kernels)
    del kernels

    trials: list[Trial] = []
    early_parts = _parts(model, X, y, len(candidates), folds, seed) if search == "halving" else []
    for part in early_parts:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "all of the class", DataWarning)
            tried = searcher.round(plan.part(part), y[part], candidates)
        kept = {id(trial.settings) for trial in tried[: math.ceil(len(tried) / _HALVING_FACTOR)]}
        candidates, trials = [c for c in candidates if id(c) in kept], tried + trials
    trials = searcher.round(plan, y, candidates, fits=True) + trials
    tuned = dict.fromkeys(values.keys() & plan.reasons, "the best that was tried")
    searcher.fitted.choices_ = searcher.fitted.choices_._replace(reasons=plan.reasons | tuned)
    stats = replace(reduce(added, searcher.costs), seconds=time.perf_counter() - started)
    return Tuning(searcher.fitted, trials, searcher.metric, stats)


class _Searcher:
    def __init__(self, model: Any, metric: str, **how: Any) -> None:
        self.model, self.metric, self._how = model, metric, how
        self.fitted: Any = None
        self.costs: list[Stats] = []

    def round(
        self, plan: TrainingPlan, y: Any, candidates: list[Candidate], *, fits: bool = False
    ) -> list[Trial]:
        """The trials, best first. With ``fits``, the best so far is fitted on its cache."""
        batches = [list(batch) for _, batch in itertools.groupby(candidates, _apart_from_C)]
        X, plans = plan.examples, [variant(plan, batch[0]) for batch in batches]
        validation = Validation(self.model, X, y, **self._how, shares=_have_terms_in_common(plans))
        trials: list[Trial] = []

        def record(batch: list[Candidate], outcomes: list[Outcome]) -> int | None:
            earlier, figures = len(trials), map(validation.summary, outcomes)
            trials.extend(map(Trial, batch, itertools.repeat(len(X)), figures))
            best = min(range(len(trials)), key=lambda at: self._loss(trials[at]))
            return best - earlier if fits and best >= earlier else None

        with progress(f"tuning on {len(X):,} examples", len(candidates), "trials") as advance:
            for batch in batches:
                own = plans.pop(0)  # so that one which is beaten is freed
                validation.run(own, [c.get("C", own.C) for c in batch], partial(record, batch))
                advance(len(batch))
        self.costs.append(validation.stats)
        self.fitted = validation.fitted
        if not any(self.metric in trial.figures for trial in trials):
            raise InputError(f"no fold has a {self.metric} to choose by: use another metric")
        return sorted(trials, key=self._loss)

    def _loss(self, trial: Trial) -> float:
        if self.metric not in trial.figures:
            return math.inf
        # Rounded, so that the order of a sum does not break a tie.
        mean = float(f"{trial.figures[self.metric].mean:.12g}")
        return mean if self.metric == "mse" else -mean


def _apart_from_C(candidate: Candidate) -> Candidate:
    return {name: value for name, value in candidate.items() if name != "C"}


def _have_terms_in_common(plans: list[TrainingPlan]) -> bool:
    terms = [
        {basic.identity(across_copies=True) for basic in plan.kernel.basics()} for plan in plans
    ]
    return sum(map(len, terms)) > len(set().union(*terms))


def _parts(
    model: Any, X: list[Example], y: Any, candidates: int, folds: int, seed: int
) -> list[Indices]:
    """The examples of each round before the last: nested, of whole groups, and stratified."""
    _, firsts, units = np.unique(fold_units(X, folds), True, True)
    classes = strata(model, y)
    kinds = np.zeros(len(firsts)) if classes is None else classes[firsts].astype(str)
    rng, turn = np.random.default_rng(seed), np.empty(len(firsts))
    for kind in np.unique(kinds):
        members = np.flatnonzero(kinds == kind)
        turn[members] = rng.permutation(len(members)) / len(members)
    parts, divisor = [], _HALVING_FACTOR
    while candidates >= divisor * 2 and len(firsts) >= divisor * folds * _LEAST_PER_FOLD:
        parts.append(np.flatnonzero(turn[units] < 1 / divisor))
        divisor *= _HALVING_FACTOR
    return parts[::-1]


def _cell(value: Any) -> Any:
    if isinstance(value, str | int | float | np.generic):
        return value
    return "none" if value is None else repr(value)
