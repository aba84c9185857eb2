"""From the command line's arguments to a plan for training."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from typing import Any

from relsvm._util.atomic import check_writable
from relsvm.cli.kernels import change_kernel, check_embeddings_are_read
from relsvm.cli.linking import asks_for_a_linker, configure_linker
from relsvm.data.examples import AnyExample
from relsvm.errors import InputError
from relsvm.svm.prepare import Plan, Request, prepare


def check_output(output: str, *inputs: str | None) -> None:
    for source in inputs:
        if (
            source
            and os.path.isfile(source)
            and os.path.isfile(output)
            and os.path.samefile(source, output)
        ):
            raise InputError(f"{output} is also an input, and would be overwritten")
    check_writable(output)


def plan(args: Namespace, examples: Sequence[AnyExample]) -> Plan:
    """The linked examples, and the linker, kernel and settings that the flags and the data give."""
    implied = asks_for_a_linker(args)
    if args.preset == "none" and implied:
        raise InputError("--preset none uses no linker, so it takes no linker's options")
    flags = {
        n: getattr(args, n, None) for n in ("C", "class_weight", "epsilon", "solver", "landmarks")
    }
    request = Request(
        preset=args.preset or "auto",
        implied_preset=implied,
        regression=getattr(args, "regression", False),
        # Beam search finds only a maximum, and --aggregate has the last word.
        keep_maximum=getattr(args, "method", None) == "beam"
        or bool(getattr(args, "aggregate", None)),
        adjust_linker=partial(configure_linker, args=args),
        adjust_kernel=partial(change_kernel, args) if hasattr(args, "decay") else None,
        **flags,
    )
    chosen = prepare(examples, request, getattr(examples, "reading", None))
    if request.adjust_kernel:
        check_embeddings_are_read(args, chosen.kernel, chosen.linker)
    return chosen


def linked(plan: Plan, examples: Sequence[AnyExample]) -> list[Any]:
    """Further examples, linked as the plan's were."""
    return list(examples if plan.linker is None else plan.linker.transform(examples))
