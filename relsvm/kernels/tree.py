"""Kernels on single trees."""

import copy
import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from relsvm import _engine, _partial
from relsvm._util.checks import check_choice, check_count, check_flag, check_number
from relsvm.data.examples import Example, Pair, name_of
from relsvm.data.representations import named_trees
from relsvm.data.schema import Reads
from relsvm.data.trees import Tree
from relsvm.errors import DataWarning, InputError, placed
from relsvm.kernels.base import BasicKernel, ComparedTrees
from relsvm.kernels.context import Context
from relsvm.kernels.embeddings import DEFAULT, as_parameter, check_embeddings, open_embeddings
from relsvm.kernels.encoded import Encoded, EncodedItems, Namer
from relsvm.kernels.forests import EncodedForest
from relsvm.kernels.parameters import OPTIONAL
from relsvm.kernels.slots import (
    SLOTS,
    EncodedSlots,
    Slots,
    by_channel,
    check_representation,
    read_each,
    selected,
)
from relsvm.kernels.smoothed import EncodedSmoothed, Smoothing, knows_a_word

KINDS = ("sst", "st", "sst_bow", "st_bow", "ptk", "sptk", "st_v12")
PARTIAL_TREE_PARAMETERS = ("mu", "terminal_factor", "max_subsequence")


