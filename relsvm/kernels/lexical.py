"""Kernels on the named scores that a linker gives each pair."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from relsvm.data.examples import Example, Pair
from relsvm.errors import InputError
from relsvm.kernels.base import BasicKernel
from relsvm.kernels.context import Context
from relsvm.kernels.dots import DotKernel, EncodedDots
from relsvm.kernels.encoded import Encoded, Namer


@dataclass(eq=False, repr=False)
class LexicalKernel(BasicKernel):
    """The paper's LK: the product of two pairs' ``features["lexical"]``.

    That score is the idf-weighted similarity of the hypothesis's words to the text's. A pair that
    lacks it is scored by a default ``Linker``, which needs WordNet.
    """

    name = "lexical"
    cheap = True

    def encode(self, examples: Sequence[Example], name: Namer, context: Context) -> Encoded:
        pairs = _pairs(examples, name)
        unscored = [at for at, pair in enumerate(pairs) if "lexical" not in pair.features]
        if unscored:
            from relsvm.text import Linker  # heavy, and scored pairs do without it

            scored = Linker().transform([pairs[at] for at in unscored])
            for at, pair in zip(unscored, scored, strict=True):
                pairs[at] = pair
        return FeatureKernel(names=["lexical"]).encode(pairs, name, context)


@dataclass(eq=False, repr=False)
class FeatureKernel(DotKernel):
    """A kernel on the examples' ``features``, such as a linker's scores for names and negation.

    Parameters
    ----------
    kind, degree, gamma, coef0
        As for ``VectorKernel``.
    names : list of str or None
        The features to use, which every pair must have. None takes all.
    """

    name = "features"
    cheap = True

    names: Sequence[str] | None = field(default=None, kw_only=True)

    def check(self) -> None:
        super().check()
        listed = isinstance(self.names, list | tuple) and all(
            isinstance(n, str) for n in self.names
        )
        if self.names is not None and not listed:
            raise InputError(f"names must be None or a list of feature names, got {self.names!r}")

    def encode(self, examples: Sequence[Example], name: Namer, context: Context) -> Encoded:
        features = [example.features for example in examples]
        names = sorted(set().union(*features) if self.names is None else set(self.names))
        for at, own in enumerate(features):
            if not own or not all(map(own.__contains__, names)):
                missing = ", ".join(n for n in names if n not in own) or "any"
                raise InputError(
                    f"{name(at)} lacks features ({missing}): run the same Linker on all pairs"
                )
        matrix = np.array([[own[n] for n in names] for own in features]).reshape(
            len(features), len(names)
        )
        return EncodedDots(self, matrix, np.array(names, dtype=str), False, name)


def _pairs(examples: Sequence[Example], name: Namer) -> list[Pair]:
    pairs = [example for example in examples if isinstance(example, Pair)]
    if len(pairs) < len(examples):
        at = next(at for at, example in enumerate(examples) if not isinstance(example, Pair))
        raise InputError(f"{name(at)} is not a Pair, so it has no lexical score or features")
    return pairs
