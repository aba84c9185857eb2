"""From the command line's arguments to a linker's parameters."""

import os
import warnings
from argparse import Namespace
from typing import Any

from relsvm.errors import InputError


def asks_for_a_linker(args: Namespace) -> str | None:
    """The preset that the linker options imply, if any was given."""
    options = _dependency_options(args)
    if getattr(args, "kind", None) == "sptk":
        options.pop("embeddings", None)  # the kernel's, which takes trees as they are
    return "best" if args.linker else "rules" if options else None


def configure_linker(linker: Any, args: Namespace) -> None:
    """For a preset's new linker."""
    options = _dependency_options(args)
    if "language" in linker.get_params():
        if args.linker:
            raise InputError("--linker applies to the presets best, qa and paper, not to rules")
        linker.set_params(**options)
    else:
        if getattr(args, "kind", None) == "sptk":
            options.pop("embeddings", None)
        if options and options != {"language": "en"}:
            flag = {"model": "pipeline"}.get(name := next(iter(options)), name)
            raise InputError(f"--{flag} applies to the preset rules; the others are for English")
        linker.set_params(**({"similarity": args.linker} if args.linker else {}))
    place_linker(linker, args)


def place_linker(linker: Any, args: Namespace) -> None:
    """Tell it the things that belong to this computer, not to the model."""
    linker.set_params(n_jobs=getattr(args, "jobs", None))
    if "resources" in linker.get_params():
        linker.set_params(resources=args.resources)
    elif args.resources:
        warnings.warn(
            "the preset rules needs no WordNet, so --resources has no effect", stacklevel=1
        )


def _dependency_options(args: Namespace) -> dict[str, Any]:
    options = {"language": args.language, "model": args.pipeline}
    options = {name: value for name, value in options.items() if value is not None}
    embeddings = getattr(args, "embeddings", None)
    # A file of word vectors is for the smoothed kernel.
    if embeddings and not (getattr(args, "kind", None) == "sptk" and os.path.isfile(embeddings)):
        options["embeddings"] = None if embeddings.lower() == "none" else embeddings
    return options
