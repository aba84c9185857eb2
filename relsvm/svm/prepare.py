"""The one step that decides, from the examples and the user's choices, how to train on them.

Python and the command line both come here. docs/reference/presets.md shows its tables.
"""

from __future__ import annotations

import copy
import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

import numpy as np

from relsvm._util.arrays import Indices
from relsvm.compute.budget import Budget
from relsvm.compute.linear_machine import split_terms
from relsvm.data.examples import Example, Pair, Raw
from relsvm.data.labels import Positive
from relsvm.data.schema import Schema
from relsvm.data.spans import are_candidates
from relsvm.errors import DataWarning, InputError
from relsvm.formats.options import positive_for
from relsvm.kernels import Kernel
from relsvm.kernels.axis import Axis
from relsvm.metrics.groups import groups_hold_candidates
from relsvm.presets import (
    PRESETS,
    Data,
    Examples,
    are_lone_sentences,
    kind_of,
    preset_for,
    preset_row,
)
from relsvm.svm.changes import TASK_SETTINGS, Changes
from relsvm.svm.derivation import DerivedPair, derived_pairs
from relsvm.svm.settings import PART_SIZE
from relsvm.text import linker_class
from relsvm.text.disk_cache import keeping

# What a plan takes from the user, else from its preset, else from here.
DEFAULTS = {
    "solver": "smo",
    "C": None,
    "class_weight": None,
    "epsilon": 0.1,
    "landmarks": None,
    "part_size": None,
    "derived": False,
}
# From the measurements in docs/reference/solvers.md.
_COST_OF_PARTS = "each doubling of which is a point or two less accurate than one exact model"
_FOR_GROUPS = "for groups of candidates"


class Choice(NamedTuple):
    """A preset, why it was taken, and a linker that is free to be changed and fitted."""

    preset: str
    reason: str
    linker: Any
    is_named: bool = False

    def for_another_kernel(self) -> Choice:
        """A preset that the user did not name then lends only its linker."""
        return self if self.is_named else Choice("none", "the kernel was given", self.linker)


@dataclass(frozen=True)
class TrainingPlan:
    """What training will use. ``examples`` are parsed and linked, and ``reasons`` say why."""

    examples: list[Example] = field(repr=False)
    task: str
    preset: str
    kernel: Kernel
    linker: Any
    schema: Schema
    reasons: dict[str, str]
    solver: str
    C: float | None
    class_weight: Any
    epsilon: float
    landmarks: int | None
    part_size: int | None = None
    cache_mb: float | None = None
    derived: bool = False
    positive: Positive | None = None
    # Trained on beside the examples, in the folds that train on their sources, and never scored.
    derived_pairs: list[DerivedPair] = field(default_factory=list, repr=False)
    # What scikit-learn notes of a numeric X: its width, and its columns' names.
    input_attributes: dict[str, Any] = field(default_factory=dict)
    # As an ``ExampleList`` of candidates has them.
    documents: Sequence[Any] = field(default=(), repr=False)
    lost: Sequence[tuple[str, Any]] = field(default=(), repr=False)
    # What fits on these examples have learnt that depends on no setting.
    learnt: dict[Any, Any] = field(default_factory=dict, repr=False, compare=False)

    @property
    def all_examples(self) -> list[Example]:
        return [*self.examples, *(own.pair for own in self.derived_pairs)]

    @property
    def sources(self) -> Indices:
        """For each of ``all_examples``, the position of the example that it is or comes from."""
        derived = [own.source for own in self.derived_pairs]
        return np.r_[np.arange(len(self.examples)), derived].astype(np.int64)

    def part(self, positions: Indices) -> TrainingPlan:
        places = {old: new for new, old in enumerate(positions.tolist())}
        kept = [
            p._replace(source=places[p.source]) for p in self.derived_pairs if p.source in places
        ]
        examples = [self.examples[at] for at in places]
        groups = {example.group for example in examples}
        documents = [own for own in self.documents if own.id in groups]
        return replace(self, examples=examples, derived_pairs=kept, documents=documents, learnt={})

    def for_classes(self, classes: Sequence[Any] | None) -> TrainingPlan:
        """With the positive class chosen."""
        candidates = are_candidates(self.examples)
        positive = positive_for(classes or (), self.schema.reading, candidates=candidates)
        return replace(self, positive=positive)

    def with_budget(self, budget: Budget | None) -> TrainingPlan:
        """For the summary. An automatic one is found again when training starts."""
        if budget is None:
            return self
        reasons = self.reasons | {"cache_mb": budget.reason}
        return replace(self, cache_mb=budget.megabytes, reasons=reasons)

    def choices(self) -> Choices:
        values = vars(self) | {"derived_pairs": len(self.derived_pairs)}
        return Choices({name: values[name] for name in self.reasons}, self.reasons)

    def summary(self) -> str:
        """A line for each choice, with its reason."""
        return str(self.choices())


