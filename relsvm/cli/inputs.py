"""From the command line's arguments to examples, linkers and kernels."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Sequence

from relsvm._util.atomic import check_writable
from relsvm.cli.kernels import change_kernel
from relsvm.cli.linking import configure_linker
from relsvm.data.examples import AnyExample, Pair, SentencePair
from relsvm.errors import InputError
from relsvm.kernels import Kernel
from relsvm.svm.prepare import default_kernel, has_sentences
from relsvm.svm.presets import Preset, get_preset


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
        configure_linker(preset.linker, args)
        return preset
    if args.linker or has_sentences(examples):
        raise InputError("--preset none uses no linker, so it needs trees, and takes no --linker")
    return None


def linked(preset: Preset | None, examples: list[AnyExample]) -> list[AnyExample]:
    return examples if preset is None else list(preset.linker.transform(examples))


def choose_kernel(args: Namespace, preset: Preset | None, examples: Sequence[AnyExample]) -> Kernel:
    return change_kernel(args, preset.kernel if preset else default_kernel(examples))


def _is_for_our_linker(examples: Sequence[AnyExample]) -> bool:
    """Sentences, bare trees, or what ``relsvm prepare`` wrote."""
    if not all(isinstance(example, Pair | SentencePair) for example in examples):
        return False
    pairs = [example for example in examples if isinstance(example, Pair)]
    scored = all("lexical" in pair.features for pair in pairs)
    return scored or has_sentences(examples) or not any(pair.placeholders for pair in pairs)
