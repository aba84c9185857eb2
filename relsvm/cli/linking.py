"""From the command line's arguments to a linker's parameters."""

import os
import warnings
from argparse import Namespace
from typing import Any

from relsvm.errors import InputError

# Each flag's parameter. A linker takes those that it has.
_PARAMETERS = {
    "language": "language",
    "pipeline": "model",
    "embeddings": "embeddings",
    "linker": "similarity",
}


def asks_for_a_linker(args: Namespace) -> str | None:
    """The preset that the linker options imply, if any was given."""
    given = _given(args)
    if _is_smoothed(args):
        given.pop("embeddings", None)  # the kernel's, which takes trees as they are
    return "best" if "linker" in given else "rules" if given else None


def configure_linker(linker: Any, args: Namespace) -> None:
    """For a preset's new linker."""
    given = _given(args)
    if _is_smoothed(args) and (os.path.isfile(args.embeddings or "") or linker.preset != "rules"):
        given.pop("embeddings", None)  # the kernel's alone
    _apply(linker, given)
    place_linker(linker, args)


def place_linker(linker: Any, args: Namespace) -> None:
    """Tell it the things that belong to this computer, not to the model."""
    given = _given(args)
    # A file, or an encoder that the linker never had, can only be the smoothed kernel's.
    if os.path.isfile(given.get("embeddings") or "") or not getattr(linker, "encoder", None):
        given.pop("embeddings", None)
    _apply(linker, given)
    linker.set_params(n_jobs=getattr(args, "jobs", None))
    if "resources" in linker.get_params():
        linker.set_params(resources=args.resources)
    elif args.resources:
        warnings.warn(
            "the preset rules needs no WordNet, so --resources has no effect", stacklevel=1
        )


def _apply(linker: Any, given: dict[str, Any]) -> None:
    for flag, value in given.items():
        if _PARAMETERS[flag] in linker.get_params():
            linker.set_params(**{_PARAMETERS[flag]: value})
        elif flag == "linker":
            raise InputError("--linker applies to the presets best, qa and paper, not to rules")
        elif (flag, value) != ("language", "en"):
            raise InputError(f"--{flag} applies to the preset rules; the others are for English")


def _given(args: Namespace) -> dict[str, Any]:
    given = {flag: value for flag in _PARAMETERS if (value := getattr(args, flag, None))}
    if given.get("embeddings", "").lower() == "none":
        given["embeddings"] = None
    return given


def _is_smoothed(args: Namespace) -> bool:
    return getattr(args, "kind", None) == "sptk"
