"""From the command line's arguments to examples, linkers and kernels."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from relsvm.atomic import check_writable
from relsvm.cli.options import KERNEL_OPTIONS, READING_OPTIONS
from relsvm.errors import InputError
from relsvm.examples import AnyExample, Pair, SentencePair
from relsvm.formats import read_examples
from relsvm.kernels import Kernel, PairKernel, TreeKernel
from relsvm.models.kinds import default_kernel, has_sentences
from relsvm.presets import Preset, get_preset

if TYPE_CHECKING:
    from relsvm.text import Linker


def read(args: Namespace, path: str, **how: Any) -> tuple[list[AnyExample], Any]:
    return read_examples(path, **{name: getattr(args, name) for name in READING_OPTIONS}, **how)


def read_labelled(
    args: Namespace, path: str, *, regression: bool = False
) -> tuple[list[AnyExample], Any]:
    X, y = read(args, path, regression=regression)
    if y is None:
        raise InputError(
            f"{path} has no labels; if they are in a column, name it with --label-column"
        )
    return X, y


def given(args: Namespace, *names: str) -> dict[str, Any]:
    """Those of the options that the user set."""
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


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


def choose_preset(args: Namespace, examples: Sequence[AnyExample]) -> Preset | None:
    """The preset that was named; else the best one, unless the pairs were linked by other means."""
    best = "qa" if any(example.group is not None for example in examples) else "best"
    name = args.preset or (best if args.linker or _is_for_our_linker(examples) else "none")
    if name != "none":
        preset = get_preset(name)
        preset.linker.set_params(**({"similarity": args.linker} if args.linker else {}))
        place_linker(preset.linker, args)
        return preset
    if args.linker or has_sentences(examples):
        raise InputError("--preset none uses no linker, so it needs trees, and takes no --linker")
    return None


def place_linker(linker: Linker, args: Namespace) -> None:
    """Tell it the things that belong to this computer, not to the model."""
    linker.set_params(resources=args.resources, n_jobs=getattr(args, "jobs", None))


def linked(preset: Preset | None, examples: list[AnyExample]) -> list[AnyExample]:
    return examples if preset is None else list(preset.linker.transform(examples))


def choose_kernel(args: Namespace, preset: Preset | None, examples: Sequence[AnyExample]) -> Kernel:
    kernel: Kernel = preset.kernel if preset else default_kernel(examples)
    on_trees = [basic for basic in kernel.basics() if isinstance(basic, PairKernel | TreeKernel)]
    for name, value in given(args, *KERNEL_OPTIONS).items():
        takers = [basic for basic in on_trees if name in basic.get_params()]
        if not takers:
            raise InputError(
                f"--{name.replace('_', '-')} does not apply to this data's kernel, {kernel!r}"
            )
        for basic in takers:
            basic.set_params(
                **{name: _normalization(basic, value) if name == "normalize" else value}
            )
    kernel.check()
    return kernel


def _normalization(kernel: Kernel, value: str) -> str | bool | None:
    if isinstance(kernel, PairKernel):
        return None if value == "none" else value
    if value == "pair":
        raise InputError("--normalize pair is for pairs, and this data holds single trees")
    return value == "tree"


def _is_for_our_linker(examples: Sequence[AnyExample]) -> bool:
    """Sentences, bare trees, or what ``relsvm prepare`` wrote."""
    if not all(isinstance(example, Pair | SentencePair) for example in examples):
        return False
    pairs = [example for example in examples if isinstance(example, Pair)]
    scored = all("lexical" in pair.features for pair in pairs)
    return scored or has_sentences(examples) or not any(pair.placeholders for pair in pairs)
