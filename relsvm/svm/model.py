"""What the classifier and the regressor share: fitting, deciding, explaining and saving."""

from __future__ import annotations

import copy
import dataclasses
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from relsvm._util.arrays import Floats, Indices
from relsvm._util.atomic import PathLike
from relsvm._util.progress import show_progress
from relsvm.compute.backend import open_backend
from relsvm.compute.machine import Machine
from relsvm.data.coercion import as_examples
from relsvm.data.examples import AnyExample, Example
from relsvm.errors import DataWarning, InputError
from relsvm.kernels import Kernel
from relsvm.kernels.context import Stats
from relsvm.svm.model_file import SavedModel, write_model
from relsvm.svm.prepare import check_same_kind, default_kernel, has_sentences, needs_linker
from relsvm.svm.training import Settings, Training

if TYPE_CHECKING:
    from relsvm.text import Linker


class Model:
    # The kernel and the linker are saved apart; the rest describe a computer, not a model.
    _SAVED: ClassVar[tuple[str, ...]] = ("C", "solver", "tol", "cache_mb", "max_iter", "repair")

    kernel: Kernel | None
    linker: Linker | None
    store: PathLike | None
    n_jobs: int | None
    verbose: bool

    machine_: Machine
    linker_: Linker | None
    support_: Indices
    C_: float | None
    stats_: Stats

    @property
    def kernel_(self) -> Kernel:
        return self.machine_.kernel

    @property
    def support_vectors_(self) -> list[Example]:
        return list(self.machine_.support)

    @property
    def dual_coef_(self) -> Floats:
        return self.machine_.coefficients

    @property
    def intercept_(self) -> Floats:
        return self.machine_.intercepts

    def prepare(self, X: Any) -> list[AnyExample]:
        """The examples as the kernel sees them: parsed and linked as in training."""
        self._check_fitted()
        examples, linker = as_examples(X), self.linker_
        check_same_kind(self.machine_.support, examples)
        if linker is None and has_sentences(examples):
            warnings.warn(
                "this model was trained on ready-made trees, so the default linker may prepare "
                "these sentences differently",
                DataWarning,
                stacklevel=3,
            )
            linker = _default_linker()
        return examples if linker is None else list(linker.transform(examples))

    def decide(self, X: Any, *, client: Any = None) -> tuple[Floats, Stats]:
        """The decision values, with one column for each output, and what they cost.

        ``client`` is a Dask client, or a scheduler's address, to compute them on.
        """
        with self._progress():
            examples = self.prepare(X)
            with open_backend(self.n_jobs, self.store, client) as backend:
                values = self.machine_.decide(examples, backend)
        return values, backend.context.stats()

    def save(self, path: PathLike) -> None:
        """Write the model to one HDF5 file, atomically. ``relsvm.load`` reads it."""
        self._check_fitted()
        write_model(path, SavedModel(self.machine_, self.support_, self._describe()))

    def _fit(
        self,
        examples: list[AnyExample],
        train: Callable[[Kernel, list[AnyExample], Settings], Training],
    ) -> None:
        settings = self._settings()
        if self.kernel is not None:
            if not isinstance(self.kernel, Kernel):
                raise InputError(f"kernel must be one of relsvm.kernels, got {self.kernel!r}")
            self.kernel.check()
        # A shallow copy, since a parser of the user's own may hold gigabytes.
        linker = copy.copy(self.linker)
        if linker is None and needs_linker(self.kernel, examples):
            linker = _default_linker()
        with self._progress():
            if linker is not None:
                examples = list(linker.fit(examples).transform(examples))
            training = train(self.kernel or default_kernel(examples), examples, settings)

        self.machine_, self.linker_, self.support_ = training.machine, linker, training.support
        self.C_, self.stats_ = training.C, training.stats
        self.n_iter_ = np.array([solution.iterations for solution in training.solutions])
        self.objective_ = np.array([solution.objective for solution in training.solutions])
        self.kkt_gap_ = np.array([solution.kkt_gap for solution in training.solutions])

    def _settings(self) -> Settings:
        return Settings(
            **{field.name: getattr(self, field.name) for field in dataclasses.fields(Settings)}
        )

    def _progress(self) -> AbstractContextManager[None]:
        return show_progress() if self.verbose else nullcontext()

    def _describe(self) -> dict[str, Any]:
        return {
            "parameters": {name: plain_value(getattr(self, name)) for name in self._SAVED},
            "linker": self.linker_ and self.linker_.to_dict(),
            "C": plain_value(self.C_),
            "stats": dataclasses.asdict(self.stats_),
            "n_iter": self.n_iter_.tolist(),
            "objective": self.objective_.tolist(),
            "kkt_gap": self.kkt_gap_.tolist(),
        }

    def _restore(self, saved: SavedModel) -> None:
        description = saved.description
        for name, value in description["parameters"].items():
            if name not in self._SAVED:
                raise InputError(f"it has the unknown parameter {name!r}")
            setattr(self, name, value)
        self._settings()
        self.machine_, self.support_ = saved.machine, saved.support
        self.kernel = copy.deepcopy(saved.machine.kernel)
        # One object, so that set_params(linker__parser=...) reaches prediction.
        settings = description["linker"]
        self.linker = self.linker_ = (
            None if settings is None else _default_linker().from_dict(settings)
        )
        self.C_, self.stats_ = description["C"], Stats(**description["stats"])
        self.n_iter_ = np.array(description["n_iter"], dtype=np.int64)
        self.objective_ = np.array(description["objective"], dtype=np.float64)
        self.kkt_gap_ = np.array(description["kkt_gap"], dtype=np.float64)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "machine_")

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"this {type(self).__name__} is not fitted yet: call fit first")


def training_examples(X: Any, y: Any, sample_weight: Any) -> tuple[list[AnyExample], Floats]:
    """The examples and their weights, once it is clear that X, y and the weights fit together."""
    examples = as_examples(X)
    if not examples:
        raise InputError("there are no examples to train on")
    if not hasattr(y, "__len__"):
        raise InputError(f"training needs a label for each example, but y is {y!r}")
    if len(y) != len(examples):
        raise InputError(f"X has {len(examples)} examples, but y has {len(y)} labels")
    weights = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, np.float64)
    if weights.shape != (len(y),):
        raise InputError(f"X has {len(y)} examples, but sample_weight has shape {weights.shape}")
    return examples, weights


def plain_value(value: Any) -> Any:
    """A label or a parameter as JSON holds it; a mapping becomes a list of its items."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, dict):
        return [[plain_value(key), plain_value(item)] for key, item in value.items()]
    if not isinstance(value, str | int | float | None):
        raise InputError(f"a model file holds strings, numbers and booleans, but not {value!r}")
    return value


def _default_linker() -> Linker:
    from relsvm.text import Linker  # slow to import, and linked pairs do without it

    return Linker()
