"""The ranker."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from relsvm._util.arrays import Floats
from relsvm._util.atomic import PathLike
from relsvm.compute.budget import CacheSize
from relsvm.data.examples import AnyExample
from relsvm.data.labels import as_number, none_class, polarity
from relsvm.errors import InputError
from relsvm.formats.tables.frames import examples_from
from relsvm.metrics import groups_of, ranking_by_group
from relsvm.solvers.qp import Repair
from relsvm.svm.changes import Changes
from relsvm.svm.model import _sample_weights
from relsvm.svm.regressor import Scorer
from relsvm.svm.tasks import Preferences

Self = TypeVar("Self", bound="Ranker")


class Ranker(Scorer):
    """``RelationalRanker`` describes the parameters and attributes."""

    _TASK = "ranking"

    def __init__(
        self,
        kernel: Any = None,
        C: float | None = None,
        solver: str | None = None,
        tol: float | None = None,
        cache_mb: CacheSize = "auto",
        store: PathLike | None = None,
        n_jobs: int | None = None,
        *,
        linker: Any = None,
        max_iter: int | None = None,
        repair: Repair | None = None,
        verbose: bool = False,
        preset: str | None = None,
        landmarks: int | None = None,
        part_size: int | None = None,
        changes: Mapping[str, Any] | Changes | None = None,
    ) -> None:
        self._set(locals())

    def fit(  # type: ignore[override]  # groups come before the weights
        self: Self,
        X: Any,
        y: Any,
        groups: Any = None,
        sample_weight: Any = None,
        *,
        client: Any = None,
    ) -> Self:
        """Learn to score each example above the less relevant ones of its group.

        ``y`` holds grades, or labels such as yes and no. ``groups`` defaults to the examples' own.
        """
        self._fit(X, y, sample_weight, client, groups=groups)
        return self

    def decision_function(self, X: Any, *, client: Any = None) -> Floats:
        """The same as ``predict``."""
        return self.predict(X, client=client)

    def score(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> float:
        """MAP over the groups that have both kinds of example. A grade above 0 is relevant.

        A group weighs the mean of its examples' ``sample_weight``.
        """
        self._check_fitted()
        groups = _groups(examples_from(X, self.schema_.reading), groups)
        weights = _sample_weights(len(groups), y, sample_weight)
        figures = ranking_by_group(relevance(y) > 0, self.predict(X), groups)
        if not figures:
            raise InputError("no group has both a relevant and an irrelevant example")
        members: dict[Any, list[float]] = {}
        for group, weight in zip(groups, weights.tolist(), strict=True):
            members.setdefault(group, []).append(weight)
        shares = [np.mean(members[group]) for group in figures]
        return float(np.average([precision for precision, _ in figures.values()], weights=shares))

    def _targets(self, y: Any, examples: Sequence[AnyExample], **more: Any) -> Preferences:
        return Preferences(relevance(y), _groups(examples, more.get("groups")))


def relevance(y: Any) -> Floats:
    """Labels as grades: numbers as they are, and 1 or 0 for words such as yes and no.

    Of two classes, the one beside "none" is relevant.
    """
    labels = np.asarray(y, dtype=object).ravel().tolist()
    classes = list(dict.fromkeys(labels))
    grades, none = {}, none_class(classes) if len(classes) <= 2 else None
    for label in classes:
        number = as_number(label)
        grade = polarity(label) if number is None else number
        if grade is None and none is not None:
            grade = label != none
        if grade is None:
            raise InputError(
                f"example {labels.index(label)}: the label {label!r} is neither a grade nor a "
                "word for relevant or irrelevant"
            )
        grades[label] = float(grade)
    return np.array([grades[label] for label in labels])


def _groups(examples: Sequence[AnyExample], given: Any) -> list[Any]:
    groups = groups_of(examples) if given is None else np.asarray(given, dtype=object).tolist()
    if groups is None:
        raise InputError(
            "ranking needs groups: pass groups=, or name their column with --group-column"
        )
    if len(groups) != len(examples):
        raise InputError(f"X has {len(examples)} examples, but groups has {len(groups)}")
    return groups
