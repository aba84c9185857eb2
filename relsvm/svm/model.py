"""What the classifier, the regressor and the ranker share: fitting, deciding and saving."""

import copy
import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from types import MappingProxyType
from typing import Any, ClassVar, TypeVar

import numpy as np

from relsvm._util.arrays import Floats, Indices
from relsvm._util.atomic import PathLike
from relsvm._util.checks import check_flag, check_number
from relsvm._util.progress import show_progress
from relsvm.compute.backend import open_backend
from relsvm.compute.budget import Budget, CacheSize
from relsvm.compute.shared import Sharer
from relsvm.data.documents import is_of_documents
from relsvm.data.examples import AnyExample, Example, ExampleList, reading_of
from relsvm.data.schema import Schema
from relsvm.data.survey import Survey
from relsvm.errors import InputError
from relsvm.formats.tables.frames import examples_from, with_own_labels, with_the_sides_of_0_2
from relsvm.kernels import FunctionKernel, Kernel
from relsvm.kernels.base import adapted
from relsvm.kernels.context import Stats
from relsvm.kernels.precomputed import PrecomputedKernel
from relsvm.svm.changes import Changes
from relsvm.svm.conforming import conformed
from relsvm.svm.model_file import SavedModel, plain_value, write_model
from relsvm.svm.prepare import DEFAULTS, Choices, TrainingPlan, choose, prepare
from relsvm.svm.settings import Settings
from relsvm.svm.stripping import stripped
from relsvm.svm.tasks import Task
from relsvm.svm.training import Folds, Trainer, Training, open_trainer
from relsvm.text.disk_cache import keeping

Self = TypeVar("Self", bound="Model")

