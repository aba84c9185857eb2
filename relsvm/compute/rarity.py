"""Which rules so few sentences have that their spelling may give away a person's name."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from relsvm._util.arrays import Indices, numbered
from relsvm.data.examples import Example

LEAST_EXAMPLES_TO_SPELL = 3
# A side with fewer distinct sentences, such as a stance's target, is the task and not its data.
_FEWEST_SENTENCES = 10
_PLACEHOLDER = re.compile(r"\[\w+\]")


def are_of_one_sentence(
    examples: Sequence[Example], first: Indices, last: Indices
) -> NDArray[np.bool_]:
    """For each rule, whether its first and its last example share a text or a hypothesis."""
    positions, places = np.unique(np.r_[first, last], return_inverse=True)
    shared = np.zeros(len(first), bool)
    for side, name in enumerate(("text", "hypothesis")):
        own = numbered(_said(examples[at], side, name) for at in positions.tolist())
        if own.max(initial=-1) + 1 >= _FEWEST_SENTENCES:
            shared |= own[places[: len(first)]] == own[places[len(first) :]]
    return shared


def _said(example: Example, side: int, name: str) -> str:
    if isinstance(written := (example.columns or {}).get(name), str):
        return written
    return _PLACEHOLDER.sub("", example.trees[side].brackets) if side < len(example.trees) else ""
