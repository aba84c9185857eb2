"""From SVM-light-TK's flags to kernel objects, and back."""

import math
from typing import Any, Final, Literal

from relsvm.errors import InputError
from relsvm.kernels import Kernel, StringKernel, TreeKernel, VectorKernel
from relsvm.kernels.slots import Slots
from relsvm.svmlight.flags import Flags

TREES_AND_VECTORS = 5  # the value of -t

# Each kind stands at its number.
_TREE_KINDS: Final = ("st", "sst", "sst_bow", "ptk")
_VECTOR_KINDS: tuple[Literal["linear", "poly", "rbf", "sigmoid"], ...]
_VECTOR_KINDS = ("linear", "poly", "rbf", "sigmoid")
_SLOTS: dict[str, Slots] = {"S": "matching", "A": "all", "R": "preference"}
_NORMALIZE_TREES, _NORMALIZE_VECTORS = 1, 2  # bits of -N
_STRING = 6  # the value of -F
_LONGEST_SUBSEQUENCE = 5
_RBF_ACROSS_SLOTS = "an RBF across slots takes the wrong vector's norm there"


def kernel_from_flags(flags: Flags) -> Kernel:
    if flags["-t"] != TREES_AND_VECTORS:
        return _vector_kernel(flags, flags["-t"], "first", normalize=False)
    if flags["-C"] == "T":
        return _tree_kernel(flags)
    normalize = bool(flags["-N"] & _NORMALIZE_VECTORS)
    vectors = _vector_kernel(flags, flags["-S"], _SLOTS[flags["-V"]], normalize=normalize)
    if flags["-C"] == "V":
        return vectors
    trees = _tree_kernel(flags)
    return trees * vectors if flags["-C"] == "*" else trees * float(flags["-T"]) + vectors


def _tree_kernel(flags: Flags) -> TreeKernel | StringKernel:
    if flags["-D"] is not None and "-F" in flags.given and flags["-D"] != flags["-F"]:
        raise InputError(f"-D {flags['-D']} and -F {flags['-F']} ask for different tree kernels")
    decay, normalize, slots = flags["-L"], bool(flags["-N"] & _NORMALIZE_TREES), _SLOTS[flags["-W"]]
    if flags["-F"] == _STRING:
        return StringKernel(decay, _LONGEST_SUBSEQUENCE, normalize, "children", slots=slots)
    kernel = TreeKernel(_TREE_KINDS[int(flags["-F"])], decay, normalize=normalize, slots=slots)
    if flags["-D"] == 0:
        kernel.kind = "st_v12"
    if kernel.kind == "ptk":
        kernel.mu, kernel.max_subsequence = flags["-M"], _LONGEST_SUBSEQUENCE
    return kernel


def _vector_kernel(flags: Flags, number: int, slots: Slots, *, normalize: bool) -> VectorKernel:
    kind = _VECTOR_KINDS[number]
    if kind == "rbf" and slots in ("all", "preference"):
        raise InputError(
            f"-S 2 with -V {flags['-V']} cannot match SVM-light-TK: {_RBF_ACROSS_SLOTS}"
        )
    if kind == "rbf":
        return VectorKernel(kind, gamma=flags["-g"], slots=slots, damped=normalize)
    kernel = VectorKernel(kind, normalize=normalize, slots=slots)
    if kind != "linear":
        kernel.gamma, kernel.coef0 = flags["-s"], flags["-r"]
    if kind == "poly":
        kernel.degree = flags["-d"]
    return kernel


def flags_from_kernel(kernel: Kernel) -> tuple[dict[str, str], float]:
    """Flags, and the factor by which their kernel must be multiplied to give this one."""
    kernel.check()
    operation = kernel.to_dict()["type"]
    is_composite = operation in ("sum", "product")
    parts: list[Any] = [*vars(kernel)["parts"].values()] if is_composite else [kernel]
    scale = kernel.weight if is_composite else 1.0
    # By the type that a file gives it, which for a subclass is not its parent's.
    trees = [part for part in parts if part.to_dict()["type"] in ("tree", "string")]
    vectors = [part for part in parts if part.to_dict()["type"] == "vector"]
    if len(trees) > 1 or len(vectors) > 1 or len(trees) + len(vectors) < len(parts):
        raise _inexpressible(f"{kernel!r}: they combine one TreeKernel with one VectorKernel")

    flags: dict[str, object] = {"-t": TREES_AND_VECTORS, "-C": "T" if trees else "V"}
    if trees and vectors and operation == "sum":
        if not vectors[0].weight:
            raise _inexpressible("a sum in which the vectors weigh 0")
        flags |= {"-C": "+", "-T": float(trees[0].weight / vectors[0].weight)}
        scale *= vectors[0].weight
    else:
        if trees and vectors:
            flags["-C"] = "*"
        scale *= math.prod(part.weight for part in parts)

    normalized = 0
    for tree in trees:
        flags |= _tree_flags(tree)
        if tree.normalize:
            normalized += _NORMALIZE_TREES
    for vector in vectors:
        flags |= _vector_flags(vector, is_alone=not trees)
        # A plain RBF is its own normalisation.
        is_normalized = vector.damped if vector.kind == "rbf" else vector.normalize
        if is_normalized:
            normalized += _NORMALIZE_VECTORS
    return {name: str(value) for name, value in (flags | {"-N": normalized}).items()}, scale


def _tree_flags(kernel: Any) -> dict[str, object]:
    flags: dict[str, object] = {"-L": float(kernel.decay), "-W": _slots_flag(kernel)}
    if kernel.name == "string":
        _require(kernel, max_subsequence=_LONGEST_SUBSEQUENCE, symbols="children", match_weight=1)
        return flags | {"-F": _STRING}
    if kernel.kind == "st_v12":
        return flags | {"-D": 0}
    if kernel.kind in ("st_bow", "sptk"):
        raise _inexpressible(f"kind={kernel.kind!r}, which is KeLP's")
    if kernel.kind == "ptk":
        _require(kernel, max_subsequence=_LONGEST_SUBSEQUENCE, terminal_factor=1)
    return flags | {"-F": _TREE_KINDS.index(kernel.kind), "-M": float(kernel.mu)}


def _require(kernel: Kernel, **theirs: object) -> None:
    for name, value in theirs.items():
        if getattr(kernel, name) != value:
            raise _inexpressible(f"{name}={getattr(kernel, name)!r}: theirs is always {value!r}")


def _vector_flags(kernel: VectorKernel, *, is_alone: bool) -> dict[str, object]:
    if kernel.damped and kernel.normalize:
        raise _inexpressible("an RBF that is both damped and normalised")
    if kernel.kind == "rbf" and kernel.slots in ("all", "preference"):
        raise _inexpressible(f"{kernel!r}: {_RBF_ACROSS_SLOTS}")
    number = _VECTOR_KINDS.index(kernel.kind)
    flags: dict[str, object] = {"-S": number, "-d": kernel.degree, "-r": float(kernel.coef0)}
    flags["-g" if kernel.kind == "rbf" else "-s"] = float(kernel.gamma)
    if is_alone and kernel.slots == "first" and not (kernel.normalize or kernel.damped):
        return flags | {"-t": number}
    return flags | {"-V": _slots_flag(kernel)}


def _slots_flag(kernel: TreeKernel | StringKernel | VectorKernel) -> str:
    for letter, slots in _SLOTS.items():
        if slots == kernel.slots:
            return letter
    raise _inexpressible(f"slots={kernel.slots!r} in {kernel!r}")


def _inexpressible(what: str) -> InputError:
    return InputError(f"SVM-light-TK's flags cannot express {what}")
