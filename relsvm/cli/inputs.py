"""From the command line's arguments to a plan for training."""

import os
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from relsvm._util.atomic import check_writable
from relsvm.cli.arguments.common import given
from relsvm.cli.arguments.kernel import KERNEL_OPTIONS
from relsvm.cli.kernels import change_kernel, check_embeddings_are_read, give_embeddings
from relsvm.cli.linking import asks_for_a_linker, configure_linker
from relsvm.cli.settings import fixed_settings, linker_settings
from relsvm.data.examples import AnyExample
from relsvm.errors import InputError
from relsvm.presets import PRESETS
from relsvm.svm import grids
from relsvm.svm.prepare import DEFAULTS, Choice, TrainingPlan, choose, prepare, use_the_mean


def check_output(output: str, *inputs: str | None) -> None:
    files = [path for path in inputs if path and os.path.isfile(path)]
    if os.path.isfile(output) and any(os.path.samefile(path, output) for path in files):
        raise InputError(f"{output} is also an input, and would be overwritten")
    check_writable(output)


def choice_for(args: Namespace, examples: Sequence[AnyExample], preset: str | None) -> Choice:
    """The preset, and its linker as the flags set it."""
    implied = asks_for_a_linker(args)
    if preset == "none" and implied:
        raise InputError("--preset none uses no linker, so it takes no linker's options")
    choice = choose(examples, task_of(args), preset or "auto", implied=implied)
    if choice.linker is not None:
        configure_linker(choice.linker, args)
        choice.linker.set_params(**linker_settings(args, choice.linker))
    return choice


def plan(args: Namespace, examples: Sequence[AnyExample], y: Any = None) -> TrainingPlan:
    """The flags are all checked before any sentence is parsed."""
    task, choice, kernel = task_of(args), choice_for(args, examples, args.preset), None
    settings = given(args, *DEFAULTS)
    if hasattr(args, "kernel"):
        usual = PRESETS[choice.preset].kernel(examples, choice.linker)
        kernel = change_kernel(args, usual, examples)
        choice = choice if kernel is usual else choice.for_another_kernel()
        # Beam search finds only a maximum, and --aggregate has the last word.
        keeps_maximum = choice.is_named or args.method == "beam" or args.aggregate
        fixed = fixed_settings(args, choice.linker)
        if task == "classification" and "derived" in fixed:
            settings["derived"] = fixed.pop("derived")
        fixed = grids.spelled_out(fixed, kernel, task, "change")
        if task == "regression" and not keeps_maximum and "beam" not in fixed.values():
            use_the_mean(kernel)
        kernel, own = grids.applied(fixed, kernel, task)
        give_embeddings(args, kernel)
        flags = {name: f"--{name.replace('_', '-')}" for name in given(args, *KERNEL_OPTIONS)}
        for name, flag in (flags | {name: f"--set {name}" for name in fixed}).items():
            grids.warn_if_idle(name, [kernel], flag)
        check_embeddings_are_read(args, kernel, choice.linker, examples[0])
        settings |= own
    reading = getattr(examples, "reading", None)
    classes = None if y is None else [*dict.fromkeys(y.tolist())]
    return prepare(examples, task, choice, kernel, settings, reading, classes)


def linked(plan: TrainingPlan, examples: Sequence[AnyExample]) -> list[Any]:
    """Further examples, linked as the plan's were."""
    return list(examples if plan.linker is None else plan.linker.transform(examples))


def task_of(args: Namespace) -> str:
    flag = "rank" if vars(args).get("rank") else "regression"
    task = {"rank": "ranking"}.get(flag, flag) if vars(args).get(flag) else "classification"
    if task != "regression" and given(args, "epsilon"):
        raise InputError("--epsilon applies only to --regression")
    for name in given(args, "class_weight", "probability"):
        if task != "classification":
            raise InputError(f"--{name.replace('_', '-')} does not apply to --{flag}")
    return task
