"""The classifier."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from relsvm._util.arrays import Floats, Indices
from relsvm._util.atomic import PathLike
from relsvm._util.checks import check_number
from relsvm.errors import InputError
from relsvm.explain import Explanation, explain
from relsvm.kernels import Kernel
from relsvm.solvers.qp import Repair
from relsvm.svm.model import Model, plain_value, training_examples
from relsvm.svm.model_file import SavedModel
from relsvm.svm.training import train_classifier

if TYPE_CHECKING:
    from relsvm.text import Linker

Self = TypeVar("Self", bound="Classifier")

# So many distinct fractions are scores to regress on, not the names of classes.
_MAX_FRACTIONAL_CLASSES = 10


class Classifier(Model):
    """``RelationalSVC`` describes the parameters and attributes."""

    _SAVED = (*Model._SAVED, "class_weight")

    def __init__(
        self,
        kernel: Kernel | None = None,
        C: float | None = None,
        solver: Literal["smo", "qp"] = "smo",
        tol: float = 1e-3,
        cache_mb: float = 512,
        class_weight: Mapping[Any, float] | str | None = None,
        store: PathLike | None = None,
        n_jobs: int | None = None,
        *,
        linker: Linker | None = None,
        max_iter: int | None = None,
        repair: Repair | None = None,
        verbose: bool = False,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.solver = solver
        self.tol = tol
        self.cache_mb = cache_mb
        self.class_weight = class_weight
        self.store = store
        self.n_jobs = n_jobs
        self.linker = linker
        self.max_iter = max_iter
        self.repair = repair
        self.verbose = verbose

    def fit(self: Self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train, computing only the kernel rows that the solver asks for."""
        examples, weights = training_examples(X, y, sample_weight)
        classes, codes = _encode(y)
        weights = weights * self._class_weights(classes, codes)[codes]
        winners = np.arange(len(classes))[1 if len(classes) == 2 else 0 :]
        signs = np.where(codes == winners[:, None], 1.0, -1.0)
        self._fit(
            examples,
            lambda kernel, prepared, settings: train_classifier(
                kernel, prepared, signs, weights, settings
            ),
        )
        self.classes_ = classes
        return self

    def decision_function(self, X: Any, *, client: Any = None) -> Floats:
        """Of shape (examples,) for two classes, else (examples, classes)."""
        values = self.decide(X, client=client)[0]
        return values[:, 0] if len(self.classes_) == 2 else values

    def predict(self, X: Any, *, client: Any = None) -> NDArray[Any]:
        """The class of each example, in the labels that training used."""
        return self.labels_for(self.decide(X, client=client)[0])

    def labels_for(self, values: Floats) -> NDArray[Any]:
        """The classes that the decision values from ``decide`` stand for."""
        two = len(self.classes_) == 2
        return self.classes_[(values[:, 0] > 0).astype(np.intp) if two else values.argmax(axis=1)]

    def explain(self, example: Any, *, label: Any = None, top: int = 5) -> Explanation:
        """Why one example got its score, with the ``top`` support vectors that weigh most.

        The score is the one for ``label``. By default it is ``decision_function``'s value for two
        classes, and the predicted class's for more.
        """
        (prepared,) = self.prepare([example])
        predicted = self.labels_for(self.machine_.decide([prepared])).tolist()[0]
        classes = self.classes_.tolist()
        two = len(classes) == 2
        if label is None:
            label = classes[1] if two else predicted
        if label not in classes:
            raise InputError(f"the model has no class {label!r}; it has {classes}")
        output, sign = (0, 2 * classes.index(label) - 1) if two else (classes.index(label), 1)
        return explain(self.machine_, prepared, output, sign, label, predicted, top)

    def _class_weights(self, classes: NDArray[Any], codes: Indices) -> Floats:
        if self.class_weight is None:
            return np.ones(len(classes))
        if self.class_weight == "balanced":
            return len(codes) / (len(classes) * np.bincount(codes))
        if not isinstance(self.class_weight, Mapping):
            raise InputError(
                f'class_weight must be a dict, "balanced" or None, got {self.class_weight!r}'
            )
        known = classes.tolist()
        strangers = [label for label in self.class_weight if label not in known]
        # A fold may lack a class, so extra keys are a mistake only if some class has none.
        if strangers and any(label not in self.class_weight for label in known):
            raise InputError(f"class_weight names {strangers[0]!r}, but the classes are {known}")
        for label, weight in self.class_weight.items():
            check_number(f"the weight of class {label!r}", weight, at_least=0)
        return np.array([self.class_weight.get(label, 1.0) for label in known], dtype=np.float64)

    def _describe(self) -> dict[str, Any]:
        return {**super()._describe(), "classes": [plain_value(label) for label in self.classes_]}

    def _restore(self, saved: SavedModel) -> None:
        super()._restore(saved)
        if isinstance(self.class_weight, list):
            self.class_weight = dict(self.class_weight)
        self.classes_ = _label_array([plain_value(label) for label in saved.description["classes"]])
        outputs = 1 if len(self.classes_) == 2 else len(self.classes_)
        if len(self.classes_) < 2 or outputs != len(self.intercept_):
            raise InputError("its classes do not fit its coefficients")


def _encode(y: Any) -> tuple[NDArray[Any], Indices]:
    """The sorted classes, and each label's position among them."""
    if getattr(y, "ndim", 1) != 1:
        if np.shape(y)[1:] != (1,):
            raise InputError(f"y must hold one label for each example, got shape {np.shape(y)}")
        y = np.ravel(y)
    labels = y.tolist() if hasattr(y, "tolist") else list(y)
    try:
        distinct = list(dict.fromkeys(labels))
    except TypeError as error:
        raise InputError(f"y must hold one label for each example: {error}") from None
    for label in distinct:
        if label is None or (isinstance(label, float) and not np.isfinite(label)):
            raise InputError(f"example {labels.index(label)} has no label: {label!r}")
    if len(distinct) < 2:
        raise InputError(f"training needs two classes, but y has one class: {distinct[0]!r}")
    if sum(isinstance(v, float) and not v.is_integer() for v in distinct) > _MAX_FRACTIONAL_CLASSES:
        raise InputError(
            "the labels are continuous scores, not classes: use RelationalSVR, or --regression"
        )
    try:
        distinct.sort()
    except TypeError:
        distinct.sort(key=repr)
    position = {label: at for at, label in enumerate(distinct)}
    return _label_array(distinct), np.array([position[label] for label in labels], dtype=np.int64)


def _label_array(labels: list[Any]) -> NDArray[Any]:
    """An array that changes no label, as numpy would in turning [1, "a"] into strings."""
    if len({type(label) for label in labels}) == 1 and np.isscalar(labels[0]):
        return np.array(labels)
    return np.fromiter(labels, dtype=object, count=len(labels))
