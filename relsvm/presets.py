"""Named configurations for pairs of sentences: a linker, a kernel and the SVM's settings."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from relsvm.errors import InputError

if TYPE_CHECKING:
    from relsvm.text import Linker


@dataclass(frozen=True)
class Preset:
    """Arguments of ``RelationalSVC``: ``RelationalSVC(**vars(get_preset("best")))``."""

    linker: Linker
    kernel: Any
    C: float | None
    class_weight: str | None


def _paper() -> Preset:
    """LK + K_max as the paper has it, with SVM-light's default C."""
    from relsvm.kernels import LexicalKernel, PairKernel
    from relsvm.text import Linker

    return Preset(Linker(), LexicalKernel() + PairKernel(aggregate="max", decay=0.4), None, None)


def _best() -> Preset:
    """All of the linker's features beside K_max, for entailment and question answering."""
    from relsvm.kernels import FeatureKernel, PairKernel
    from relsvm.text import Linker

    return Preset(Linker(), FeatureKernel() + 0.5 * PairKernel(aggregate="max"), 1.0, None)


PRESETS: dict[str, Callable[[], Preset]] = {"paper": _paper, "best": _best}


def get_preset(name: str) -> Preset:
    """A configuration by name, made of fresh objects."""
    if name not in PRESETS:
        raise InputError(f"there is no preset {name!r}; the presets are {', '.join(PRESETS)}")
    return PRESETS[name]()