@dataclass(eq=False, repr=False)
class TreeKernel(BasicKernel):
    """Counts the fragments that two trees share, with the values of SVM-light-TK 1.5 and KeLP.

    A ``Pair``'s placeholders are dropped. Anywhere else a label such as ``S[dcl]`` is just a label.

    Parameters
    ----------
    kind : {"sst", "st", "sst_bow", "st_bow", "ptk", "sptk", "st_v12"}
        Subset trees (Eq. 1); whole subtrees; subset trees plus words (KeLP's SubSetTreeKernel);
        ``"st_v12"`` plus words (its SubTreeKernel); partial trees; partial trees in which similar
        words match; or the subtree kernel of SVM-light-TK 1.2.
    decay : float in (0, 1]
        λ.
    mu : float in (0, 1]
        The partial tree kernels' μ.
    normalize : bool
        Divide by the two trees' norms, before slots are combined.
    max_subsequence : int or None
        The longest sequence of children in a partial tree. None, as in KeLP, is no limit.
    slots : {"matching", "all", "preference", "first"}
        For examples with several trees: slot by slot, all against all, as the first half of the
        slots minus the second (for re-ranking), or the first slot alone.
    representation : str or None
        Read only the trees of this name. A dependency parse also has ``"grct"``, ``"lct"`` and
        ``"loct"``.
    terminal_factor : float
        In the partial tree kernels, a factor on Δ where either node is a leaf.
    embeddings : path, mapping of str to vector, "default" or None
        The word vectors of ``"sptk"``: a word2vec or GloVe text file, a mapping (which is copied,
        and saved with a model), an encoder's folder, or the default encoder.
    threshold : float in [0, 1]
        In ``"sptk"``, a cosine below this counts as 0.
    embeddings_version : str or None
        The digest or revision that the file or encoder must have. Training sets it.
    """

    name = "tree"
    compares_structure = True

    kind: Literal["sst", "st", "sst_bow", "st_bow", "ptk", "sptk", "st_v12"] = "sst"
    decay: float = 0.4
    mu: float = 0.4
    normalize: bool = True
    max_subsequence: int | None = 5
    slots: Slots = "matching"
    representation: str | None = field(default=None, kw_only=True, metadata=OPTIONAL)
    terminal_factor: float = field(default=1.0, kw_only=True, metadata=OPTIONAL)
    embeddings: Any = field(default=None, kw_only=True, metadata=OPTIONAL)
    threshold: float = field(default=0.01, kw_only=True, metadata=OPTIONAL)
    embeddings_version: str | None = field(default=None, kw_only=True, metadata=OPTIONAL)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, as_parameter(value) if name == "embeddings" else value)

    def check(self) -> None:
        super().check()
        check_choice("kind", self.kind, KINDS)
        check_partial_trees(self.decay, self.mu, self.terminal_factor, self.max_subsequence)
        check_flag("normalize", self.normalize)
        check_choice("slots", self.slots, SLOTS)
        check_representation(self.representation)
        check_embeddings(self.embeddings)
        check_number("threshold", self.threshold, at_least=0, at_most=1)
        if self.embeddings is not None and self.kind != "sptk":
            raise InputError(f'embeddings are read by kind="sptk" only, not by {self.kind!r}')

    def reads(self) -> Reads:
        return Reads(trees=selected(self.representation))

    def idle_parameters(self) -> set[str]:
        idle = set() if self.kind == "sptk" else {"embeddings", "threshold"}
        return idle if self.kind in ("ptk", "sptk") else idle.union(PARTIAL_TREE_PARAMETERS)

    def _is_valid(self) -> bool:
        return self.kind != "sptk"

    def compared_trees(self, first: Example, second: Example) -> ComparedTrees | None:
        if self.kind not in ("sst", "sst_bow"):
            return None
        ours, theirs = (
            by_channel([*enumerate(Tree(t, literal_labels=True) for t in trees)], self.slots)
            for trees in (self.trees_of(first), self.trees_of(second))
        )
        meetings = [
            (slot, tree, other, sign * other_sign)
            for (slot, tree), channel, sign in ours
            for (_, other), other_channel, other_sign in theirs
            if channel == other_channel
        ]
        return ComparedTrees((first, second), {}, meetings, self.decay, self.normalize)

    def adapt(self, examples: Sequence[Example]) -> None:
        """Pin a file or an encoder, so that a model notices if it changes."""
        self.embeddings_version = None
        if self.embeddings is None:
            return
        embeddings = open_embeddings(self.embeddings)
        if isinstance(self.embeddings, str):
            self.embeddings_version = embeddings.version
            if self.embeddings != DEFAULT:
                self.embeddings = os.path.abspath(os.path.expanduser(self.embeddings))
        # Almost always the first example settles it.
        for at, example in enumerate(examples):
            try:
                trees = self.trees_of(example)
            except InputError as error:
                raise placed(name_of(example, at), error) from None
            if knows_a_word(embeddings, [tree.brackets for tree in trees]):
                return
        warnings.warn(
            f'no word of the data has a vector in {self.embeddings}, so "sptk" equals "ptk"',
            DataWarning,
            stacklevel=2,
        )

    def family(self) -> str:
        if self.embeddings is None:
            return super().family()
        # The vectors count, wherever they are kept.
        keyed = copy.copy(self)
        keyed.embeddings = None
        if not (isinstance(self.embeddings, str) and self.embeddings_version):
            keyed.embeddings_version = open_embeddings(self.embeddings).version
        return keyed.family()

    def trees_of(self, example: Example) -> Sequence[Tree]:
        """The trees that ``slots`` then combines."""
        return plain_trees(example, self.representation)

    def encode(self, examples: Sequence[Example], name: Namer, context: Context) -> Encoded:
        trees, encode = read_each(self.trees_of, examples, name), self._forest_maker(context)
        return EncodedSlots(
            trees, self.slots, name, lambda items, name: encode([t.brackets for t in items], name)
        )

    def _forest_maker(self, context: Context) -> Callable[[list[str], Namer], EncodedItems]:
        decay, mu, longest, normalize = self.decay, self.mu, self.max_subsequence, self.normalize
        if self.kind != "sptk":
            spec = _engine.Spec.for_trees(
                _engine.Kind[self.kind], decay, mu, longest, bool(normalize), self.terminal_factor
            )
            return lambda trees, name: EncodedForest(spec, trees, self.family(), name, context)
        bare = mu * decay * decay
        weights = _partial.Weights(decay, mu, bare * self.terminal_factor, bare, longest)
        embeddings = self.embeddings
        if embeddings is not None:
            embeddings = open_embeddings(embeddings, self.embeddings_version)
        smoothing = Smoothing(weights, bool(normalize), embeddings, self.threshold)
        return lambda trees, name: EncodedSmoothed(smoothing, trees, name, context)


def check_partial_trees(
    decay: float, mu: float, terminal_factor: float, max_subsequence: int | None
) -> None:
    check_number("decay", decay, above=0, at_most=1)
    check_number("mu", mu, above=0, at_most=1)
    check_number("terminal_factor", terminal_factor, at_least=0)
    if max_subsequence is not None:
        check_count("max_subsequence", max_subsequence)


def plain_trees(example: Example, representation: str | None) -> Sequence[Tree]:
    """The trees of that name, without a ``Pair``'s placeholders."""
    trees = named_trees(example, representation)
    return [tree.without_placeholders() for tree in trees] if isinstance(example, Pair) else trees
