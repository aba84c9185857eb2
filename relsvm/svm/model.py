"""What the classifier, the regressor and the ranker share: fitting, deciding and saving."""

from __future__ import annotations

import copy
import dataclasses
import warnings
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from relsvm._util.arrays import Floats, Indices
from relsvm._util.atomic import PathLike
from relsvm._util.progress import show_progress
from relsvm.compute.backend import open_backend
from relsvm.data.examples import AnyExample, Example, Raw
from relsvm.data.schema import Schema
from relsvm.errors import DataWarning, InputError
from relsvm.formats.frames import examples_from
from relsvm.kernels import FunctionKernel, Kernel
from relsvm.kernels.axis import Axis
from relsvm.kernels.context import Stats
from relsvm.kernels.precomputed import PrecomputedKernel
from relsvm.svm.model_file import SavedModel, plain_value, write_model
from relsvm.svm.prepare import Plan, Request, default_linker, prepare, reads_of, scored
from relsvm.svm.tasks import Task
from relsvm.svm.training import Folds, Settings, Share, Trainer, Training, open_trainer


class Model:
    # The kernel and the linker are saved apart; the rest describe a computer, not a model.
    _SAVED: ClassVar[tuple[str, ...]] = (
        "C",
        "solver",
        "tol",
        "cache_mb",
        "max_iter",
        "repair",
        "preset",
        "landmarks",
    )
    _TASK: ClassVar[str]

    kernel: Any
    linker: Any
    C: float | None
    solver: str | None
    store: PathLike | None
    n_jobs: int | None
    verbose: bool
    # With defaults, since a pickle of version 0.1 lacks them.
    preset: str | None = None
    landmarks: int | None = None

    _share: Share | None = None

    machine_: Any
    linker_: Any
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

    @cached_property
    def schema_(self) -> Schema:
        """Set by ``fit``. A model from before schemas has what its support vectors show."""
        return Schema.shown_by(self.machine_.support)

    def plan(self, X: Any, y: Any = None) -> Plan:
        """The prepared examples, kernel, linker and settings that ``fit`` would use."""
        kernel = self.kernel
        if isinstance(kernel, str) and kernel == "precomputed":
            kernel, examples = PrecomputedKernel().holding(self._validated(X, reset=True))
            return prepare(examples, self._request(kernel))
        return self._plan(self._examples(X, reset=True), X)

    def prepare(self, X: Any) -> list[Example]:
        """The examples as the kernel sees them: parsed, linked and checked against training's."""
        self._check_fitted()
        given, linker, schema = self._examples(X, reset=False), self.linker_, self.schema_
        schema.check_kind(given)
        if linker is None and any(isinstance(example, Raw) for example in given):
            warnings.warn(
                "this model was trained on ready-made trees, so the default linker may prepare "
                "these sentences differently",
                DataWarning,
                stacklevel=3,
            )
            linker = default_linker(given, like=schema)
        examples = Axis(given if linker is None else linker.transform(given)).examples
        reads = reads_of(self.kernel_)
        if reads.placeholders:
            ready = [ours for ours, theirs in zip(examples, given, strict=True) if ours is theirs]
            schema.check_links(ready, has_linker=linker is not None)
        return scored(schema.conform(examples, reads), self.kernel_, schema)

    def decide(self, X: Any, *, client: Any = None) -> tuple[Floats, Stats]:
        """The decision values, with one column for each output, and what they cost.

        ``client`` is a Dask client, or a scheduler's address, to compute them on.
        """
        self._check_fitted()
        machine = self.machine_
        with self._progress():
            if isinstance(machine.kernel, PrecomputedKernel):
                kernel, examples = machine.kernel.holding(self._validated(X, reset=False))
                machine = dataclasses.replace(machine, kernel=kernel)
            else:
                examples = self.prepare(X)
            with open_backend(self.n_jobs, self.store, client) as backend:
                values = machine.decide(examples, backend)
        return values, backend.context.stats()

    def cross_decide(
        self,
        X: Any,
        y: Any,
        folds: Folds,
        Cs: Sequence[float | None] | None = None,
        *,
        refit: Any = None,
    ) -> tuple[Floats, Stats]:
        """Held-out decision values, of shape (Cs, examples, outputs), over one cache.

        ``folds`` are (train, test) positions. ``refit`` is called with the values; if it returns
        the position of one of ``Cs``, the model is then fitted with that C, on the same cache.
        """
        with self._training(X, y, None, None) as (plan, task, trainer):
            Cs = [plan.C] if Cs is None else Cs
            values = trainer.held_out(folds, Cs)
            if refit is not None and (best := refit(values)) is not None:
                self.C = Cs[best]
                self._adopt(plan, task, trainer, Cs[best])
        return values, trainer.stats()

    def save(self, path: PathLike) -> None:
        """Write the model to one HDF5 file, atomically. ``relsvm.load`` reads it."""
        self._check_fitted()
        write_model(path, SavedModel(self.machine_, self.support_, self._describe()))

    def _set(self, arguments: dict[str, Any]) -> None:
        """Keep a constructor's arguments as they are, which scikit-learn requires."""
        for name, value in arguments.items():
            if name != "self":
                setattr(self, name, value)

    def _fit(self, X: Any, y: Any, sample_weight: Any, client: Any, **more: Any) -> None:
        with self._training(X, y, sample_weight, client, **more) as (plan, task, trainer):
            self._adopt(plan, task, trainer, plan.C)

    @contextmanager
    def _training(
        self, X: Any, y: Any, sample_weight: Any, client: Any, **more: Any
    ) -> Iterator[tuple[Plan, Task, Trainer]]:
        settings, y = self._settings(), self._labels(y)
        is_matrix = isinstance(self.kernel, str) and self.kernel == "precomputed"
        with self._progress():
            plan = self.plan(X) if is_matrix else None
            examples = plan.examples if plan else self._examples(X, reset=True)
            # Before the plan, so that bad labels fail before any parsing.
            weights = _sample_weights(len(examples), y, sample_weight)
            targets = self._targets(y, examples, **more)
            plan = plan or self._plan(examples, X)
            task, weights = self._task(plan, targets, weights)
            chosen: dict[str, Any] = {
                "C": plan.C,
                "solver": plan.solver,
                "landmarks": plan.landmarks,
            }
            settings = dataclasses.replace(settings, **chosen, client=client, share=self._share)
            with open_trainer(plan.kernel, plan.examples, task, weights, settings) as trainer:
                yield plan, task, trainer

    def _targets(self, y: Any, examples: Sequence[AnyExample], **more: Any) -> Any:
        """The labels, checked and encoded."""
        raise NotImplementedError

    def _task(self, plan: Plan, targets: Any, weights: Floats) -> tuple[Task, Floats]:
        raise NotImplementedError

    def _adopt(self, plan: Plan, task: Task, trainer: Trainer, C: float | None) -> None:
        training: Training = trainer.fit(C)
        self.machine_, self.support_, self.C_ = training.machine, training.support, training.C
        if isinstance(self.kernel_, PrecomputedKernel):
            self.machine_.kernel = PrecomputedKernel(self.kernel_.width)  # without the matrix
        self.linker_, self.schema_, self.stats_ = plan.linker, plan.schema, training.stats
        self.n_iter_ = np.array([solution.iterations for solution in training.solutions])
        self.objective_ = np.array([solution.objective for solution in training.solutions])
        self.kkt_gap_ = np.array([solution.kkt_gap for solution in training.solutions])

    def _plan(self, examples: Sequence[AnyExample], X: Any) -> Plan:
        kernel = self.kernel
        if callable(kernel) and not isinstance(kernel, Kernel | type):
            kernel = FunctionKernel(kernel)
        if not isinstance(kernel, Kernel | None):
            raise InputError(
                'kernel must be one of relsvm.kernels, a function of X and Y, or "precomputed", '
                f"got {kernel!r}"
            )
        if kernel is not None:
            kernel.check()
        return prepare(examples, self._request(kernel), getattr(X, "reading", None))

    def _request(self, kernel: Kernel | None) -> Request:
        names = ("preset", "linker", "C", "class_weight", "epsilon", "solver", "landmarks")
        given: dict[str, Any] = {name: getattr(self, name, None) for name in names}
        return Request(kernel=kernel, regression=self._TASK == "regression", **given)

    def _validated(self, X: Any, *, reset: bool) -> Any:
        """Where scikit-learn's estimators check numeric input."""
        return X

    def _labels(self, y: Any) -> Any:
        return y

    def _examples(self, X: Any, *, reset: bool) -> list[AnyExample]:
        return examples_from(self._validated(X, reset=reset))

    def _settings(self) -> Settings:
        names = [
            field.name
            for field in dataclasses.fields(Settings)
            if field.name not in ("client", "share")
        ]
        given = {name: getattr(self, name) for name in names}
        given["solver"] = "auto" if self.solver is None else self.solver
        return Settings(**given)

    def _progress(self) -> AbstractContextManager[None]:
        return show_progress() if self.verbose else nullcontext()

    def _describe(self) -> dict[str, Any]:
        return {
            "task": self._TASK,
            "parameters": {name: plain_value(getattr(self, name)) for name in self._SAVED},
            "linker": self.linker_ and self.linker_.to_dict(),
            "schema": self.schema_.to_dict(),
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
        is_matrix = isinstance(self.kernel_, PrecomputedKernel)
        self.kernel = "precomputed" if is_matrix else copy.deepcopy(self.kernel_)
        # One object, so that set_params(linker__parser=...) reaches prediction.
        self.linker = self.linker_ = _restored_linker(description["linker"])
        if "schema" in description:
            self.schema_ = Schema.from_dict(description["schema"])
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


def _sample_weights(size: int, y: Any, sample_weight: Any) -> Floats:
    """The weights, once it is clear that they, X and y fit together."""
    if not size:
        raise InputError("there are no examples to train on")
    if not hasattr(y, "__len__"):
        raise InputError(f"training needs a label for each example, but y is {y!r}")
    if len(y) != size:
        raise InputError(f"X has {size} examples, but y has {len(y)} labels")
    weights = np.ones(size) if sample_weight is None else np.array(sample_weight, np.float64)
    if weights.shape != (size,):
        raise InputError(f"X has {size} examples, but sample_weight has shape {weights.shape}")
    return weights


def _restored_linker(settings: Any) -> Any:
    if settings is None:
        return None
    from relsvm.text import linker_from_dict  # slow to import, and linked pairs do without it

    return linker_from_dict(settings)
