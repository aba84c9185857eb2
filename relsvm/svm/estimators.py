"""The scikit-learn estimators."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from relsvm._util.atomic import PathLike
from relsvm.presets import preset_row
from relsvm.svm import Classifier, Ranker, Regressor, load_as, numeric
from relsvm.svm.model import Model
from relsvm.svm.model_file import SavedModel

Self = TypeVar("Self", bound="_Estimator")
_PARTS = ("kernel__", "linker__")


class _Estimator(Model, BaseEstimator):
    @classmethod
    def from_preset(cls: type[Self], name: str, **params: Any) -> Self:
        """A preset's linker, kernel and settings, changed by ``params``."""
        model, row = cls(), preset_row(name)
        chosen = vars(row()) if row.is_fixed else {"preset": name, "epsilon": None}
        own = {key: value for key, value in chosen.items() if key in model.get_params()}
        return model.set_params(**own).set_params(**params)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters; with ``deep``, also those of the parts, and the ``changes`` to them."""
        changes = self.changes if deep and isinstance(self.changes, Mapping) else {}
        nested = {name: value for name, value in changes.items() if name.startswith(_PARTS)}
        return super().get_params(deep) | nested

    def set_params(self: Self, **params: Any) -> Self:
        """Of a kernel or a linker that ``fit`` has yet to make, a parameter joins ``changes``."""
        parts = {"kernel": self.kernel, "linker": self.linker} | params
        later = {
            name: params.pop(name)
            for name in list(params)
            if name.startswith(_PARTS) and parts[name.partition("__")[0]] is None
        }
        super().set_params(**params)
        if later:
            self.changes = {**(self.changes or {}), **later}
        return self

    def _validated(self, X: Any, *, reset: bool) -> Any:
        return numeric.validated(self, X, reset=reset)

    def _labels(self, y: Any) -> Any:
        return numeric.labels(y, self)

    def _describe(self) -> dict[str, Any]:
        names = getattr(self, "feature_names_in_", None)
        return super()._describe() | ({} if names is None else {"columns": names.tolist()})

    def _restore(self, saved: SavedModel) -> None:
        super()._restore(saved)
        if "columns" in saved.description:
            self.feature_names_in_ = np.array([*map(str, saved.description["columns"])], object)
            self.n_features_in_ = len(self.feature_names_in_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = isinstance(self.kernel, str) and self.kernel == "precomputed"
        tags.input_tags.sparse = not tags.input_tags.pairwise
        tags.target_tags.required = True
        return tags


class RelationalSVC(Classifier, ClassifierMixin, _Estimator):
    """A support vector classifier for pairs of trees, pairs of sentences, trees and vectors.

    Several classes are learnt one against the rest, over one cache of kernel values.

    Parameters
    ----------
    kernel : Kernel, callable or "precomputed", optional
        A function of X and Y is asked for blocks of the matrix as the solver needs them.
        By default the preset's. Without one it is K_max for pairs of trees (plus LK if a linker
        scored them), and SST for single trees.
    C : float, optional
        By default the preset's, or SVM-light's: 1 / (the mean of √K(x, x))².
    solver : {"smo", "averaged", "linear", "qp", "auto"}, optional
        By default the preset's, or "smo". "averaged" is the mean of SMO's models on parts.
        "linear" takes kernels that list their features, in time linear in the data. "qp" is
        cvxopt's, which needs the whole matrix, and a valid one. "auto" is "smo" up to
        ``part_size`` examples; past that "linear" if it is exact or has ``landmarks``, and
        else "averaged".
    tol : float, optional
        The largest violation of the optimality conditions to accept. By default 0.001, or for the
        linear solver on over 20,000 examples of classes or ranks, 0.1.
    cache_mb : float or "auto"
        Memory for kernel values. "auto" is 4,096 MB, or half of the free memory if that is less.
    class_weight : dict, "balanced" or "none", optional
        A factor on C for each class. One of weight 0 is never predicted.
    store : path, optional
        A folder in which kernel values are kept between runs.
    n_jobs : int, optional
        Threads; -1 for all cores. Results do not depend on it.
    linker : Linker, DependencyLinker or RelationLinker, optional
        Prepares examples, in training and in prediction. One is made if the data needs it.
    max_iter : int, optional
        The solver's limit on iterations. Reaching it gives a ``ConvergenceWarning``.
    repair : {"clip", "flip", "shift"}, optional
        How "qp" makes an indefinite matrix valid.
    verbose : bool
        Draw progress bars.
    preset : {"auto", "rules", "sentences", "relations", "best", "qa", "paper", "none"}, optional
        Fills in the parameters that are None. "auto" chooses as the command line does.
    landmarks : int, optional
        For the linear solver: the examples through which the terms that do not list their
        features are approximated (Nyström).
    part_size : int, optional
        For "averaged" and "auto": the most examples to solve at once. By default 32,000.
    probability : bool
        Calibrate ``predict_proba`` on five folds. ``predict`` is then the most probable class.
    derived : bool, optional
        Also train on pairs that grammar derives from the training sentences, to teach who did
        what. The preset "rules" does for English, if the labels name entailment.
    changes : dict, optional
        Changes to the kernel and the linker that the preset makes for the data, such as
        ``{"kernel__rules__weight": 0.2, "linker__language": "de"}``.

    Attributes
    ----------
    classes_ : array
        Sorted. Of two, a decision value above 0 means the second.
    positive_class_
        Of two classes, the one that figures, ``explain`` and printed scores are about; else None.
    support_, support_vectors_
        The support vectors' positions in the training data, and the examples themselves; of a
        linear model, its landmarks. A derived pair has its source's position.
    dual_coef_, intercept_ : arrays
        Of shapes (outputs, support vectors) and (outputs,). Two classes have one output, and
        more have one each.
    kernel_, linker_, C_
        What training used.
    choices_
        The preset and the settings that ``fit`` took, with their reasons. A file does not keep it.
    schema_ : Schema
        What the training data looked like. Prediction checks its examples against it.
    n_iter_, objective_, kkt_gap_ : arrays
        The solver's record for each output.
    stats_ : Stats
        Δ iterations, kernel evaluations, cache hits, misses and evictions, and seconds.
    """

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The accuracy. Documents need no y."""
        return super().score(*self._labelled(X, y), sample_weight)


