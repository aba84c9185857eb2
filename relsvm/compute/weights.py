"""What a model has learnt for one term with listed features."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from relsvm._util.arrays import Floats, Indices, index_runs
from relsvm.compute.rarity import LEAST_EXAMPLES_TO_SPELL, are_of_one_sentence
from relsvm.data.examples import Example, is_derived
from relsvm.kernels import Kernel
from relsvm.kernels.axis import Axis
from relsvm.kernels.context import Context
from relsvm.kernels.explicit import Keys, Listing, Vocabulary, vocabulary_of, widened
from relsvm.solvers.features import FeatureMatrix

# The rules that stay readable, for each group, output and sign. A key alone cannot be spelled.
KEPT_RULES = 300
_BATCH_EXAMPLES = 16_384


class Sighting(NamedTuple):
    """A rule's spelling and group, how many examples had it, and one such's position and id."""

    spelling: str
    group: str
    examples: int
    position: int | None
    id: str | None


@dataclass(eq=False)
class Weights:
    """``values[k, j]`` is what output k gains for each unit of the feature ``keys[j]``.

    The term's own weight is folded in. ``sightings`` describes the heaviest rules, by their j,
    and ``rare`` has those of them that one sentence has.
    """

    keys: Keys
    values: Floats
    sightings: dict[int, Sighting] = field(default_factory=dict)
    rare: frozenset[int] = frozenset()

    @classmethod
    def of(
        cls,
        term: Kernel,
        keys: Keys,
        values: Floats,
        rows: Any,
        examples: Sequence[Example],
        coefficients: Floats,
        kept: int = KEPT_RULES,
        counts_derived: bool = False,
    ) -> Weights:
        """Of the features that weigh anything. ``rows`` has the examples' features."""
        used = np.flatnonzero(values.any(axis=0))
        weights = cls(keys[used], np.ascontiguousarray(values[:, used]))
        if kept and (listing := listing_of(term)).groups:
            groups = listing.groups_of(rows)[used]
            heaviest = _heaviest(weights.values, groups, kept)
            counted = np.array([counts_derived or not is_derived(e) for e in examples])
            counts, witnesses, *ends = _sight(rows, used[heaviest], values, coefficients, counted)
            weights.rare = frozenset(heaviest[are_of_one_sentence(examples, *ends)].tolist())
            own = weights.keys[heaviest]
            spellings = listing.spell([examples[at] for at in np.unique(witnesses)], own)
            listed = (column.tolist() for column in (heaviest, own, counts, witnesses))
            weights.sightings = {
                j: Sighting(spellings[key], listing.groups[groups[j]], count, at, examples[at].id)
                for j, key, count, at in zip(*listed, strict=True)
            }
        return weights

    @classmethod
    def folded(
        cls,
        term: Kernel,
        support: Axis,
        coefficients: Floats,
        kept: int,
        counts_derived: bool = False,
    ) -> Weights:
        """Those that a kernel model's support vectors add up to."""
        rows, keys = listed_rows(term, support, Context())
        values = term.weight * FeatureMatrix(rows).weights(coefficients)
        return cls.of(
            term, keys, values, rows, support.examples, coefficients, kept, counts_derived
        )

    def anonymous(self) -> Weights:
        """Without the rare rules' spellings, and without the places of any."""
        sightings = {
            column: seen._replace(position=None, id=None)
            for column, seen in self.sightings.items()
            if seen.examples >= LEAST_EXAMPLES_TO_SPELL and column not in self.rare
        }
        return Weights(self.keys, self.values, sightings)

    @cached_property
    def _lookup(self) -> tuple[Vocabulary, Floats]:
        """With a last column of zeros for the features that training never saw."""
        return vocabulary_of(self.keys), np.pad(self.values, ((0, 0), (0, 1)))

    def at(self, keys: Keys) -> Floats:
        """The weights of any features, of shape (outputs, keys)."""
        vocabulary, values = self._lookup
        return values[:, vocabulary.find(keys)]

    def decide(self, term: Kernel, axis: Axis, context: Context) -> Floats:
        """The term's share of the decision values, of shape (examples, outputs)."""
        vocabulary, values = self._lookup
        rows = listing_of(term).rows(axis.examples, axis.name, context, vocabulary.find)
        return FeatureMatrix(widened(rows, values.shape[1])).dots(values)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_lookup"}


def listing_of(term: Kernel) -> Listing:
    listing = term.feature_listing()
    assert listing, term
    return listing


def terms_with_rules(kernel: Kernel) -> dict[str, Kernel]:
    terms = kernel.terms().items()
    return {name: term for name, term in terms if (own := term.feature_listing()) and own.groups}


def listed_rows(term: Kernel, axis: Axis, context: Context) -> tuple[Any, Keys]:
    """The examples' unweighted features, and the key of each column."""
    known = Vocabulary()
    return listing_of(term).rows(axis.examples, axis.name, context, known.add), known.keys()


def _heaviest(values: Floats, groups: Any, count: int) -> Indices:
    """The columns that are among a group's highest or lowest for any output."""
    chosen = np.zeros(len(groups), bool)
    for group in range(groups.max(initial=-1) + 1):
        members = np.flatnonzero(groups == group)
        for own in (sign * row[members] for row in values for sign in (1, -1)):
            floor = np.partition(own, -count)[-count] if count < len(own) else 0
            found = np.flatnonzero((own >= floor) & (own > 0))
            chosen[members[found[np.argsort(-own[found], kind="stable")[:count]]]] = True
    return np.flatnonzero(chosen)


def _sight(
    rows: Any, columns: Indices, values: Floats, coefficients: Floats, counted: Any
) -> tuple[Indices, Indices, Indices, Indices]:
    """Each column's count of ``counted`` rows, the row that weighs most, the first and the last."""
    places = np.full(rows.shape[1], -1, np.int32)
    places[columns] = np.arange(len(columns))
    outputs = np.abs(values[:, columns]).argmax(axis=0)
    signs = np.sign(values[outputs, columns])
    counts, witnesses, lasts = np.zeros((3, len(columns)), np.int64)
    firsts = np.full(len(columns), rows.shape[0] - 1)
    best = np.full(len(columns), -np.inf)
    for batch in index_runs(rows.shape[0], _BATCH_EXAMPLES):
        starts = rows.indptr[batch[0] : batch[-1] + 2]
        found = places[rows.indices[starts[0] : starts[-1]]]
        entries = np.flatnonzero(found >= 0)
        found, owners = found[entries], np.repeat(batch, np.diff(starts))[entries]
        own = counted[owners]
        counts += np.bincount(found[own], minlength=len(columns))
        np.minimum.at(firsts, found[own], owners[own])
        np.maximum.at(lasts, found[own], owners[own])
        pulls = signs[found] * coefficients[outputs[found], owners]
        np.maximum.at(best, found, pulls)
        is_best = pulls == best[found]
        improved, first = np.unique(found[is_best], return_index=True)
        witnesses[improved] = owners[is_best][first]
    return counts, witnesses, firsts, lasts
