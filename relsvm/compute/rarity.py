"""Which rules so few sentences have that their spelling may give away a person's name."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from relsvm._util.arrays import Indices
from relsvm.data.examples import Example, is_derived

LEAST_EXAMPLES_TO_SPELL = 3
# A side with fewer distinct sentences, such as a stance's target, is the task and not its data.
_FEWEST_SENTENCES = 10


def are_rare(rows: Any, columns: Indices, examples: Sequence[Example]) -> NDArray[np.bool_]:
    """For each column, whether its ``rows`` have too few distinct texts, or hypotheses."""
    from scipy.sparse import csr_array  # late, since work on trees alone starts faster without

    entries = np.ones(len(rows.indices), bool), rows.indices, rows.indptr
    has = csr_array(entries, shape=rows.shape)[:, columns]
    counted = [at for at, example in enumerate(examples) if not is_derived(example)]
    rare = np.zeros(len(columns), bool)
    for side, name in enumerate(("text", "hypothesis")):
        numbers: dict[Hashable, int] = {}
        own = [numbers.setdefault(_said(examples[at], side, name), len(numbers)) for at in counted]
        if len(numbers) >= _FEWEST_SENTENCES:
            shape = len(numbers), rows.shape[0]
            by_sentence = csr_array((np.ones(len(own), bool), (own, counted)), shape=shape) @ has
            rare |= np.bincount(by_sentence.indices, minlength=len(rare)) < LEAST_EXAMPLES_TO_SPELL
    return rare


def _said(example: Example, side: int, name: str) -> Hashable:
    if isinstance(written := (example.columns or {}).get(name), str):
        return written
    return tuple(example.trees[side].words()) if side < len(example.trees) else None
