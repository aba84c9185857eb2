"""From the command line's arguments to a kernel."""

import os
import warnings
from argparse import Namespace
from collections.abc import Sequence
from typing import Any, NoReturn

from relsvm.cli.arguments.common import given
from relsvm.cli.arguments.kernel import KERNEL_NAMES, KERNEL_OPTIONS
from relsvm.cli.settings import fixed_settings
from relsvm.data.examples import AnyExample, Example, Pair, SentencePair, name_of
from relsvm.data.representations import (
    missing_representation,
    tree_representations,
    vector_representations,
)
from relsvm.data.spans import SPANS_VECTOR, is_candidate
from relsvm.errors import DataWarning, InputError, placed
from relsvm.kernels import Kernel, Sum
from relsvm.kernels.base import BUILT_IN
from relsvm.svm.changes import holders

# The settings that decide which flags apply.
_DECIDING = ("kind", "method", "aggregate", "combine")


def named_by(args: Namespace, usual: Kernel, examples: Sequence[AnyExample]) -> Kernel | None:
    """The kernel that the flags put in the place of the usual one, if they do."""
    first = examples[0]
    has_trees = not isinstance(first, Example) or first.trees
    if args.kernel or args.representation:
        return _named_kernel(args, usual, examples)
    if args.kind and has_trees and not args.preset and not _takers("kind", usual):
        return BUILT_IN["pair" if isinstance(first, Pair | SentencePair) else "tree"]()
    return None


def apply_flags(args: Namespace, kernel: Kernel) -> None:
    for name, value in fixed_settings(args).items():
        for basic, key in holders(kernel, name):
            if key in _DECIDING:
                basic.set_params(**{key: value})
    for name, value in given(args, *KERNEL_OPTIONS).items():
        flag = f"--{'no-' if value is False else ''}{name.replace('_', '-')}"
        for basic in _takers(name, kernel) or _refuse(flag, kernel):
            basic.set_params(**{name: _parameter(basic, name, value)})
    if args.normalize_vectors:
        on_vectors = [basic for basic in kernel.basics() if basic.reads().vectors != ()]
        for basic in on_vectors or _refuse("--normalize-vectors", kernel):
            basic.set_params(normalize=True)


def smoothed(kernel: Kernel) -> list[Kernel]:
    """Its parts that read word vectors."""
    return _takers("embeddings", kernel)


def check_embeddings_are_read(
    args: Namespace, kernel: Kernel, linker: Any, first: AnyExample
) -> None:
    if args.embeddings is None or smoothed(kernel):
        return
    if not hasattr(linker, "embeddings") or os.path.isfile(args.embeddings):
        raise InputError(
            "--embeddings is read by --kind sptk and, unless it is a file of word vectors, by the "
            f"linker of --preset rules; this data has neither: its kernel is {kernel!r}"
        )
    has_words_to_link = isinstance(first, Pair | SentencePair) or is_candidate(first)
    is_read = has_words_to_link or any(own.reads().vectors != () for own in kernel.basics())
    if args.embeddings.lower() != "none" and not is_read:
        cause = "single sentences have no words to link, and this kernel reads no vector"
        warnings.warn(f"--embeddings does nothing: {cause}", DataWarning, stacklevel=2)


def _named_kernel(args: Namespace, usual: Kernel, examples: Sequence[AnyExample]) -> Kernel:
    """Each of ``--kernel``, once for each of ``--representation`` that it can read."""
    names = list(dict.fromkeys(args.kernel or ()))
    if not args.representation:
        return _sum([(name, BUILT_IN[name]()) for name in names])
    selecting = [name for name in KERNEL_NAMES if _takers("representation", BUILT_IN[name]())]
    on_trees = [name for name in names if name in selecting]
    if not names:
        presets = _takers("representation", usual) if args.preset and not args.kind else []
        on_trees = [presets[0].name if presets else "tree"]
    parts, served = [], set()
    for representation in dict.fromkeys(args.representation):
        is_tree = _names_a_tree(representation, examples)
        if is_tree and not on_trees:
            raise InputError(
                f"--representation {representation} names trees, which only --kernel "
                f"{', '.join(selecting)} can select"
            )
        for name in on_trees if is_tree else ["vector"]:
            # In a sum, a part is named as its representation is, where that can be a name.
            is_plain = representation.isidentifier() and "__" not in representation
            is_free = is_plain and representation not in ("type", "weight") and len(on_trees) < 2
            part = BUILT_IN[name]().set_params(representation=representation)
            parts.append((representation if is_free else name, part))
            served.add(name)
    return _sum([*parts, *((name, BUILT_IN[name]()) for name in names if name not in served)])


def _names_a_tree(representation: str, examples: Sequence[AnyExample]) -> bool:
    first = examples[0]
    if not isinstance(first, Example):  # its trees have yet to be made
        made = [SPANS_VECTOR] if is_candidate(first) else []
        return representation not in made + vector_representations(Example((), first.vectors))
    if representation in tree_representations(first):
        return True
    if representation in vector_representations(first):
        return False
    raise placed(name_of(first, 0), missing_representation("tree or vector", representation, first))


def _sum(parts: list[tuple[str, Kernel]]) -> Kernel:
    if len(parts) == 1:
        return parts[0][1]
    is_distinct = len(dict(parts)) == len(parts)
    return Sum(weight=1.0, **dict(parts)) if is_distinct else Sum.of(*(part for _, part in parts))


def _takers(option: str, kernel: Kernel) -> list[Kernel]:
    """The kernels on trees that a flag sets."""
    on_trees = [basic for basic in kernel.basics() if basic.reads().trees != ()]
    return [own for own in on_trees if option in own.get_params().keys() - own.idle_parameters()]


def _is_on_pairs(kernel: Kernel) -> bool:
    return "aggregate" in kernel.get_params()


def _parameter(kernel: Kernel, name: str, value: Any) -> Any:
    on_pairs = _is_on_pairs(kernel)
    if name == "kind" and on_pairs and value not in ("sst", "ptk"):
        raise InputError(
            f"--kind {value} does not apply to the pair kernel, which has sst and ptk; with "
            "--kernel tree it compares the pairs' trees without their placeholders"
        )
    if name == "normalize" and not on_pairs:
        if value == "pair":
            raise InputError("--normalize pair is for pairs, and this kernel takes single trees")
        return value == "tree"
    return None if name in ("normalize", "max_subsequence") and value == "none" else value


def give_embeddings(args: Namespace, kernel: Kernel) -> None:
    """To the smoothed kernels that ``--set`` gave none."""
    lacking = [basic for basic in smoothed(kernel) if basic.get_params()["embeddings"] is None]
    if args.embeddings is None and lacking:
        warnings.warn(
            "--kind sptk has no word vectors, so it equals --kind ptk: give --embeddings default, "
            "or a file",
            DataWarning,
            stacklevel=2,
        )
    for basic in lacking:
        basic.set_params(
            embeddings=None if str(args.embeddings).lower() == "none" else args.embeddings
        )


def _refuse(flag: str, kernel: Kernel) -> NoReturn:
    raise InputError(f"{flag} does not apply to this data's kernel, {kernel!r}")