# scikit-learn's notes of a numeric X.
_INPUT_ATTRIBUTES = ("n_features_in_", "feature_names_in_")
_NO_SENTENCES = (
    "The model was saved without its training sentences and their ids; train with --sentences, or "
    "save with sentences=True, to see them here."
)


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
        "part_size",
    )
    _TASK: ClassVar[str]

    kernel: Any
    linker: Any
    C: float | None
    solver: str | None
    cache_mb: CacheSize
    store: PathLike | None
    n_jobs: int | None
    verbose: bool
    # With defaults, since a pickle of version 0.1 lacks them.
    preset: str | None = None
    landmarks: int | None = None
    part_size: int | None = None
    changes: Any = None
    # The settings that a preset has filled in.
    _filled_in: Mapping[str, Any] = MappingProxyType({})
    # Not so for a model of 0.2, which keeps its decisions on a DataFrame.
    _knows_all_sides = False
    _has_sentences = True

    machine_: Any
    linker_: Any
    support_: Indices
    C_: float | None
    stats_: Stats
    choices_: Choices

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

    @property
    def sentences_note(self) -> str:
        """For where rules and explanations would show training examples, if it has none."""
        return "" if self._has_sentences or self.schema_.kind == "vectors" else _NO_SENTENCES

    def fit(
        self: Self, X: Any, y: Any = None, sample_weight: Any = None, *, client: Any = None
    ) -> Self:
        """Train, computing only the kernel values that the solver asks for.

        Documents need no y, and nor does a table with a column of labels. ``client`` is a Dask
        client, or a scheduler's address, to compute the values on.
        """
        self._fit(*self._labelled(X, y), sample_weight, client)
        return self

    def plan(self, X: Any, y: Any = None) -> TrainingPlan:
        """The prepared examples, kernel, linker and settings that ``fit`` would use.

        ``fit`` and ``tune`` take it in place of X, unless the model's parameters contradict it.
        """
        X, y = self._labelled(X, y) if is_of_documents(X) else (X, y)
        inputs = self._inputs(X)
        plan = self._plan(*inputs, None if y is None else self._classes(self._labels(y)))
        if self.kernel is not None:
            return plan
        return dataclasses.replace(plan, kernel=adapted(plan.kernel, plan.all_examples))

    def _labelled(self, X: Any, y: Any) -> tuple[Any, Any]:
        """Documents are split into sentences as the language of the model's linker has it."""
        changes = self.changes if isinstance(self.changes, Changes) else Changes(self.changes)
        given = {name: getattr(self.linker, name, None) for name in ("model", "language")}
        given |= changes.of_linker
        language = given["language"]
        if given["model"] and is_of_documents(X):
            from relsvm.text.dependency.pipelines import language_of

            language = language_of(str(given["model"])) or language
        return with_own_labels(X, y, None if language == "en" else language)

    def following(self: Self, plan: TrainingPlan) -> Self:
        """A copy whose parameters spell out all that the plan has decided."""
        model = copy.copy(self)
        for name in ("kernel", "linker", *DEFAULTS):
            if hasattr(self, name):
                setattr(model, name, getattr(plan, name))
        model.kernel, model.preset, model.changes = _as_parameter(plan.kernel), None, None
        return model

    def prepare(self, X: Any, *, survey: Survey | None = None) -> list[Example]:
        """The examples as the kernel sees them: parsed, linked and checked against training's."""
        self._check_fitted()
        given = examples_from(self._validated(X, reset=False), self.schema_.reading)
        is_from_a_file = "text_column" in self.schema_.reading
        if not (self._knows_all_sides or is_from_a_file):
            given = with_the_sides_of_0_2(X, given)
        return conformed(given, self.linker_, self.machine_, self.schema_, survey or Survey())

    def decide(
        self, X: Any, *, client: Any = None, survey: Survey | None = None
    ) -> tuple[Floats, Stats]:
        """The decision values, with one column for each output, and what they cost.

        ``client`` is a Dask client, or a scheduler's address, to compute them on. Batches of one
        data set share a ``survey``, so that they are checked as a whole.
        """
        self._check_fitted()
        machine = self.machine_
        with self._progress():
            if machine.kernel.takes_matrix:
                kernel, examples = machine.kernel.holding(self._validated(X, reset=False))
                machine = dataclasses.replace(machine, kernel=kernel)
            else:
                examples = self.prepare(X, survey=survey)
            with open_backend(self.n_jobs, self.store, client) as backend:
                values = machine.decide(examples, backend)
        return self._allowed(values, examples), backend.context.stats()

    def cross_decide(
        self,
        X: Any,
        y: Any,
        folds: Folds,
        Cs: Sequence[float | None] | None = None,
        *,
        machines: list[Any] | None = None,
    ) -> tuple[Floats, Stats]:
        """Held-out decision values, of shape (Cs, examples, outputs), over one cache.

        ``folds`` are (train, test) positions. Each fold's decision function, for the first
        C, is appended to ``machines``.
        """
        with self._training(X, y) as (plan, task, trainer):
            solutions: list[Any] = []
            values = trainer.held_out(folds, [plan.C] if Cs is None else Cs, solutions)
            if machines is not None:
                machines += [trainer.machine(own[: task.outputs])[0] for own in solutions]
        return self._held_out(plan, task, folds, values), trainer.stats()

    def save(self, path: PathLike, *, sentences: bool = False) -> None:
        """Write the model to one HDF5 file, atomically. ``relsvm.load`` reads it.

        It holds what its decisions need, which for a tree kernel is its support vectors' trees.
        With ``sentences=True`` it holds their sentences and ids too, and examples of its rules.
        """
        self._check_fitted()
        check_flag("sentences", sentences)
        machine, support = stripped(self.machine_, self.support_, sentences)
        description = self._describe() | {"sentences": sentences and self._has_sentences}
        if len(support) < len(self.support_):
            description.pop("support_classes", None)
        write_model(path, SavedModel(machine, support, description, **self._saved_parts(sentences)))

    def _for_explaining(self) -> dict[str, Any]:
        words = self.schema_.words_of_all
        return {"note": self.sentences_note, "linker": self.linker_, "words_of_all": words}

    def _saved_parts(self, sentences: bool) -> dict[str, Any]:
        return {}

    def _allowed(self, values: Floats, examples: Sequence[AnyExample]) -> Floats:
        """The decision values, once what the examples cannot be is ruled out."""
        return values

    def _held_out(self, plan: TrainingPlan, task: Any, folds: Folds, values: Floats) -> Floats:
        """Those of ``trainer.held_out``, as each fold's model would give them."""
        return values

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
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        client: Any = None,
        share: Sharer | None = None,
        **more: Any,
    ) -> Iterator[tuple[TrainingPlan, Task, Trainer]]:
        with self._progress(), keeping():
            plan, targets, weights = self._checked_plan(X, y, sample_weight, **more)
            task, weights = self._task(plan, targets, weights)
            decided = {name: getattr(plan, name) for name in ("solver", "landmarks", "part_size")}
            settings = self._settings(**decided, client=client, share=share)
            with open_trainer(
                plan.kernel, plan.all_examples, task, weights, settings, plan.sources
            ) as trainer:
                yield plan, task, trainer

    def _checked_plan(
        self, X: Any, y: Any, sample_weight: Any = None, **more: Any
    ) -> tuple[TrainingPlan, Any, Floats]:
        """With the targets and the weights, whose faults show before any sentence is parsed."""
        self._settings()
        y, inputs = self._labels(y), None if isinstance(X, TrainingPlan) else self._inputs(X)
        examples = inputs[0] if inputs else X.examples
        weights = _sample_weights(len(examples), y, sample_weight)
        targets = self._targets(y, examples, **more)
        classes = self._classes(y)
        plan = self._plan(*inputs, classes) if inputs else self._agreed(X).for_classes(classes)
        return plan, targets, weights

    def _agreed(self, plan: TrainingPlan) -> TrainingPlan:
        """Following another model's plan must not drop what this one was given."""
        own = {name: getattr(self, name, None) for name in ("preset", *DEFAULTS)}
        own |= {"task": self._TASK, "landmarks": plan.landmarks and self.landmarks}
        own["part_size"] = plan.part_size and self.part_size
        own["kernel"] = self.kernel if isinstance(self.kernel, Kernel) else None
        for name, ours in own.items():
            theirs = getattr(plan, name)
            if ours not in (None, "auto", "none" if theirs is None else theirs):
                raise InputError(
                    f"the model's {name} is {ours!r} and the plan's is {theirs!r}: give "
                    "plan.examples, or a plan that this model made"
                )
        return plan

    def _targets(self, y: Any, examples: Sequence[AnyExample], **more: Any) -> Any:
        """The labels, checked and encoded."""
        raise NotImplementedError

    def _classes(self, y: Any) -> list[Any] | None:
        return None

    def _task(self, plan: TrainingPlan, targets: Any, weights: Floats) -> tuple[Task, Floats]:
        return targets, weights

    def _adopt(self, plan: TrainingPlan, task: Task, trainer: Trainer, C: float | None) -> Training:
        training = trainer.fit(C)
        self.machine_, self.support_, self.C_ = training.machine, training.support, training.C
        if self.kernel_.takes_matrix:
            self.machine_.kernel = PrecomputedKernel(self.machine_.kernel.width)  # without it
        for name in _INPUT_ATTRIBUTES:
            vars(self).pop(name, None)
        vars(self).update(plan.input_attributes, _knows_all_sides=True, _has_sentences=True)
        self.choices_ = (
            dataclasses.replace(plan, C=training.C).with_budget(trainer.budget).choices()
        )
        decided = {name: getattr(plan, name) for name in DEFAULTS} | {"C": C}
        self._filled_in = {} if plan.preset == "none" else decided
        self.linker_, self.schema_, self.stats_ = plan.linker, plan.schema, training.stats
        self.n_iter_ = np.array([solution.iterations for solution in training.solutions])
        self.objective_ = np.array([solution.objective for solution in training.solutions])
        self.kkt_gap_ = np.array([solution.kkt_gap for solution in training.solutions])
        return training

    def _held_out_predictions(
        self,
        plan: TrainingPlan,
        task: Task,
        trainer: Trainer,
        folds: Folds,
        Cs: Any,
        values: Floats,
    ) -> Any:
        """What ``predict`` would say, for each C, of the ``values`` from ``trainer.held_out``."""
        return values[..., 0]

    def _inputs(self, X: Any) -> tuple[Sequence[AnyExample], Kernel | None, Any, dict[str, Any]]:
        """The examples, the kernel, the file's options, and what scikit-learn notes of X."""
        kernel, noted = self.kernel, copy.copy(self)
        for name in _INPUT_ATTRIBUTES:
            vars(noted).pop(name, None)
        reading, X = reading_of(X), noted._validated(X, reset=True)
        attributes = {n: value for n, value in vars(noted).items() if n in _INPUT_ATTRIBUTES}
        if isinstance(kernel, str) and kernel == "precomputed":
            kernel, X = PrecomputedKernel().holding(X)
        elif callable(kernel) and not isinstance(kernel, Kernel | type):
            kernel = FunctionKernel(kernel)
        if not isinstance(kernel, Kernel | None):
            raise InputError(
                'kernel must be one of relsvm.kernels, a function of X and Y, or "precomputed", '
                f"got {kernel!r}"
            )
        if kernel is not None:
            kernel.check()
        examples = examples_from(X)
        if isinstance(X, ExampleList):  # which may have documents
            examples, given = copy.copy(X), examples
            examples[:] = given
        return examples, kernel, reading or reading_of(examples), attributes

    def _plan(
        self,
        examples: Sequence[AnyExample],
        kernel: Kernel | None,
        reading: Any,
        attributes: Any,
        classes: list[Any] | None,
    ) -> TrainingPlan:
        changes = self.changes if isinstance(self.changes, Changes) else Changes(self.changes)
        choice = choose(examples, self._TASK, self.preset, self.linker, kernel, changes)
        given = {n: value for n in DEFAULTS if (value := getattr(self, n, None)) is not None}
        plan = prepare(examples, self._TASK, choice, kernel, changes, given, reading, classes)
        budget = None if plan.solver == "linear" else Budget(self._settings().cache_mb)
        beside: Any = {name: getattr(examples, name, ()) for name in ("documents", "lost")}
        return dataclasses.replace(plan, input_attributes=attributes, **beside).with_budget(budget)

    def _validated(self, X: Any, *, reset: bool) -> Any:
        """Where scikit-learn's estimators check numeric input."""
        return X

    def _labels(self, y: Any) -> Any:
        return y

    def _settings(self, **more: Any) -> Settings:
        if self.C is not None:
            check_number("C", self.C, above=0)
        names = {field.name for field in dataclasses.fields(Settings)} - {"client", "share"}
        given = {name: getattr(self, name) for name in names}
        given["solver"] = "auto" if self.solver is None else self.solver
        return Settings(**given | more)

    def _progress(self) -> AbstractContextManager[None]:
        return show_progress() if self.verbose else nullcontext()

    def _describe(self) -> dict[str, Any]:
        # A loaded model has its kernel spelled out, so no preset would fill these in again.
        parameters = {name: getattr(self, name) for name in self._SAVED}
        parameters |= {name: own for name, own in self._filled_in.items() if name in parameters}
        return {
            "task": self._TASK,
            "parameters": {name: plain_value(value) for name, value in parameters.items()},
            "linker": self.linker_ and self.linker_.to_dict(),
            "schema": self.schema_.to_dict(),
            "knows_all_sides": self._knows_all_sides,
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
        self.kernel = _as_parameter(copy.deepcopy(self.kernel_))
        # One object, so that set_params(linker__parser=...) reaches prediction.
        self.linker = self.linker_ = _restored_linker(description["linker"])
        if "schema" in description:
            self.schema_ = Schema.from_dict(description["schema"])
        self._knows_all_sides = bool(description.get("knows_all_sides"))
        self._has_sentences = bool(description.get("sentences", True))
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


def _as_parameter(kernel: Kernel) -> Any:
    return "precomputed" if kernel.takes_matrix else kernel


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
