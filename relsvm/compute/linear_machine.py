"""A decision function that holds weights, where ``Machine`` holds examples."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from relsvm._util.arrays import Floats
from relsvm._util.progress import progress
from relsvm.compute.backend import Backend
from relsvm.compute.machine import DecisionFunction, Machine
from relsvm.compute.weights import Sighting, Weights
from relsvm.data.examples import AnyExample, Example
from relsvm.errors import InputError
from relsvm.kernels import Kernel, Sum
from relsvm.kernels.axis import Axis
from relsvm.kernels.explicit import KEY_VERSION, keys_of, vocabulary_of

_BATCH_EXAMPLES = 4096


@dataclass(eq=False)
class LinearMachine(DecisionFunction):
    """f_k(x) = Σ_terms w_k·φ(x) + Σ_i ``coefficients[k, i]`` K(``support[i]``, x) + intercept.

    ``weights`` has w for each of ``kernel.terms()`` with listed features. K is the sum of the
    other terms, and ``support`` holds their landmarks.
    """

    # The arrays of ``to_saved``: each one's type and number of dimensions.
    LAYOUT: ClassVar[dict[str, tuple[str, int]]] = {
        "keys": ("<u8", 1),
        "weights": ("<f8", 2),
        "coefficients": ("<f8", 2),
    }

    kernel: Kernel
    support: Sequence[Example]
    coefficients: Floats
    intercepts: Floats
    weights: dict[str, Weights]

    @cached_property
    def _split(self) -> tuple[dict[str, Kernel], list[str], Machine | None]:
        """The terms with features, the names of the others, and the machine of those."""
        listed, others = split_terms(self.kernel)
        zeros = np.zeros_like(self.intercepts)
        rest = Machine(sum_of(others), self.support, self.coefficients, zeros) if others else None
        return listed, list(others), rest

    def _contributions(self, examples: Sequence[AnyExample], backend: Backend) -> Floats:
        listed, others, rest = self._split
        places = {name: place for place, name in enumerate(self.kernel.terms())}
        shares = np.empty((len(places), len(examples), len(self.intercepts)))
        with progress("predicting", len(examples), "examples") as advance:
            for start in range(0, len(examples), _BATCH_EXAMPLES):
                batch = slice(start, start + _BATCH_EXAMPLES)
                axis = Axis(examples[batch], range(batch.start, batch.stop))
                for name, term in listed.items():
                    share = self.weights[name].decide(term, axis, backend.context)
                    shares[places[name], batch] = axis.finite(share, np.arange(len(axis)))
                advance(len(axis))
        if rest:
            shares[[places[name] for name in others]] = rest.contributions(examples, backend)
        return shares

    def to_saved(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Plain JSON and the arrays of ``LAYOUT``, without kernel, support and intercepts."""
        own = list(self.weights.values())
        terms = [
            {"features": len(w.keys), "rules": [[j, *seen] for j, seen in w.sightings.items()]}
            for w in own
        ]
        return {"key_version": KEY_VERSION, "terms": terms}, {
            "keys": np.concatenate([np.empty(0, np.uint64), *(w.keys for w in own)]),
            "weights": np.hstack([np.empty((len(self.intercepts), 0)), *(w.values for w in own)]),
            "coefficients": self.coefficients,
        }

    @classmethod
    def from_saved(
        cls,
        kernel: Kernel,
        support: Sequence[Example],
        intercepts: Floats,
        description: Any,
        arrays: Mapping[str, Any],
    ) -> LinearMachine:
        """The inverse of ``to_saved``. The arrays have their types; all else may be anything."""
        terms = description.get("terms") if isinstance(description, dict) else None
        _require(_is_list_of(terms, dict), "its weights have no description")
        if (version := description.get("key_version")) != KEY_VERSION:
            raise InputError(
                f"its features have keys of version {version!r}, and this relsvm has version "
                f"{KEY_VERSION}: train it again, or use the relsvm that did"
            )
        listed, others = split_terms(kernel)
        keys, values, coefficients = (arrays[name] for name in cls.LAYOUT)
        sizes = [term.get("features") for term in description["terms"]]
        _require(
            len(sizes) == len(listed)
            and _is_list_of(sizes, int)
            and min(sizes, default=0) >= 0
            and values.shape == (len(intercepts), sum(sizes)) == (len(intercepts), len(keys)),
            "its weights do not fit its kernel",
        )
        _require(
            coefficients.shape == (len(intercepts), len(support)) and bool(support) == bool(others),
            "its coefficients do not fit its landmarks",
        )
        _require(
            all(np.isfinite(array).all() for array in (values, coefficients, intercepts)),
            "its weights are not finite",
        )
        weights, start = {}, 0
        for name, term, size in zip(listed, description["terms"], sizes, strict=True):
            own = slice(start, start := start + size)
            vocabulary_of(keys[own])
            sightings = _sightings(term.get("rules"), keys[own])
            weights[name] = Weights(keys[own], values[:, own], sightings)
        return cls(kernel, support, coefficients, intercepts, weights)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_split"}


def split_terms(kernel: Kernel) -> tuple[dict[str, Kernel], dict[str, Kernel]]:
    """The terms that have listed features, and the others."""
    terms = kernel.terms()
    listed = {name: term for name, term in terms.items() if term.feature_listing()}
    return listed, {name: term for name, term in terms.items() if name not in listed}


def sum_of(terms: Mapping[str, Kernel]) -> Kernel:
    """Its ``terms()`` are these, in order."""
    return Sum(weight=1.0, **{f"term_{n}": term for n, term in enumerate(terms.values())})


def _sightings(rules: Any, keys: Any) -> dict[int, Sighting]:
    none = type(None)
    kinds = [(int, str, str, int, *place) for place in ((int, str), (int, none), (none, none))]
    _require(
        _is_list_of(rules, list)
        and all(tuple(map(type, rule)) in kinds and 0 <= rule[0] < len(keys) for rule in rules),
        "its list of rules is malformed",
    )
    sightings = {j: Sighting(*seen) for j, *seen in rules}
    _require(
        np.array_equal(keys[list(sightings)], keys_of([s.spelling for s in sightings.values()])),
        "its rules' spellings do not match their keys",
    )
    return sightings


def _is_list_of(value: Any, kind: type) -> bool:
    return isinstance(value, list) and all(type(item) is kind for item in value)


def _require(holds: bool, cause: str) -> None:
    if not holds:
        raise InputError(cause)
