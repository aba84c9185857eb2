"""The relational kernels of Moschitti and Zanzotto (2007), Eq. 2."""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any, Literal

import numpy as np

from relsvm import _engine
from relsvm._util.arrays import Floats, Indices, inverse_roots
from relsvm._util.checks import check_choice, check_count, check_number
from relsvm.data.examples import Example, Pair
from relsvm.data.schema import Reads
from relsvm.errors import InputError, LimitError
from relsvm.kernels.base import BasicKernel, ComparedTrees
from relsvm.kernels.context import Context
from relsvm.kernels.cutoffs import Cutoffs
from relsvm.kernels.encoded import Encoded, Namer
from relsvm.kernels.forests import EncodedForest
from relsvm.kernels.parameters import OPTIONAL
from relsvm.kernels.partial_pairs import EncodedPartialPairs
from relsvm.kernels.tree import PARTIAL_TREE_PARAMETERS, check_partial_trees, plain_trees

AGGREGATES = ("max", "sum", "mean", "none")
METHODS = ("exact", "naive", "fast", "beam")
# One correspondence takes tens of nanoseconds, so this many take the better part of a day.
MAX_ENUMERATED = 10**12


@dataclass(eq=False, repr=False)
class PairKernel(BasicKernel):
    """Compares two pairs of trees under every correspondence c of their placeholders.

    Parameters
    ----------
    aggregate : {"max", "sum", "mean", "none"}
        K_max, K_Σ, K_Σ / |C|, or K_B, which drops the placeholders. Only "mean" and "none" are
        always positive semi-definite.
    combine : {"sum", "product"}
        How the text's and the hypothesis's tree kernels combine, under the aggregate.
    method : {"exact", "naive", "fast", "beam"}
        "exact" never enumerates correspondences. "naive" (Eq. 2) and "fast" (Eq. 6) do, and give
        the same values. "beam" (Sec. 3.4) is a lower bound on K_max.
    decay : float in (0, 1]
        λ.
    normalize : {"tree", "pair", None}
        Divide each tree kernel by the trees' norms, or the final value by the pairs', or neither.
    beam_width : int
        The correspondences that "beam" keeps.
    beam_start : {"assignment", "empty"}
        What "beam" starts from: the best assignment of placeholders, or no links, as in the paper.
    on_limit : {"error", "best"}
        When the exact search for one value of K_max reaches its work limit: raise a
        ``LimitError``, or go on with the best correspondence found and give a
        ``SearchLimitWarning``.
    kind : {"sst", "ptk"}
        Subset trees, or partial trees, the usual choice for dependency trees.
    mu, terminal_factor, max_subsequence
        For ``kind="ptk"``, as in ``TreeKernel``.
    """

    name = "pair"
    compares_structure = True

    aggregate: Literal["max", "sum", "mean", "none"] = "max"
    combine: Literal["sum", "product"] = "sum"
    method: Literal["exact", "naive", "fast", "beam"] = "exact"
    decay: float = 0.4
    normalize: Literal["tree", "pair"] | None = "tree"
    beam_width: int = 5
    beam_start: Literal["assignment", "empty"] = field(default="assignment", kw_only=True)
    on_limit: Literal["error", "best"] = field(default="error", kw_only=True, metadata=OPTIONAL)
    kind: Literal["sst", "ptk"] = field(default="sst", kw_only=True, metadata=OPTIONAL)
    mu: float = field(default=0.4, kw_only=True, metadata=OPTIONAL)
    terminal_factor: float = field(default=1.0, kw_only=True, metadata=OPTIONAL)
    max_subsequence: int | None = field(default=5, kw_only=True, metadata=OPTIONAL)

    def check(self) -> None:
        super().check()
        check_choice("aggregate", self.aggregate, AGGREGATES)
        check_choice("combine", self.combine, ("sum", "product"))
        check_choice("method", self.method, METHODS)
        check_number("decay", self.decay, above=0, at_most=1)
        check_choice("normalize", self.normalize, ("tree", "pair", None))
        check_count("beam_width", self.beam_width)
        check_choice("beam_start", self.beam_start, ("assignment", "empty"))
        check_choice("on_limit", self.on_limit, ("error", "best"))
        check_choice("kind", self.kind, ("sst", "ptk"))
        check_partial_trees(self.decay, self.mu, self.terminal_factor, self.max_subsequence)
        if self.kind == "ptk" and self.method != "exact":
            raise InputError(
                f'method="{self.method}" is defined for subset trees; '
                'kind="ptk" takes method="exact"'
            )
        if self.method == "beam" and self.aggregate in ("sum", "mean"):
            raise InputError(
                f'method="beam" finds a maximum, so it cannot give the {self.aggregate}'
            )

    def reads(self) -> Reads:
        return Reads(trees=None, placeholders=self.aggregate != "none")

    def idle_parameters(self) -> set[str]:
        idle = set() if self.kind == "ptk" else {*PARTIAL_TREE_PARAMETERS}
        if self.method != "beam" or self.aggregate == "none":
            idle |= {"beam_width", "beam_start"}
        return idle if (self.method, self.aggregate) == ("exact", "max") else idle | {"on_limit"}

    def searches_links(self) -> bool:
        return self.aggregate in ("max", "sum")

    def _is_valid(self) -> bool:
        return not self.searches_links()

    def compared_trees(self, first: Example, second: Example) -> ComparedTrees:
        ours, theirs = Pair(*first.trees), Pair(*second.trees)
        if self.aggregate == "none":
            ours, theirs = (Pair(*plain_trees(pair, None)) for pair in (ours, theirs))
        links = {} if self.aggregate == "none" else self.correspondence(ours, theirs)
        slots = (0, 1) if self.kind == "sst" else ()
        meetings = [(slot, ours.trees[slot], theirs.trees[slot], 1.0) for slot in slots]
        return ComparedTrees((ours, theirs), links, meetings, self.decay, self.normalize == "tree")

    # Wherever a beam is described without its start, in a file, a store or a pickle, it is "empty".

    def to_dict(self) -> dict[str, Any]:
        described = super().to_dict()
        if self.method != "beam" and self.beam_start == "assignment":
            described.pop("beam_start", None)
        return described

    def family(self) -> str:
        params = json.loads(super().family())
        if self.beam_start == "empty":
            params.pop("beam_start", None)
        return json.dumps(params, sort_keys=True)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"beam_start": "empty"} if state.get("method") == "beam" else {}, **state)

    def encode(self, examples: Sequence[Example], name: Namer, context: Context) -> Encoded:
        return _EncodedPairs(self, examples, name, context)

    def correspondence(self, first: Pair, second: Pair) -> dict[str, str]:
        """The correspondence that attains K_max, from ``first``'s names to ``second``'s.

        Placeholders whose match adds nothing may be left out. With "beam" it is the beam's best.
        """
        self.check()
        search = replace(self, aggregate="max", method="beam" if self.method == "beam" else "exact")
        context = Context()
        encoded = _EncodedPairs(search, [first, second], lambda at: f"pair {at + 1}", context)
        links = encoded.correspondence(0, 1, context)
        context.cutoffs.warn()
        return {first.placeholders[a]: second.placeholders[b] for a, b in sorted(links)}


