"""Named configurations for pairs of sentences: a linker, a kernel and the SVM's settings."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from relsvm.errors import InputError

if TYPE_CHECKING:
    from relsvm.kernels import Kernel
    from relsvm.text import Linker


@dataclass(frozen=True)
class Preset:
    """Arguments of ``RelationalSVC``, which ``RelationalSVC.from_preset`` passes on."""

    linker: Linker
    kernel: Kernel
    C: float | None
    class_weight: str | None


def _paper() -> Preset:
    """LK + K_max as the paper has it, with SVM-light's default C."""
    from relsvm.kernels import LexicalKernel, PairKernel
    from relsvm.text import Linker

    return Preset(Linker(), LexicalKernel() + PairKernel(aggregate="max", decay=0.4), None, None)


def _best() -> Preset:
    """LK and K_max, beside all of the linker's features and their interactions."""
    from relsvm.kernels import FeatureKernel, LexicalKernel, PairKernel, Sum
    from relsvm.text import Linker

    kernel = Sum(
        lexical=2 * LexicalKernel(),
        pair=0.5 * PairKernel(aggregate="max", decay=0.4),
        features=0.5 * FeatureKernel(),
        interactions=FeatureKernel(kind="rbf", gamma=0.3),
    )
    return Preset(Linker(), kernel, 1.0, None)


def _qa() -> Preset:
    """For candidate answers, of which so few are right that "best" would miss most of them."""
    return replace(_best(), C=0.5, class_weight="balanced")


PRESETS: dict[str, Callable[[], Preset]] = {"paper": _paper, "best": _best, "qa": _qa}


def get_preset(name: str) -> Preset:
    """A configuration by name, made of fresh objects."""
    if name not in PRESETS:
        raise InputError(f"there is no preset {name!r}; the presets are {', '.join(PRESETS)}")
    return PRESETS[name]()