class Choices(NamedTuple):
    """The preset and the settings that a summary tells, and the reason for each."""

    values: dict[str, Any]
    reasons: dict[str, str]

    def __str__(self) -> str:
        C = self.values["C"]
        values = self.values | {"C": "from the data" if C is None else f"{C:.4g}"}
        if "cache_mb" in values:
            values["cache_mb"] = f"{values['cache_mb']:,g} MB"
        return "\n".join(
            f"{name.removesuffix('_mb').replace('_', ' ')} {'none' if value is None else value}: "
            + self.reasons[name]
            for name, value in values.items()
        )


def choose(
    examples: Examples,
    task: str,
    preset: str | None = None,
    linker: Any = None,
    kernel: Kernel | None = None,
    changes: Changes | None = None,
) -> Choice:
    """The preset, and its linker with the changes made."""
    changes = changes or Changes()
    is_named = preset not in (None, "auto")
    if preset and is_named:
        name, reason = preset, "as given"
    elif getattr(linker, "preset", None):
        name, reason = linker.preset, "it goes with the linker"
    elif linker is not None and preset is None:
        name, reason = "none", "the linker was given"
    else:
        name, reason = _default_preset(examples, preset == "auto", kernel, changes)
    row = preset_row(name)
    if not is_named and row.for_groups and (task == "ranking" or groups_hold_candidates(examples)):
        name, reason = row.for_groups, _FOR_GROUPS
    linker = row.linker(examples) if linker is None else _own_copy(linker, examples)
    if linker is None and any(isinstance(example, Raw) for example in examples):
        raise InputError(f"the preset {name} uses no linker, so it needs trees")
    if linker is None and kernel is not None and _lacks_scores(kernel, examples):
        from relsvm.text import Linker  # slow to import, and linked pairs do without it

        linker = Linker()
    if linker is not None:
        changes.change_linker(linker)
    elif changes.linker_needs():
        raise InputError(f"the preset {name} uses no linker, so it takes no linker's options")
    if not is_named and row.for_lone_sentences and are_lone_sentences(examples, linker):
        name, reason = row.for_lone_sentences, "the default for one text a row"
    choice = Choice(name, reason, linker, is_named and name != "none")
    return choice if kernel is None or name == "none" else choice.for_another_kernel()


@keeping()
def prepare(
    examples: Examples,
    task: str,
    choice: Choice,
    kernel: Kernel | None,
    changes: Changes,
    given: Mapping[str, Any],
    reading: Any = None,
    classes: Sequence[Any] | None = None,
) -> TrainingPlan:
    """``given`` holds the user's own of ``DEFAULTS``, and ``reading`` the file's options."""
    if choice.linker is not None:
        if any(isinstance(example, Raw) for example in examples):
            with warnings.catch_warnings():
                # A rehearsal, so that a misspelt change fails before any sentence is parsed.
                warnings.simplefilter("ignore")
                _kernel(examples, task, choice, kernel, changes)
        examples = choice.linker.fit(examples).transform(examples)
    linked = Axis(examples).examples
    choice, kernel = _kernel(linked, task, choice, kernel, changes)
    given = {**given, **{name: own for name, own in changes.settings.items() if name in DEFAULTS}}
    values, reasons = _settings(choice.preset, task, linked, given)
    if values["solver"] == "auto":
        most, has_landmarks = values["part_size"] or PART_SIZE, bool(given.get("landmarks"))
        values["solver"], reasons["solver"] = _solver(kernel, len(linked), most, has_landmarks)
        if values["solver"] != "averaged":
            values["part_size"] = None
        if values["solver"] != "linear" and given.pop("landmarks", None):
            cause = f"the solver is {values['solver']}, {reasons['solver']}"
            warnings.warn(f"landmarks (--landmarks) does nothing, since {cause}", DataWarning, 2)
    if values["solver"] != "linear" and "landmarks" not in given:
        values["landmarks"] = None
    if values["solver"] == "averaged":
        values["part_size"] = most = values["part_size"] or PART_SIZE
        if (count := math.ceil(len(linked) / most)) > 1:
            reasons["part_size"] += f"; {count} parts, {_COST_OF_PARTS}"
    told = ["solver", *(name for name in ("landmarks", "part_size") if values[name])]
    told += TASK_SETTINGS[task]
    wanted = task == "classification" and values["derived"]
    pairs, obstacle = derived_pairs(wanted, linked, classes, choice.linker)
    values |= {"derived": bool(wanted and not obstacle), "derived_pairs": pairs}
    are_pairs = bool(linked) and isinstance(linked[0], Pair)
    if are_pairs and (wanted or reasons["derived"] == "as given"):
        told.append("derived_pairs")
        reasons["derived_pairs"] = obstacle or reasons["derived"]
    reasons = {"preset": choice.reason} | {name: reasons[name] for name in told}
    if values["class_weight"] == "none":  # which, unlike None, overrides a preset
        values["class_weight"] = None
    if values["C"] is None:
        reasons["C"] = "SVM-light's default, by the kernel's diagonal"
    schema = Schema.of(linked, reading)
    plan = TrainingPlan(
        linked, task, choice.preset, kernel, choice.linker, schema, reasons, **values
    )
    return plan.for_classes(classes)


