"""The one step that decides, from the examples and the user's choices, how to train on them.

Python and the command line both come here. docs/api.md shows its tables.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from relsvm.compute.linear_machine import split_terms
from relsvm.data.examples import AnyExample, Example, Pair, Raw, SentencePair
from relsvm.data.schema import Reads, Schema, is_linked
from relsvm.errors import InputError
from relsvm.kernels import (
    FeatureKernel,
    Kernel,
    LexicalKernel,
    PairKernel,
    RuleKernel,
    TreeKernel,
    VectorKernel,
)
from relsvm.kernels.axis import Axis
from relsvm.svm import presets

Data = Literal["sentences", "parses", "bare pairs", "scored pairs", "prepared", "other"]

# The preset for each kind of data: when none is named, and with "auto", as on the command line.
# "linker" is no preset, but the default kernel on what Linker() makes of the sentences.
_DEFAULTS: dict[Data, tuple[str, str]] = {
    "sentences": ("linker", "best"),
    "parses": ("rules", "rules"),
    "bare pairs": ("none", "best"),
    "scored pairs": ("none", "best"),
    "prepared": ("rules", "rules"),
    "other": ("none", "none"),
}
# Past this many examples, solver="auto" leaves SMO for the linear solver.
_MOST_FOR_SMO = 20_000


@dataclass(frozen=True)
class Request:
    """The user's choices; None leaves one to the preset or the data.

    The two ``adjust`` functions let the command line's flags change what was chosen.
    """

    preset: str | None = None
    kernel: Kernel | None = None
    linker: Any = None
    C: float | None = None
    class_weight: Any = None
    epsilon: float | None = None
    solver: str | None = None
    landmarks: int | None = None
    regression: bool = False
    # The preset that "auto" must take, since options of its linker were given.
    implied_preset: str | None = None
    keep_maximum: bool = False
    adjust_linker: Callable[[Any], None] | None = None
    adjust_kernel: Callable[[Kernel, list[Example]], Kernel] | None = None


@dataclass(frozen=True)
class Plan:
    """What training will use. ``examples`` are parsed and linked, and ``preset`` may be "none"."""

    examples: list[Example]
    preset: str
    kernel: Kernel
    linker: Any
    schema: Schema
    C: float | None
    class_weight: Any
    epsilon: float
    solver: str
    landmarks: int | None


def prepare(examples: Sequence[AnyExample], request: Request, reading: Any = None) -> Plan:
    """``reading`` holds the options that the examples' file was read with."""
    name = preset_name(examples, request)
    # A shallow copy, since a parser of the user's own may hold gigabytes.
    linker = copy.copy(request.linker) or _linker_for(name, request.kernel, examples)
    if linker is not None:
        if request.adjust_linker:
            request.adjust_linker(linker)
        examples = linker.fit(examples).transform(examples)
    prepared = Axis(examples).examples

    # With a kernel of the user's own and no preset named, a preset lends only its linker.
    applies = name not in ("none", "linker") and (request.preset or request.kernel is None)
    preset = presets.get_preset(name, prepared) if applies else None
    kernel = request.kernel or (preset.kernel if preset else default_kernel(prepared))
    is_unnamed = request.preset in (None, "auto", "none")
    if request.adjust_kernel:
        offered, kernel = kernel, request.adjust_kernel(kernel, prepared)
        preset = None if is_unnamed and kernel is not offered else preset
    if request.regression and is_unnamed and request.kernel is None and not request.keep_maximum:
        _use_the_mean(kernel)
    kernel.check()
    for basic in kernel.basics() if request.kernel is None else ():
        basic.adapt(prepared)

    chosen = _preset_settings(preset, prepared, request.regression)
    chosen |= {key: value for key in chosen if (value := getattr(request, key)) is not None}
    if chosen["solver"] == "auto":
        is_listed = chosen["landmarks"] or not split_terms(kernel)[1]
        is_large = len(prepared) > _MOST_FOR_SMO
        chosen["solver"] = "linear" if is_large and is_listed else "smo"
    if chosen["solver"] != "linear" and (request.solver == "auto" or not request.landmarks):
        chosen["landmarks"] = None
    schema = Schema.of(prepared, reading)
    return Plan(prepared, name if preset else "none", kernel, linker, schema, **chosen)


def default_kernel(examples: Sequence[Example]) -> Kernel:
    """K_max for pairs, plus LK if they are scored; else SST on trees plus linear on vectors."""
    if all(isinstance(example, Pair) for example in examples):
        are_scored = all("lexical" in pair.features for pair in examples)
        return LexicalKernel() + PairKernel() if are_scored else PairKernel()
    if not any(example.vectors for example in examples):
        return TreeKernel()
    has_trees = any(example.trees for example in examples)
    return TreeKernel() + VectorKernel() if has_trees else VectorKernel()


def default_linker(examples: Sequence[AnyExample], like: Schema) -> Any:
    """For raw text that a model without a linker is given."""
    if like.inferred:
        from relsvm.text import Linker

        return Linker(version=1)  # so that a model of format 1 keeps its decisions
    name = "linker" if "lexical" in like.features else preset_name(examples, Request())
    return _linker_for(name, None, examples)


