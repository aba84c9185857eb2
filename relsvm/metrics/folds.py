"""Folds that keep related examples together."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from relsvm._util.arrays import Indices
from relsvm.data.examples import AnyExample
from relsvm.errors import DataWarning, InputError
from relsvm.metrics.groups import fold_units, groups_of


def make_folds(
    examples: Sequence[AnyExample], y: ArrayLike | None, folds: int = 5, seed: int = 0
) -> list[tuple[Indices, Indices]]:
    """Shuffled (train, test) splits for scikit-learn's ``cv=``. Related examples stay together.

    Those are a group, or else examples that share their text, and a pair with its reverse.
    The folds are stratified by ``y``; pass None for regression. Each example is held out once. So a
    class of one member, or of one group, is missing from one training part, which a warning says.
    """
    from sklearn import model_selection

    units, named = fold_units(examples, folds), groups_of(examples)
    if (count := len(np.unique(units))) < folds:
        kind = "groups" if named else "examples"
        raise InputError(f"cannot make {folds} folds from {count} {kind}: ask for fewer")
    # By their names where those say it all, so that the folds do not depend on the rows' order.
    groups: Any = named if named and len(set(named)) == count else units
    groups = None if count == len(examples) and not named else groups
    labels = np.zeros(len(examples)) if y is None else np.asarray(y).astype(str)
    too_small = np.unique(labels, return_counts=True)[1].max(initial=0) < folds
    strata = np.zeros(len(examples)) if too_small else labels
    splitter = (
        model_selection.StratifiedKFold if groups is None else model_selection.StratifiedGroupKFold
    )
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The least populated class")
            splits = list(
                splitter(folds, shuffle=True, random_state=seed).split(strata, strata, groups)
            )
    except ValueError as error:
        raise InputError(f"cannot make {folds} folds: {error}") from None
    if not all(len(held_out) for _, held_out in splits):
        raise InputError(f"cannot make {folds} folds with like shares of each class: ask for fewer")
    for trained, held_out in splits:
        for label in np.setdiff1d(labels[held_out], labels[trained]).tolist():
            warnings.warn(
                f"all of the class {label!r} ({np.count_nonzero(labels == label)} of "
                f"{len(labels):,} examples) is in one fold, whose model cannot predict it",
                DataWarning,
                stacklevel=2,
            )
    return splits