class _EncodedPairs(Encoded):
    def __init__(
        self, kernel: PairKernel, examples: Sequence[Example], name: Namer, context: Context
    ) -> None:
        trees = [tree.brackets for example in examples for tree in example.trees]
        for at, example in enumerate(examples):
            if len(example.trees) != 2:
                raise InputError(
                    f"{name(at)} has {len(example.trees)} trees, and PairKernel needs two; "
                    "TreeKernel takes any number"
                )
        self.size = len(examples)
        self._method, self._aggregate = kernel.method, kernel.aggregate
        self._placeholders: list[int] = []
        self.forest: Any
        if kernel.kind == "ptk":
            self.forest = EncodedPartialPairs(kernel, trees, name)
        else:
            self.forest = EncodedForest(_spec(kernel), trees, kernel.family(), name, context)
            if kernel.method in ("naive", "fast"):
                self._placeholders = self.forest.forest.placeholder_counts()

        self._norms: Floats | None = None
        if kernel.normalize == "pair":
            self._norms = context.per_item(
                f"norms of {kernel.family()}",
                trees,
                2,
                1,
                lambda items: self.diagonal(items, context)[:, None],
            )[:, 0]
            if not np.isfinite(self._norms).all():
                culprit = name(int(np.argmin(np.isfinite(self._norms))))
                raise InputError(f"{culprit}: its kernel with itself overflows float64")
            self._scales = inverse_roots(self._norms)

    def diagonal(self, items: Indices, context: Context) -> Floats:
        if self._norms is not None:
            return (self._norms[items] > 0).astype(np.float64)
        if self._aggregate != "max":
            self._refuse_if_endless(self, Counter((count, count) for count in self._placeholders))
        return self.forest.diagonal(items, context)

    def block(
        self,
        rows: Indices,
        other: _EncodedPairs,
        columns: Indices | None,
        upper: bool,
        context: Context,
    ) -> Floats:
        values = self.forest.block(rows, other.forest, columns, upper, context)
        self._note_cutoffs(other, context)
        if self._norms is not None:
            values *= np.outer(
                self._scales[rows], other._scales if columns is None else other._scales[columns]
            )
        return values

    def weighted_sums(
        self, rows: Indices, other: _EncodedPairs, coefficients: Floats, context: Context
    ) -> Floats:
        if self._norms is not None:
            coefficients = coefficients * other._scales
        sums = self.forest.weighted_sums(rows, other.forest, coefficients, context)
        self._note_cutoffs(other, context)
        return sums if self._norms is None else sums * self._scales[rows, None]

    def correspondence(self, row: int, column: int, context: Context) -> list[tuple[int, int]]:
        links = self.forest.correspondence(row, self.forest, column, context)
        self._note_cutoffs(self, context)
        return links

    def column_cuts(self, columns: Indices) -> list[int]:
        return self.forest.column_cuts(columns)

    def _note_cutoffs(self, other: _EncodedPairs, context: Context) -> None:
        for row, column, gap in self.forest.take_cutoffs(context):
            scale = 1 if self._norms is None else self._scales[row] * other._scales[column]
            where = f"{self.forest.name(row)} and {other.forest.name(column)}"
            context.cutoffs = context.cutoffs.plus(Cutoffs(1, float(gap * scale), where))

    def check_job(self, other: _EncodedPairs) -> None:
        ours, theirs = Counter(self._placeholders), Counter(other._placeholders)
        self._refuse_if_endless(other, {(p, q): ours[p] * theirs[q] for p in ours for q in theirs})

    def _refuse_if_endless(self, other: _EncodedPairs, job: dict[tuple[int, int], int]) -> None:
        """``job`` counts the evaluations for each two numbers of placeholders."""
        sizes = {counts: math.perm(max(counts), min(counts)) for counts in job}
        total = sum(sizes[counts] * evaluations for counts, evaluations in job.items())
        if total <= MAX_ENUMERATED:
            return
        ours, theirs = max(sizes, key=sizes.__getitem__)
        raise LimitError(
            f'method="{self._method}" would enumerate {Decimal(total):.2e} correspondences, past '
            f"its limit of {MAX_ENUMERATED:.0e}: |C| = {Decimal(sizes[ours, theirs]):.2e} for "
            f"{self.forest.name(self._placeholders.index(ours))} and "
            f"{other.forest.name(other._placeholders.index(theirs))}, with {ours} and {theirs} "
            'placeholders; method="exact" gives the same values without enumerating'
        )


def _spec(kernel: PairKernel) -> _engine.Spec:
    return _engine.Spec.for_pairs(
        decay=kernel.decay,
        normalize=kernel.normalize == "tree",
        placeholders=kernel.aggregate != "none",
        aggregate=_engine.Aggregate["max" if kernel.aggregate == "none" else kernel.aggregate],
        product=kernel.combine == "product",
        method=_engine.Method[kernel.method],
        beam_width=kernel.beam_width,
        beam_from_assignment=kernel.beam_start == "assignment",
        best_on_limit=kernel.on_limit == "best",
    )
