"""What each part of the preset ``rules`` earns, on folds of the training data and on HANS."""

import copy
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from experiments.accuracy.sentences import TASKS, linked
from relsvm.presets import get_preset
from relsvm.svm.scoring import outcome_of
from relsvm.svm.validation import Validation, without_each_term

NAMES = ("SNLI", "SICK", "MED", "RTE2")
_TERMS = ("roles", "changes", "sentences")
_HEURISTICS = ("lexical_overlap", "subsequence", "constituent")


def measure_ablation(data: Path, names: Iterable[str] = NAMES) -> dict[str, Any]:
    results: dict[str, dict[str, float]] = {}
    for name in names:
        task = TASKS[name]
        X, y = linked(data / task.train, task)
        hans = linked(data / "hans/test.tsv", task) if name == "SNLI" else None
        for variant, params in _variants(X).items():
            model, own = task.model(**params), results.setdefault(variant, {})
            plan, validation = model.plan(X, y), Validation(model, X, y, folds=5, seed=0)
            (outcome,) = validation.run(plan, [plan.C], lambda _: 0)
            own[name] = outcome.figures()["accuracy"]
            if hans:
                own |= _on_hans(validation.fitted, *hans)
    return results


def report_ablation(results: dict[str, Any]) -> str:
    columns = list(next(iter(results.values())))
    rows = [f"| | {' | '.join(columns)} |", "|---" * (len(columns) + 1) + "|"]
    for variant, own in results.items():
        rows.append(f"| {variant} | {' | '.join(f'{own[name]:.3f}' for name in columns)} |")
    return "\n".join(rows) + "\n"


def _variants(X: list[Any]) -> dict[str, dict[str, Any]]:
    whole = get_preset("rules", X).kernel
    kernels = {
        group: copy.deepcopy(whole).set_params(**{f"rules__{group}": False})
        for group in ("paths", "swaps")
    }
    kernels |= {n: k for n, k in without_each_term(whole).items() if n in _TERMS}
    variants = {f"without `{name}`": {"kernel": kernel} for name, kernel in kernels.items()}
    return {"the preset": {}, **variants, "without derived pairs": {"derived": False}}


def _on_hans(model: Any, X: list[Any], y: Any) -> dict[str, float]:
    outcome = outcome_of(model, X, y)
    right, figures = outcome.gold == outcome.labels, {}
    for heuristic in _HEURISTICS:
        own = np.array([pair.columns["heuristic"] == heuristic for pair in X])
        for side, name in ((True, "entailed"), (False, "others")):
            figures[f"{heuristic}: {name}"] = right[own & (outcome.relevant == side)].mean()
    return {"HANS": right.mean(), **figures}
