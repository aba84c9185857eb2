"""Kernels on the named scores that a linker gives each pair."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from relsvm._util.arrays import Floats
from relsvm._util.checks import check_flag, check_number
from relsvm.data.examples import Example, Pair, name_of
from relsvm.data.schema import Reads
from relsvm.errors import InputError
from relsvm.kernels.base import BasicKernel
from relsvm.kernels.context import Context
from relsvm.kernels.dots import DotKernel
from relsvm.kernels.encoded import Encoded, Namer
from relsvm.kernels.explicit import Keys, Listing, Numbering, keys_of
from relsvm.kernels.inputs import scored
from relsvm.kernels.parameters import OPTIONAL
from relsvm.kernels.tiles import EncodedDots


@dataclass(eq=False, repr=False)
class LexicalKernel(BasicKernel):
    """The paper's LK: the product of two pairs' ``features["lexical"]``.

    That score is the idf-weighted similarity of the hypothesis's words to the text's. A pair that
    lacks it is scored by a default ``Linker``, which needs WordNet.
    """

    name = "lexical"
    cheap = True

    def reads(self) -> Reads:
        return Reads(lexical=True)

    def _listing(self) -> Listing:
        return _Scores(self)

    def encode(self, examples: Sequence[Example], name: Namer, context: Context) -> Encoded:
        pairs = _pairs(examples, name)
        unscored = [at for at, pair in enumerate(pairs) if "lexical" not in pair.features]
        if unscored:
            for at, pair in zip(unscored, scored([pairs[at] for at in unscored]), strict=True):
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
    standardize : bool
        Centre each feature, and scale all alike so that a training example's squared length is 1
        on average. Then ``weight`` and ``gamma`` depend on neither their units nor their number.
    means, scales : list of float or None
        What training learns for ``standardize``, in the order of ``names``.
    """

    name = "features"
    cheap = True

    names: Sequence[str] | None = field(default=None, kw_only=True)
    standardize: bool = field(default=False, kw_only=True, metadata=OPTIONAL)
    means: Sequence[float] | None = field(default=None, kw_only=True, metadata=OPTIONAL)
    scales: Sequence[float] | None = field(default=None, kw_only=True, metadata=OPTIONAL)

    def check(self) -> None:
        super().check()
        listed = isinstance(self.names, list | tuple) and all(
            isinstance(n, str) for n in self.names
        )
        if self.names is not None and not listed:
            raise InputError(f"names must be None or a list of feature names, got {self.names!r}")
        check_flag("standardize", self.standardize)
        if self.means is not None or self.scales is not None:
            for name, values in {"means": self.means, "scales": self.scales}.items():
                if not isinstance(values, list | tuple) or len(values) != len(self.names or ()):
                    raise InputError(f"{name} must be a list with a number for each of names")
                for value in values:
                    check_number(f"each of {name}", value, above=0 if name == "scales" else -np.inf)

    def reads(self) -> Reads:
        return Reads(features=self.names)

    def _listing(self) -> Listing | None:
        return _Scores(self) if self.kind == "linear" else None

    def adapt(self, examples: Sequence[Example]) -> None:
        if not self.standardize or not examples:
            return
        names, matrix = self._table(examples, lambda at: name_of(examples[at], at))
        means, spreads = matrix.mean(axis=0), matrix.std(axis=0)
        # A spread within the mean's own rounding error is none, as in StandardScaler.
        varies = spreads > len(matrix) * np.finfo(float).eps * np.abs(means)
        scales = np.where(varies, spreads, 1) * np.sqrt(max(1, varies.sum()))
        self.names, self.means, self.scales = names, means.tolist(), scales.tolist()

    def encode(self, examples: Sequence[Example], name: Namer, context: Context) -> Encoded:
        names, matrix = self._table(examples, name)
        if self.standardize:
            if self.names is None or self.means is None or self.scales is None:
                raise InputError(
                    "this FeatureKernel has yet to learn its means and scales: use a fitted "
                    "model's kernel_, or call its adapt(examples)"
                )
            order = [list(self.names).index(own) for own in names]
            matrix -= np.take(self.means, order)
            matrix /= np.take(self.scales, order)
        return EncodedDots(self.curve(), matrix, np.array(names, dtype=str), name)

    def __repr__(self) -> str:
        if self.means is None:
            return super().__repr__()
        return repr(replace(self, names=None, means=None, scales=None))  # too long to read

    def _table(self, examples: Sequence[Example], name: Namer) -> tuple[list[str], Floats]:
        features = [example.features for example in examples]
        names = sorted(set().union(*features) if self.names is None else set(self.names))
        if all(features):
            with suppress(KeyError):
                values = chain.from_iterable(map(own.__getitem__, names) for own in features)
                shape = len(features), len(names)
                return names, np.fromiter(values, float, shape[0] * shape[1]).reshape(shape)
        at = next(at for at, own in enumerate(features) if not own or not own.keys() >= {*names})
        missing = ", ".join(n for n in names if n not in features[at]) or "any"
        raise InputError(f"{name(at)} lacks features ({missing}): run the same linker on all pairs")


class _Scores(Listing):
    groups = ()

    def of(self, example: Example) -> tuple[list[str], Keys, Floats]:
        encoded = self.kernel.encode([example], lambda _: "the example", Context())
        return (names := encoded.features.tolist()), keys_of(names), encoded.matrix[0]

    def rows(
        self, examples: Sequence[Example], name: Namer, context: Context, number: Numbering
    ) -> Floats:
        encoded = self.kernel.encode(examples, name, context)
        columns = number(keys_of(encoded.features.tolist()))
        if np.array_equal(columns, np.arange(len(columns))):
            return encoded.matrix
        placed = np.zeros((len(examples), columns.max() + 1))
        placed[:, columns] = encoded.matrix
        return placed


def _pairs(examples: Sequence[Example], name: Namer) -> list[Pair]:
    pairs = [example for example in examples if isinstance(example, Pair)]
    if len(pairs) < len(examples):
        at = next(at for at, example in enumerate(examples) if not isinstance(example, Pair))
        raise InputError(f"{name(at)} is not a Pair, so it has no lexical score or features")
    return pairs
