"""Folds that keep a group together."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from relsvm._util.arrays import Indices
from relsvm.data.examples import AnyExample
from relsvm.errors import DataWarning, InputError


def groups_of(examples: Sequence[AnyExample]) -> list[str] | None:
    """Each example's group, with one of its own for any that lacks one; None if all do."""
    if all(example.group is None for example in examples):
        return None
    return [f"\0{at}" if e.group is None else e.group for at, e in enumerate(examples)]


def make_folds(
    examples: Sequence[AnyExample], y: ArrayLike | None, folds: int = 5, seed: int = 0
) -> list[tuple[Indices, Indices]]:
    """Shuffled (train, test) splits for scikit-learn's ``cv=``, that never divide a group.

    They are stratified by ``y``; pass None for regression. Each example is held out once. So a
    class of one member, or of one group, is missing from one training part, which a warning says.
    """
    from sklearn import model_selection

    groups = groups_of(examples)
    units = len(set(groups)) if groups else len(examples)
    if units < folds:
        raise InputError(
            f"cannot make {folds} folds from {units} {'groups' if groups else 'examples'}"
        )
    labels = np.zeros(len(examples)) if y is None else np.asarray(y).astype(str)
    too_small = np.unique(labels, return_counts=True)[1].max(initial=0) < folds
    strata = np.zeros(len(examples)) if too_small else labels
    splitter = model_selection.StratifiedGroupKFold if groups else model_selection.StratifiedKFold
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
