"""The source of a whole kernel: the sums and products of its basic kernels' sources."""

from collections.abc import Callable
from functools import partial, reduce
from itertools import groupby, islice
from typing import Any

import numpy as np

from relsvm._util.arrays import Floats, Indices, index_range
from relsvm.compute.engine import EngineSource, tiled_sum
from relsvm.kernels import Kernel
from relsvm.kernels.axis import Axis
from relsvm.kernels.encoded import weigh_blocks
from relsvm.solvers import BlockSource


class CombinedSource:
    """``open_basic`` gives a basic kernel's source. Equal kernels share one, weight aside."""

    def __init__(
        self, kernel: Kernel, rows: Axis, columns: Axis, open_basic: Callable[[Kernel], BlockSource]
    ) -> None:
        kernel.check()
        self.rows, self.columns = rows, columns
        self.shape = len(rows), len(columns)
        self._terms = list(kernel.terms().values())
        basics = [(basic, basic.identity()) for term in self._terms for basic in term.basics()]
        distinct = {identity: basic for basic, identity in basics}
        opened = {identity: open_basic(basic) for identity, basic in distinct.items()}
        self._sources = {id(basic): opened[identity] for basic, identity in basics}

    def diagonal(self) -> Floats:
        rows = index_range(0, len(self.rows))
        return self._combined(self._terms, rows, lambda source: source.diagonal())

    def block(self, rows: Indices, columns: Indices | None = None) -> Floats:
        total = None
        for are_tiled, run in groupby(self._terms, self._is_tiled):
            terms = list(run)
            if are_tiled:
                sources: Any = [self._sources[id(term)] for term in terms]
                total = tiled_sum(sources, [term.weight for term in terms], rows, columns, total)
            else:
                total = self._sum(terms, lambda source: source.block(rows, columns), total)
        assert total is not None
        return self.rows.finite(total, rows)

    @property
    def is_tiled(self) -> bool:
        """Whether all of it is on features and vectors, and computed here."""
        return all(map(self._is_tiled, self._terms))

    def _is_tiled(self, term: Kernel) -> bool:
        source = self._sources.get(id(term))
        return isinstance(source, EngineSource) and source.tile_term is not None

    def weighted(self, rows: Indices, weights: Floats) -> Floats:
        return reduce(np.add, self.weighted_by_term(rows, weights))

    def weighted_by_term(self, rows: Indices, weights: Floats) -> list[Floats]:
        return [self._weighted(term, rows, weights) for term in self._terms]

    def _weighted(self, term: Kernel, rows: Indices, weights: Floats) -> Floats:
        if id(term) in self._sources:
            return self._combined([term], rows, lambda source: source.weighted(rows, weights))
        # A product does not distribute over the sum, so it needs the values themselves.
        return weigh_blocks(partial(self._block_of, term), rows, weights)

    def _block_of(self, term: Kernel, rows: Indices, columns: Indices | None) -> Floats:
        return self._combined([term], rows, lambda source: source.block(rows, columns))

    def _combined(
        self, terms: list[Kernel], rows: Indices, ask: Callable[[BlockSource], Floats]
    ) -> Floats:
        return self.rows.finite(self._sum(terms, ask), rows)

    def _sum(
        self, terms: list[Kernel], ask: Callable[[BlockSource], Floats], onto: Floats | None = None
    ) -> Floats:
        sources = self._sources
        needed = {sources[id(basic)]: None for term in terms for basic in term.basics()}
        values = {source: ask(source) for source in needed}
        parts = (term.evaluate(lambda basic: values[sources[id(basic)]]) for term in terms)
        # The first part may be a source's own array, and later sums are not.
        total = reduce(np.add, islice(parts, 2)) if onto is None else onto
        for part in parts:
            total += part
        return total
