"""From the command line's arguments to a linker's parameters."""

import os
import warnings
from argparse import Namespace
from typing import Any

from relsvm.cli.settings import fixed_settings
from relsvm.errors import InputError

# Each flag's parameter. A linker takes those that it has.
_PARAMETERS = {
    "language": "language",
    "pipeline": "model",
    "embeddings": "embeddings",
    "linker": "similarity",
}


def parameters_asked(args: Namespace) -> set[str]:
    """Those of a linker that flags have been given for."""
    # The smoothed kernel reads --embeddings too, and takes trees as they are.
    given = _given(args, embeddings=not _asks_for_smoothing(args))
    if "linker" in given:
        return {_PARAMETERS["linker"]}
    # A language is that of a spaCy pipeline.
    return {_PARAMETERS["pipeline" if flag == "language" else flag] for flag in given}


def without_flags(linker: Any) -> set[str]:
    """Its parameters that only ``--set`` reaches."""
    return linker.get_params().keys() - {*_PARAMETERS.values(), "resources", "n_jobs"}


def configure_linker(linker: Any, args: Namespace) -> None:
    """For a preset's new linker."""
    may_embed = "embeddings" in linker.get_params() and not _names_a_file(args)
    _apply(linker, _given(args, embeddings=may_embed or not _asks_for_smoothing(args)))
    place_linker(linker, args)


def place_linker(linker: Any, args: Namespace) -> None:
    """Tell it the things that belong to this computer, not to the model."""
    has_encoder = bool(getattr(linker, "encoder", None))
    _apply(linker, _given(args, embeddings=has_encoder and not _names_a_file(args)))
    linker.set_params(n_jobs=getattr(args, "jobs", None))
    if "resources" in linker.get_params():
        linker.set_params(resources=args.resources)
    elif args.resources:
        warnings.warn(
            f"the preset {linker.preset} needs no WordNet, so --resources has no effect",
            stacklevel=1,
        )


def _apply(linker: Any, given: dict[str, Any]) -> None:
    for flag, value in given.items():
        if _PARAMETERS[flag] in linker.get_params():
            linker.set_params(**{_PARAMETERS[flag]: value})
        elif flag == "linker":
            raise InputError(
                f"--linker applies to the presets best, qa and paper, not to {linker.preset}"
            )
        else:
            raise InputError(
                f"--{flag} applies to the preset rules or relations; the others are for English"
            )


def _given(args: Namespace, *, embeddings: bool) -> dict[str, Any]:
    flags = [flag for flag in _PARAMETERS if embeddings or flag != "embeddings"]
    given = {flag: value for flag in flags if (value := getattr(args, flag, None))}
    if given.get("embeddings", "").lower() == "none":
        given["embeddings"] = None
    return given


def _asks_for_smoothing(args: Namespace) -> bool:
    return "sptk" in (getattr(args, "kind", None), *fixed_settings(args).values())


def _names_a_file(args: Namespace) -> bool:
    """A file of word vectors is for the smoothed kernel alone."""
    return os.path.isfile(getattr(args, "embeddings", None) or "")