def scored(examples: list[Example], kernel: Kernel, like: Schema) -> list[Example]:
    """For a model of format 1: with the lexical score that its version gave a pair without one."""
    unscored = [
        at for at, e in enumerate(examples) if isinstance(e, Pair) and "lexical" not in e.features
    ]
    if not unscored or not like.inferred or not _reads_linker_scores(kernel):
        return examples
    examples = list(examples)
    linked = default_linker(examples, like).transform([examples[at] for at in unscored])
    for at, pair in zip(unscored, linked, strict=True):
        features = examples[at].features | {"lexical": pair.features["lexical"]}
        examples[at] = examples[at].replace(features=features)
    return examples


def reads_of(kernel: Kernel) -> Reads:
    parts: dict[str, set[str] | None] = {"trees": set(), "vectors": set(), "features": set()}
    placeholders = False
    for basic in kernel.basics():
        read: dict[str, Any]
        representation = getattr(basic, "representation", None)
        names = None if representation is None else [representation]
        if not basic.is_built_in:
            read = dict.fromkeys(parts)
        elif isinstance(basic, LexicalKernel):
            read = {}  # it scores a pair that lacks its feature
        elif isinstance(basic, FeatureKernel):
            read = {"features": basic.names}
        else:
            read = {"vectors" if isinstance(basic, VectorKernel) else "trees": names}
        for part, own in read.items():
            known = parts[part]
            parts[part] = None if known is None or own is None else known.union(own)
        placeholders |= isinstance(basic, RuleKernel) or (
            isinstance(basic, PairKernel) and basic.aggregate != "none"
        )
    trees, vectors, features = (None if names is None else (*names,) for names in parts.values())
    return Reads(trees, vectors, features, placeholders)


def _kind_of_data(examples: Sequence[AnyExample]) -> Data:
    raw = [example for example in examples if isinstance(example, Raw)]
    if raw:
        from relsvm.text import charniak_is_installed

        is_plain = all(isinstance(e, SentencePair) and isinstance(e.text, str) for e in raw)
        return "sentences" if is_plain and charniak_is_installed() else "parses"
    if presets.recognised_preset(examples) == "rules":
        return "prepared"
    pairs = [example for example in examples if isinstance(example, Pair)]
    if len(pairs) < len(examples):
        return "other"
    if all("lexical" in pair.features for pair in pairs):
        return "scored pairs"
    return "other" if any(map(is_linked, pairs)) else "bare pairs"


def preset_name(examples: Sequence[AnyExample], request: Request) -> str:
    name = request.preset
    if name is None and request.linker is not None:
        return "rules" if type(request.linker).__name__ == "DependencyLinker" else "none"
    if name in (None, "auto"):
        name = request.implied_preset or _DEFAULTS[_kind_of_data(examples)][name == "auto"]
        if request.preset is None and request.kernel and _reads_linker_scores(request.kernel):
            name = "linker" if name == "rules" and _has_raw(examples) else name
        return "qa" if name == "best" and _has_groups(examples) else name
    if name == "none" and request.linker is None and _has_raw(examples):
        raise InputError("the preset none uses no linker, so it needs trees")
    return str(name)


def _linker_for(name: str, kernel: Kernel | None, examples: Sequence[AnyExample]) -> Any:
    if name not in ("none", "linker"):
        return presets.get_preset(name, examples).linker
    if name == "linker" or (kernel is not None and _lacks_scores(kernel, examples)):
        from relsvm.text import Linker  # slow to import, and linked pairs do without it

        return Linker()
    return None


def _reads_linker_scores(kernel: Kernel) -> bool:
    return any(isinstance(basic, LexicalKernel) for basic in kernel.basics())


def _lacks_scores(kernel: Kernel, examples: Sequence[AnyExample]) -> bool:
    """Whether the kernel reads features that a pair lacks, and that ``Linker`` would add."""
    wanted = {"lexical"} if _reads_linker_scores(kernel) else set()
    on_features = [basic for basic in kernel.basics() if isinstance(basic, FeatureKernel)]
    wanted.update(*(basic.names or () for basic in on_features))
    pairs = [example for example in examples if isinstance(example, Pair)]
    if on_features and not all(pair.features for pair in pairs):
        return True
    missing = {name for name in wanted if not all(name in pair.features for pair in pairs)}
    if not missing:
        return False
    from relsvm.text.constituency.features import FEATURE_NAMES

    return not missing.isdisjoint(FEATURE_NAMES)


def _preset_settings(preset: Any, examples: Sequence[Example], regression: bool) -> dict[str, Any]:
    chosen = {"C": None, "class_weight": None, "epsilon": 0.1, "solver": "smo", "landmarks": None}
    if preset is None:
        return chosen
    chosen |= {key: getattr(preset, key) for key in chosen if hasattr(preset, key)}
    changes = preset.regression if regression else preset.grouped if _has_groups(examples) else {}
    return chosen | dict(changes or {})


def _use_the_mean(kernel: Kernel) -> None:
    # K_max is indefinite, and a regression on it can run away.
    for basic in kernel.basics():
        if isinstance(basic, PairKernel) and basic.aggregate == "max":
            basic.aggregate = "mean"


def _has_raw(examples: Sequence[AnyExample]) -> bool:
    return any(isinstance(example, Raw) for example in examples)


def _has_groups(examples: Sequence[AnyExample]) -> bool:
    return any(example.group is not None for example in examples)
