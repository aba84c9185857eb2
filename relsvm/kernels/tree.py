"""Kernels on single trees."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from relsvm import _engine
from relsvm._util.checks import check_choice, check_count, check_flag, check_number
from relsvm.data.examples import Example, Pair
from relsvm.data.representations import named_trees
from relsvm.data.trees import Tree
from relsvm.kernels.base import BasicKernel
from relsvm.kernels.context import Context
from relsvm.kernels.encoded import Encoded, Namer
from relsvm.kernels.forests import EncodedForest
from relsvm.kernels.parameters import OPTIONAL
from relsvm.kernels.slots import SLOTS, EncodedSlots, Slots, check_representation, read_each

KINDS = ("sst", "st", "sst_bow", "ptk", "st_v12")


@dataclass(eq=False, repr=False)
class TreeKernel(BasicKernel):
    """Counts the fragments that two trees share, with the values of SVM-light-TK 1.5.

    A ``Pair``'s placeholders are dropped. Anywhere else a label such as ``S[dcl]`` is just a label.

    Parameters
    ----------
    kind : {"sst", "st", "sst_bow", "ptk", "st_v12"}
        Subset trees (Eq. 1), whole subtrees, subset trees plus words, partial trees, or the
        subtree kernel of SVM-light-TK 1.2 and KeLP.
    decay : float in (0, 1]
        λ.
    mu : float in (0, 1]
        The partial tree kernel's μ.
    normalize : bool
        Divide by the two trees' norms, before slots are combined.
    max_subsequence : int
        The longest sequence of children in a partial tree.
    slots : {"matching", "all", "preference", "first"}
        For examples with several trees: slot by slot, all against all, as the first half of the
        slots minus the second (for re-ranking), or the first slot alone.
    """

    name = "tree"

    kind: Literal["sst", "st", "sst_bow", "ptk", "st_v12"] = "sst"
    decay: float = 0.4
    mu: float = 0.4
    normalize: bool = True
    max_subsequence: int = 5
    slots: Slots = "matching"
    representation: str | None = field(default=None, kw_only=True, metadata=OPTIONAL)

    def check(self) -> None:
        super().check()
        check_choice("kind", self.kind, KINDS)
        check_number("decay", self.decay, above=0, at_most=1)
        check_number("mu", self.mu, above=0, at_most=1)
        check_flag("normalize", self.normalize)
        check_count("max_subsequence", self.max_subsequence)
        check_choice("slots", self.slots, SLOTS)
        check_representation(self.representation)

    def trees_of(self, example: Example) -> Sequence[Tree]:
        """The trees that ``slots`` then combines."""
        return plain_trees(example, self.representation)

    def encode(self, examples: Sequence[Example], name: Namer, context: Context) -> Encoded:
        spec = _engine.Spec.for_trees(
            _engine.Kind[self.kind], self.decay, self.mu, self.max_subsequence, bool(self.normalize)
        )
        trees = read_each(self.trees_of, examples, name)
        return EncodedSlots(
            trees,
            self.slots,
            name,
            lambda items, name: EncodedForest(
                spec, [tree.brackets for tree in items], self.family(), name, context
            ),
        )


def plain_trees(example: Example, representation: str | None) -> Sequence[Tree]:
    """The trees of that name, without a ``Pair``'s placeholders."""
    trees = named_trees(example, representation)
    return [tree.without_placeholders() for tree in trees] if isinstance(example, Pair) else trees