def _kernel(
    examples: Examples, task: str, choice: Choice, given: Kernel | None, changes: Changes
) -> tuple[Choice, Kernel]:
    """The user's own or the preset's, with the changes made."""
    if given is not None:
        return choice, changes.changed_kernel(given, examples, choice.linker, task)
    kernel = PRESETS[choice.preset].kernel(examples, choice.linker)
    if other := changes.other_kernel(kernel, examples):
        choice, kernel = choice.for_another_kernel(), other
    kernel = changes.changed_kernel(kernel, examples, choice.linker, task)
    if task == "regression" and not (choice.is_named or changes.sets_aggregate()):
        _use_the_mean(kernel)
    return choice, kernel


def _use_the_mean(kernel: Kernel) -> None:
    """In place of K_max, which is indefinite: a regression on it can run away."""
    for basic in kernel.basics():
        own = basic.get_params()
        if own.get("aggregate") == "max" and own["method"] != "beam":  # which finds only maxima
            basic.set_params(aggregate="mean")


def _default_preset(
    examples: Examples, is_auto: bool, kernel: Kernel | None, changes: Changes
) -> tuple[str, str]:
    data = kind_of(examples)
    needs_lk = kernel is not None and any(basic.reads().lexical for basic in kernel.basics())
    if data is Data.SENTENCES and (needs_lk or changes.needs_lexical_scores()):
        data = Data.SENTENCES_FOR_LK
    name = preset_for(data, is_auto=is_auto)
    needs = changes.linker_needs()
    if needs and not _has_parameters(name, needs):
        for other, row in PRESETS.items():
            if row.auto_for and _has_parameters(other, needs):
                return other, "it goes with the linker"
    return name, f"the default for {data.value}"


def _has_parameters(preset: str, names: set[str]) -> bool:
    """Whether its linker has."""
    linker_type = PRESETS[preset].linker_type
    return bool(linker_type and names <= {own.name for own in fields(linker_class(linker_type))})


def _settings(
    preset: str, task: str, examples: Examples, given: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, str]]:
    """Each one's value and reason. A later layer overrides an earlier one."""
    own = PRESETS[preset].settings
    layers = {"the default": DEFAULTS, "the preset's": own}
    if task == "regression":
        layers["the preset's, for scores"] = own.get("regression", {})
    elif "grouped" in own and (task == "ranking" or groups_hold_candidates(examples)):
        layers[f"the preset's, {_FOR_GROUPS}"] = own["grouped"]
    layers["as given"] = given
    reasons = {n: why for why, layer in layers.items() for n in DEFAULTS if n in layer}
    return {name: layers[why][name] for name, why in reasons.items()}, reasons


def _solver(kernel: Kernel, size: int, most: int, has_landmarks: bool) -> tuple[str, str]:
    if size <= most:
        return "smo", f"for up to {most:,} examples"
    # Where every term lists its features, the linear solver approximates nothing.
    is_linear = has_landmarks or not split_terms(kernel)[1]
    return "linear" if is_linear else "averaged", f"for over {most:,} examples"


def _own_copy(linker: Any, examples: Examples) -> Any:
    return linker.suited_to(examples) if hasattr(linker, "suited_to") else copy.copy(linker)


def _lacks_scores(kernel: Kernel, examples: Examples) -> bool:
    """Whether the kernel reads features that a pair lacks, and that ``Linker`` would add."""
    reads = [own for basic in kernel.basics() if (own := basic.reads()).only_scores]
    pairs = [example for example in examples if isinstance(example, Pair)] if reads else []
    if any(not own.lexical for own in reads) and not all(pair.features for pair in pairs):
        return True
    wanted = {
        name for own in reads for name in (["lexical"] if own.lexical else own.features or ())
    }
    if not (missing := {n for n in wanted if not all(n in pair.features for pair in pairs)}):
        return False
    from relsvm.text import Linker

    return not missing.isdisjoint(Linker().feature_names)
