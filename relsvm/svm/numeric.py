"""scikit-learn's checks of a matrix of numbers, for the estimators that are given one."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import column_or_1d, validate_data

from relsvm.data.examples import AnyExample, is_tree
from relsvm.errors import InputError
from relsvm.formats.tables.frames import is_numeric_frame


def validated(estimator: Any, X: Any, *, reset: bool) -> Any:
    """X as an array or a CSR matrix if it is numeric, and else as it is."""
    if not is_numeric(X):
        return X
    if not reset and not hasattr(estimator, "n_features_in_"):
        return X  # the schema has the last word
    names = getattr(estimator, "feature_names_in_", ())
    if len(names) and hasattr(X, "columns") and sorted(map(str, X.columns)) == sorted(names):
        X = X[list(names)]
    try:
        return validate_data(estimator, X, reset=reset, accept_sparse="csr", dtype=np.float64)
    except ValueError as error:
        raise InputError(str(error)) from None


def labels(y: Any, estimator: Any) -> Any:
    """y in one dimension, with scikit-learn's words for what is wrong with it."""
    if y is None:
        raise InputError(
            f"{type(estimator).__name__} requires y to be passed, but the target y is None: "
            "training needs a label for each example"
        )
    if hasattr(y, "__array__") and not hasattr(y, "__len__"):
        y = np.asarray(y)
    is_column = getattr(y, "shape", ())[1:] == (1,)
    return column_or_1d(y, warn=True) if is_column else y


def is_numeric(X: Any) -> bool:
    if sparse.issparse(X):
        return True
    if hasattr(X, "columns"):
        return is_numeric_frame(X)
    if hasattr(X, "__array__"):
        array = np.asarray(X)
        if array.dtype != object:
            return array.dtype.kind in "biufc"
        return array.ndim == 2 and array.size > 0 and _is_number(array.flat[-1])
    first = X[0] if isinstance(X, list | tuple) and X else None
    if not isinstance(first, list | tuple | np.ndarray) or is_tree(first) or not len(first):
        return False
    # Rows of several lengths are vectors whose last zeros are left out.
    return _is_number(first[0]) and all(
        not isinstance(row, AnyExample | dict) and len(row) == len(first) for row in X
    )


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.number)
