"""From the command line's arguments to a kernel."""

import warnings
from argparse import Namespace
from collections.abc import Callable, Sequence
from typing import Any

from relsvm.cli.arguments.common import given
from relsvm.cli.arguments.kernel import KERNEL_OPTIONS
from relsvm.data.examples import Example, Pair, name_of
from relsvm.data.representations import (
    missing_representation,
    tree_representations,
    vector_representations,
)
from relsvm.errors import DataWarning, InputError, placed
from relsvm.kernels import (
    FeatureKernel,
    Kernel,
    LexicalKernel,
    PairKernel,
    RuleKernel,
    StringKernel,
    Sum,
    TreeKernel,
    VectorKernel,
)

_KERNELS: dict[str, Callable[..., Kernel]] = {
    "pair": PairKernel,
    "tree": TreeKernel,
    "string": StringKernel,
    "vector": VectorKernel,
    "rules": RuleKernel,
    "lexical": LexicalKernel,
    "features": FeatureKernel,
}
_ON_NAMED_TREES = ("tree", "string", "rules")
# The options that only some kinds of a tree or pair kernel read.
_KINDS_THAT_READ = {
    "terminal_factor": ("ptk", "sptk"),
    "max_subsequence": ("ptk", "sptk"),
    "threshold": ("sptk",),
}


def change_kernel(args: Namespace, kernel: Kernel, examples: Sequence[Example] = ()) -> Kernel:
    """The preset's or the default kernel as the options change it, or a new one in its place."""
    has_trees = bool(examples and examples[0].trees)
    if args.kernel or args.representation:
        kernel = _named_kernel(args, kernel, examples)
    elif args.kind and has_trees and not args.preset and not _takers("kind", kernel):
        kernel = PairKernel() if isinstance(examples[0], Pair) else TreeKernel()
    for name, value in given(args, *KERNEL_OPTIONS).items():
        takers = _takers(name, kernel)
        if not takers:
            raise _does_not_apply(f"{'no-' * (value is False)}{name.replace('_', '-')}", kernel)
        for basic in takers:
            basic.set_params(**{name: _parameter(basic, name, value)})
    if args.normalize_vectors:
        on_vectors = [basic for basic in kernel.basics() if isinstance(basic, VectorKernel)]
        if not on_vectors:
            raise _does_not_apply("normalize-vectors", kernel)
        for basic in on_vectors:
            basic.normalize = True
    _give_embeddings(args, kernel)
    kernel.check()
    return kernel


def check_embeddings_are_read(args: Namespace, kernel: Kernel, linker: Any) -> None:
    """Refuse ``--embeddings`` where neither the kernel nor the linker has a use for it."""
    is_read = _smoothed(kernel) or hasattr(linker, "embeddings")
    if getattr(args, "embeddings", None) is not None and not is_read:
        raise InputError(
            "--embeddings is read by --kind sptk and by the linker of --preset rules, and this "
            f"data has neither: its kernel is {kernel!r}"
        )


def _named_kernel(args: Namespace, usual: Kernel, examples: Sequence[Example]) -> Kernel:
    """Each of ``--kernel``, once for each of ``--representation`` that it can read."""
    names = list(dict.fromkeys(args.kernel or ()))
    if not args.representation:
        return _sum([(name, _KERNELS[name]()) for name in names])
    on_trees = [name for name in names if name in _ON_NAMED_TREES]
    if not names:
        has_rules = args.preset and any(isinstance(b, RuleKernel) for b in usual.basics())
        on_trees = ["rules" if has_rules and not args.kind else "tree"]
    parts, served = [], set()
    for representation in dict.fromkeys(args.representation):
        is_tree = _names_a_tree(representation, examples)
        if is_tree and not on_trees:
            raise InputError(
                f"--representation {representation} names trees, which only --kernel "
                f"{', '.join(_ON_NAMED_TREES)} can select"
            )
        for name in on_trees if is_tree else ["vector"]:
            # In a sum, a part is named as its representation is, where that can be a name.
            is_plain = representation.isidentifier() and "__" not in representation
            is_free = is_plain and representation not in ("type", "weight") and len(on_trees) < 2
            part = _KERNELS[name](representation=representation)
            parts.append((representation if is_free else name, part))
            served.add(name)
    return _sum([*parts, *((name, _KERNELS[name]()) for name in names if name not in served)])


def _names_a_tree(representation: str, examples: Sequence[Example]) -> bool:
    if not examples or representation in tree_representations(examples[0]):
        return True
    if representation in vector_representations(examples[0]):
        return False
    error = missing_representation("tree or vector", representation, examples[0])
    raise placed(name_of(examples[0], 0), error)


def _sum(parts: list[tuple[str, Kernel]]) -> Kernel:
    if len(parts) == 1:
        return parts[0][1]
    is_distinct = len(dict(parts)) == len(parts)
    return Sum(weight=1.0, **dict(parts)) if is_distinct else Sum.of(*(part for _, part in parts))


def _takers(option: str, kernel: Kernel) -> list[Kernel]:
    def takes(basic: Kernel) -> bool:
        if not isinstance(basic, PairKernel | TreeKernel):
            return isinstance(basic, StringKernel | RuleKernel) and option in basic.get_params()
        kind = basic.get_params().get("kind")
        if option == "mu" and isinstance(basic, PairKernel):
            return kind == "ptk"
        return option in basic.get_params() and kind in _KINDS_THAT_READ.get(option, (kind,))

    return [basic for basic in kernel.basics() if takes(basic)]


def _parameter(kernel: Kernel, name: str, value: Any) -> Any:
    on_pairs = isinstance(kernel, PairKernel)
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


def _smoothed(kernel: Kernel) -> list[TreeKernel]:
    return [b for b in kernel.basics() if isinstance(b, TreeKernel) and b.kind == "sptk"]


def _give_embeddings(args: Namespace, kernel: Kernel) -> None:
    if args.embeddings is None and _smoothed(kernel):
        warnings.warn(
            "--kind sptk has no word vectors, so it equals --kind ptk: give --embeddings default, "
            "or a file",
            DataWarning,
            stacklevel=2,
        )
    for basic in _smoothed(kernel):
        basic.embeddings = None if str(args.embeddings).lower() == "none" else args.embeddings


def _does_not_apply(flag: str, kernel: Kernel) -> InputError:
    return InputError(f"--{flag} does not apply to this data's kernel, {kernel!r}")
