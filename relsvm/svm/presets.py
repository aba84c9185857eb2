"""Named configurations for sentences: a linker, a kernel and the SVM's settings."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from relsvm.errors import InputError

if TYPE_CHECKING:
    from relsvm.data.examples import AnyExample
    from relsvm.kernels import Kernel
    from relsvm.text import DependencyLinker, Linker


@dataclass(frozen=True)
class Preset:
    """Arguments of ``RelationalSVC``, which ``RelationalSVC.from_preset`` passes on.

    ``grouped`` and ``regression`` hold the ``C``, ``class_weight`` or ``epsilon`` that replace
    the others for candidates in groups, and for scores.
    """

    linker: Linker | DependencyLinker
    kernel: Kernel
    C: float | None
    class_weight: str | None
    solver: str = "smo"
    landmarks: int | None = None
    grouped: Mapping[str, Any] = field(default_factory=dict)
    regression: Mapping[str, Any] = field(default_factory=dict)


def _paper(examples: Sequence[AnyExample] = ()) -> Preset:
    """LK + K_max as the paper has it, with SVM-light's default C."""
    from relsvm.kernels import LexicalKernel, PairKernel

    kernel = LexicalKernel() + PairKernel(aggregate="max", decay=0.4)
    return Preset(_constituency_linker(examples), kernel, None, None)


def _best(examples: Sequence[AnyExample] = ()) -> Preset:
    """LK and K_max, beside all of the linker's features and their interactions."""
    from relsvm.kernels import FeatureKernel, LexicalKernel, PairKernel, Sum

    kernel = Sum(
        lexical=2 * LexicalKernel(),
        pair=0.5 * PairKernel(aggregate="max", decay=0.4),
        features=0.5 * FeatureKernel(),
        interactions=FeatureKernel(kind="rbf", gamma=0.3),
    )
    return Preset(_constituency_linker(examples), kernel, 1.0, None)


def _qa(examples: Sequence[AnyExample] = ()) -> Preset:
    """For candidate answers, of which so few are right that "best" would miss most of them."""
    return replace(_best(examples), C=0.5, class_weight="balanced")


def _rules(examples: Sequence[AnyExample] = ()) -> Preset:
    """Small rewrite rules of dependency trees, beside the features and their interactions."""
    from relsvm.kernels import FeatureKernel, RuleKernel, Sum
    from relsvm.text import DependencyLinker

    kernel = Sum(
        weight=1.0,
        rules=0.35 * RuleKernel(),
        features=FeatureKernel(standardize=True),
        interactions=4 * FeatureKernel(kind="rbf", gamma=0.25, standardize=True),
        **_on_vectors(examples),
    )
    linker = _maker(examples, "rules") or DependencyLinker()
    return Preset(
        linker,
        kernel,
        C=1.0,
        class_weight=None,
        solver="auto",
        landmarks=500,
        grouped={"C": 0.1, "class_weight": "balanced"},
        regression={"C": 0.5, "epsilon": 0.1},
    )


PRESETS: dict[str, Callable[..., Preset]] = {
    "paper": _paper,
    "best": _best,
    "qa": _qa,
    "rules": _rules,
}


def get_preset(name: str, examples: Sequence[AnyExample] | None = None) -> Preset:
    """A configuration by name, made of fresh objects.

    With the examples that it is for, its linker is the one that made them, if one did, and the
    kernel of ``rules`` reads their vectors too.
    """
    if name not in PRESETS:
        raise InputError(f"there is no preset {name!r}; the presets are {', '.join(PRESETS)}")
    return PRESETS[name](examples) if examples else PRESETS[name]()


def recognised_preset(examples: Sequence[AnyExample]) -> str | None:
    """The preset for examples that one linker has all made: ``rules``, ``best`` or ``qa``."""
    from relsvm.text.settings import settings_of

    kinds = (_kind(settings_of(example)) for example in examples)
    kind = next(kinds, None)
    if kind is None or any(other != kind for other in kinds):
        return None
    return "qa" if kind == "best" and any(e.group is not None for e in examples) else kind


def _kind(settings: Mapping[str, Any] | None) -> str | None:
    if settings is None:
        return None
    return "rules" if settings.get("type") == "dependency" else "best"


def _maker(examples: Sequence[AnyExample], kind: str) -> Any:
    """The linker of that kind which made the first example, if one did."""
    from relsvm.text import linker_from_dict
    from relsvm.text.settings import settings_of

    settings = settings_of(examples[0]) if examples else None
    return linker_from_dict(settings) if _kind(settings) == kind else None


def _constituency_linker(examples: Sequence[AnyExample]) -> Linker:
    from relsvm.data.examples import Pair
    from relsvm.text import Linker
    from relsvm.text.english import reads_as_foreign

    words = (" ".join(tree.words()) for e in examples if isinstance(e, Pair) for tree in e.trees)
    # WordNet has nothing to say about trees in another language.
    return _maker(examples, "best") or Linker("stem" if reads_as_foreign(words) else "wordnet")


def _on_vectors(examples: Sequence[AnyExample]) -> dict[str, Kernel]:
    from relsvm.kernels import VectorKernel

    has_vectors = any(len(example.vectors) for example in examples)
    return {"vectors": VectorKernel(normalize=True)} if has_vectors else {}
