"""The scikit-learn estimators."""

from __future__ import annotations

from typing import Any

from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from relsvm._util.atomic import PathLike
from relsvm.svm import Classifier, Regressor, load_as
from relsvm.svm.presets import get_preset


class _Estimator(BaseEstimator):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.sparse = tags.input_tags.one_d_array = True
        return tags


class RelationalSVC(Classifier, ClassifierMixin, _Estimator):
    """A support vector classifier for pairs of trees, pairs of sentences, trees and vectors.

    Several classes are learnt one against the rest, over one cache of kernel rows.

    Parameters
    ----------
    kernel : Kernel, optional
        By default K_max for pairs (plus LK if a linker scored them), and SST for single trees.
    C : float, optional
        By default SVM-light's: 1 / (the mean of √K(x, x))².
    solver : {"smo", "qp"}
        "qp" is cvxopt's, which needs the whole matrix, and a valid one.
    tol : float
        The largest violation of the optimality conditions to accept.
    cache_mb : float
        Memory for kernel rows.
    class_weight : dict or "balanced", optional
        A factor on C for each class.
    store : path, optional
        A folder in which kernel values are kept between runs.
    n_jobs : int, optional
        Threads; -1 for all cores. Results do not depend on it.
    linker : Linker, optional
        Prepares pairs, in training and in prediction. One is made if the data needs it.
    max_iter : int, optional
        The solver's limit on iterations.
    repair : {"clip", "flip", "shift"}, optional
        How "qp" makes an indefinite matrix valid.
    verbose : bool
        Draw progress bars.

    Attributes
    ----------
    classes_ : array
        Sorted. Of two, a decision value above 0 means the second.
    support_, support_vectors_
        The support vectors' positions in the training data, and the examples themselves.
    dual_coef_, intercept_ : arrays
        Of shapes (outputs, support vectors) and (outputs,). Two classes have one output, and
        more have one each.
    kernel_, linker_, C_
        What training used.
    n_iter_, objective_, kkt_gap_ : arrays
        The solver's record for each output.
    stats_ : Stats
        Δ iterations, kernel evaluations, cache hits, misses and evictions, and seconds.
    """

    @classmethod
    def from_preset(cls, name: str, **params: Any) -> RelationalSVC:
        """A preset's linker, kernel, C and class weights, changed by ``params``."""
        preset = get_preset(name)
        model = cls(preset.kernel, preset.C, class_weight=preset.class_weight, linker=preset.linker)
        return model.set_params(**params)


class RelationalSVR(Regressor, RegressorMixin, _Estimator):
    """Epsilon-support vector regression, for graded scores such as sentence similarity.

    Errors within ``epsilon`` cost nothing. The other parameters, and the attributes, are those of
    ``RelationalSVC``.
    """


def load(path: PathLike) -> RelationalSVC | RelationalSVR:
    """Read a model that ``save`` wrote, or one of SVM-light-TK 1.2 or 1.5. No code is run.

    SVM-light-TK's files do not say whether they regress, so they load as classifiers of -1 and 1,
    whose ``decision_function`` gives the file's predictions either way.
    """
    return load_as(path, RelationalSVC, RelationalSVR)
