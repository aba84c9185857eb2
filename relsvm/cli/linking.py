"""From the command line's arguments to a linker's parameters."""

from argparse import Namespace
from typing import Any

from relsvm.cli.arguments.common import given


def asks_for_a_linker(args: Namespace) -> str | None:
    """The preset that the linker options imply, if any was given."""
    return "best" if given(args, "linker") else None


def configure_linker(linker: Any, args: Namespace) -> None:
    """For a preset's new linker."""
    linker.set_params(**({"similarity": args.linker} if args.linker else {}))
    place_linker(linker, args)


def place_linker(linker: Any, args: Namespace) -> None:
    """Tell it the things that belong to this computer, not to the model."""
    linker.set_params(resources=args.resources, n_jobs=getattr(args, "jobs", None))