class RelationalSVR(Regressor, RegressorMixin, _Estimator):
    """Epsilon-support vector regression, for graded scores such as sentence similarity.

    Parameters
    ----------
    kernel : Kernel, callable or "precomputed", optional
        As for ``RelationalSVC``, but for pairs the default is the mean, not K_max.
    epsilon : float
        Errors within it cost nothing.
    C, solver, tol, cache_mb, store, n_jobs, linker, preset, landmarks, changes
        As for ``RelationalSVC``.
    part_size, max_iter, repair, verbose
        As for ``RelationalSVC``, whose attributes it has too, but for ``classes_``.
    """


class RelationalRanker(Ranker, _Estimator):
    """A preference SVM: within each group, such as a question's candidates, it learns an order.

    Parameters
    ----------
    C : float, optional
        The cost of one violated preference. By default as for ``RelationalSVC``.
    kernel, solver, tol, cache_mb, store, n_jobs, linker, preset, landmarks, changes
        As for ``RelationalSVC``.
    part_size, max_iter, repair, verbose
        As for ``RelationalSVC``, whose attributes it has too, but for ``classes_``.
    """


def load(path: PathLike, *, kernels: Mapping[str, Any] | None = None) -> Any:
    """Read a model that ``save`` wrote, or one of SVM-light-TK 1.2 or 1.5. No code is run.

    SVM-light-TK's files do not say whether they regress, so they load as classifiers of -1 and 1,
    whose ``decision_function`` gives the file's predictions either way.

    Parameters
    ----------
    path : path
    kernels : mapping, optional
        For each kernel of your own in the model, by its name: the function, the ``Kernel``
        subclass, or an instance; or a list of them, if several have that name.

    Returns
    -------
    RelationalSVC, RelationalSVR or RelationalRanker
    """
    return load_as(path, RelationalSVC, RelationalSVR, RelationalRanker, kernels)
