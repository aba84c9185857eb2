"""The classifier, the regressor and the ranker, free of scikit-learn, which is slow to import.

The command line uses them as they are, and ``estimators`` adds scikit-learn's contract.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from relsvm.svm.classifier import Classifier
    from relsvm.svm.loading import AnyModel, load_as
    from relsvm.svm.ranker import Ranker
    from relsvm.svm.regressor import Regressor

__all__ = ["AnyModel", "Classifier", "Ranker", "Regressor", "load_as"]


def __getattr__(name: str) -> Any:
    # Late, since `relsvm learn` trains without them, and without the HDF5 library.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("relsvm.svm.loading"), name)
