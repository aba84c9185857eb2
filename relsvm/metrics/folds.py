"""Folds that keep a group together."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from relsvm._util.arrays import Indices
from relsvm.data.examples import AnyExample
from relsvm.errors import InputError


def groups_of(examples: Sequence[AnyExample]) -> list[str] | None:
    """Each example's group, with one of its own for any that lacks one; None if all do."""
    if all(example.group is None for example in examples):
        return None
    return [f"\0{at}" if e.group is None else e.group for at, e in enumerate(examples)]


def make_folds(
    examples: Sequence[AnyExample], y: ArrayLike | None, folds: int = 5, seed: int = 0
) -> list[tuple[Indices, Indices]]:
    """Shuffled (train, test) splits for scikit-learn's ``cv=``, that never divide a group.

    They are stratified by ``y``; pass None for regression.
    """
    from sklearn import model_selection

    groups = groups_of(examples)
    splitter = model_selection.StratifiedGroupKFold if groups else model_selection.StratifiedKFold
    strata = np.zeros(len(examples)) if y is None else np.asarray(y).astype(str)
    if groups and len(set(groups)) < folds:
        raise InputError(f"cannot make {folds} folds from {len(set(groups))} groups")
    try:
        return list(splitter(folds, shuffle=True, random_state=seed).split(strata, strata, groups))
    except ValueError as error:
        raise InputError(f"cannot make {folds} folds: {error}") from None
