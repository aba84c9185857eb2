"""The gap-weighted string kernel."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from relsvm import _engine, _partial
from relsvm._util.checks import check_choice, check_count, check_flag, check_number
from relsvm.data.examples import Example
from relsvm.data.schema import Reads
from relsvm.data.trees import Tree
from relsvm.kernels.base import BasicKernel
from relsvm.kernels.context import Context
from relsvm.kernels.encoded import Encoded, EncodedItems, Namer
from relsvm.kernels.slots import (
    SLOTS,
    EncodedSlots,
    Slots,
    check_representation,
    read_each,
    selected,
)
from relsvm.kernels.smoothed import EncodedSmoothed, Smoothing
from relsvm.kernels.tree import plain_trees

SYMBOLS = ("words", "characters", "children")


@dataclass(eq=False, repr=False)
class StringKernel(BasicKernel):
    """Counts the subsequences that two trees' words share, with λ for each symbol that is skipped.

    Parameters
    ----------
    decay : float in (0, 1]
        λ.
    max_subsequence : int or None
        The longest subsequence; None is no limit.
    normalize : bool
        Divide by the two sequences' norms, before slots are combined.
    symbols : {"words", "characters", "children"}
        The leaves; their characters, with a space between words; or the labels of the root's
        children, as in SVM-light-TK.
    match_weight : float
        A factor for each symbol that matches. λ² gives the kernel of Lodhi et al. (2002) and
        KeLP's SequenceKernel, summed over lengths.
    slots, representation
        As for ``TreeKernel``.
    """

    name = "string"

    decay: float = 0.4
    max_subsequence: int | None = 5
    normalize: bool = True
    symbols: Literal["words", "characters", "children"] = "words"
    match_weight: float = 1.0
    slots: Slots = "matching"
    representation: str | None = None

    def check(self) -> None:
        super().check()
        check_number("decay", self.decay, above=0, at_most=1)
        if self.max_subsequence is not None:
            check_count("max_subsequence", self.max_subsequence)
        check_flag("normalize", self.normalize)
        check_choice("symbols", self.symbols, SYMBOLS)
        check_number("match_weight", self.match_weight, above=0)
        check_choice("slots", self.slots, SLOTS)
        check_representation(self.representation)

    def reads(self) -> Reads:
        return Reads(trees=selected(self.representation))

    def trees_of(self, example: Example) -> Sequence[Tree]:
        """The trees that ``slots`` then combines."""
        return plain_trees(example, self.representation)

    def sequence_of(self, tree: Tree) -> Sequence[str]:
        """The symbols that are compared."""
        if self.symbols != "children":
            return tree.words() if self.symbols == "words" else " ".join(tree.words())
        root = tree.to_node()
        marks = {None: ""} | {name: f"[{name}]" for name in tree.placeholders}
        return [child.label + marks[child.placeholder] for child in root.children] if root else []

    def encode(self, examples: Sequence[Example], name: Namer, context: Context) -> Encoded:
        # The kernel is the partial tree kernel's sum over the children of two flat trees.
        weights = _partial.Weights(self.decay, 1, self.match_weight, 0, self.max_subsequence)
        smoothing = Smoothing(weights, bool(self.normalize), roots_only=True)

        def encode(trees: list[Tree], name: Namer) -> EncodedItems:
            flat = [_flat_tree(self.sequence_of(tree)) for tree in trees]
            return EncodedSmoothed(smoothing, flat, name, context)

        return EncodedSlots(read_each(self.trees_of, examples, name), self.slots, name, encode)


def _flat_tree(symbols: Sequence[str]) -> str:
    # The prefix keeps each symbol apart from the root's label, and from being empty.
    leaves = " ".join(f"_{_engine.escape(symbol, False)}" for symbol in symbols)
    return f"(S {leaves})" if leaves else ""
