"""How often each rule occurs in each class of the training data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from relsvm._util.arrays import Floats, Indices, index_runs
from relsvm.compute.rarity import are_of_one_sentence
from relsvm.data.examples import Example
from relsvm.kernels.explicit import Keys, Listing
from relsvm.solvers.features import FeatureMatrix, SetRows

# The rules that are kept of each group, shared among the classes; and each class's heaviest.
_KEPT, _HEAVIEST = 6000, 100
# For a group, those that say the same more plainly. Beside them it keeps a fifth as many.
PLAINER = {"fragments": {"edits", "paths", "words", "swaps"}, "rules": {"paths"}, "tags": {"path"}}
# So many unseen examples, in the classes' usual shares, temper a small count.
_DOUBT = 6
_FIRSTS, _WITNESSES = 16, 3
_BATCH_EXAMPLES = 2048


def evidence_of(counts: Floats, shares: Floats) -> Floats:
    """From 0, for a rule with the classes' usual ``shares``, to 1. Classes are the last axis."""
    seen = counts.sum(axis=-1, keepdims=True)
    return (counts - seen * shares) / ((seen + _DOUBT) * (1 - shares))


@dataclass(frozen=True)
class Tally:
    """Each array has a row for each of a term's most telling rules.

    ``classes`` has the class that a rule speaks for, ``firsts`` the first examples of that class
    which have it, and ``witnesses`` the shortest of those. -1 fills the rest of a row.
    """

    keys: Keys
    groups: Any
    counts: Indices
    classes: Indices
    weights: Floats
    firsts: Indices
    witnesses: Indices
    rare: frozenset[int] = frozenset()  # the keys of those that one sentence has

    @classmethod
    def of(
        cls,
        listing: Listing,
        rows: Any,
        keys: Keys,
        examples: Sequence[Example],
        codes: Indices,
        weights: Floats,
    ) -> Tally:
        """``codes`` has the classes of the first rows, and later ones do not count.

        ``weights`` has a row for each of a model's outputs, and a column for each feature.
        """
        members = np.zeros((codes.max() + 1, rows.shape[0]))
        members[codes, np.arange(len(codes))] = 1
        counts = FeatureMatrix(_ones(rows)).weights(members)
        seen, shares = counts.sum(axis=0), members.sum(axis=1) / len(codes)
        common = np.flatnonzero(seen > 1)
        kept = np.zeros(len(keys), bool)
        groups, evidence = listing.groups_of(rows), evidence_of(counts[:, common].T, shares)
        kept[common[_most_telling(evidence, groups[common], listing.groups)]] = True
        for own in (*weights, *-weights[: len(weights) == 1]):
            kept[_highest(own, _HEAVIEST)] = True
        columns = np.flatnonzero(kept & (seen > 0))
        counts = counts[:, columns].T
        classes = evidence_of(counts, shares).argmax(axis=1)
        classes = np.where(counts[np.arange(len(classes)), classes], classes, counts.argmax(axis=1))
        firsts = _firsts(rows, columns, codes, classes)
        sizes = np.where(firsts < 0, np.inf, np.diff(rows.indptr)[firsts])
        shortest = np.argsort(sizes, axis=1, kind="stable")[:, :_WITNESSES]
        witnesses = np.take_along_axis(firsts, shortest, axis=1)
        own = keys[columns], groups[columns], counts.astype(np.int64), classes
        is_rare = are_of_one_sentence(examples, firsts[:, 0], firsts.max(axis=1))
        rare = frozenset(keys[columns[is_rare]].tolist())
        return cls(*own, weights[:, columns].T, firsts, witnesses, rare)


def _ones(rows: Any) -> Any:
    if isinstance(rows, SetRows):
        return replace(rows, values=np.ones_like(rows.values))
    return (rows != 0).astype(np.float64)


def _most_telling(evidence: Floats, groups: Any, names: Sequence[str]) -> Indices:
    count, classes, best = evidence.shape[1], evidence.argmax(axis=1), evidence.max(axis=1)
    kinds = groups.astype(np.int64) * count + classes
    present = np.flatnonzero(np.bincount(kinds)).tolist()
    met, found = {names[kind // count] for kind in present}, [np.empty(0, np.int64)]
    for kind in present:
        most = _KEPT if met.isdisjoint(PLAINER.get(names[kind // count], ())) else _KEPT // 5
        members = np.flatnonzero(kinds == kind)
        found.append(members[_highest(best[members], 1 + most // count)])
    return np.concatenate(found)


def _highest(values: Floats, count: int) -> Indices:
    """Of the positive ones. The earlier wins a tie."""
    floor = np.partition(values, -count)[-count] if count < len(values) else 0
    found = np.flatnonzero((values >= floor) & (values > 0))
    return found[np.argsort(-values[found], kind="stable")[:count]]


def _firsts(rows: Any, columns: Indices, codes: Indices, classes: Indices) -> Indices:
    firsts, filled = np.full((len(columns), _FIRSTS), -1), np.zeros(len(columns), np.int64)
    places = np.full(rows.shape[1], -1, np.int32)
    places[columns] = np.arange(len(columns))
    for batch in index_runs(len(codes), _BATCH_EXAMPLES):
        starts = rows.indptr[batch[0] : batch[-1] + 2]
        rules = places[rows.indices[starts[0] : starts[-1]]]
        entries = np.flatnonzero(rules >= 0)
        rules, owners = (
            rules[entries],
            batch[np.searchsorted(starts, entries + starts[0], "right") - 1],
        )
        own = np.flatnonzero(codes[owners] == classes[rules])
        own = own[np.argsort(rules[own], kind="stable")]
        rules, owners = rules[own], owners[own]
        ranks = filled[rules] + np.arange(len(rules)) - np.searchsorted(rules, rules)
        firsts[rules[ranks < _FIRSTS], ranks[ranks < _FIRSTS]] = owners[ranks < _FIRSTS]
        filled += np.bincount(rules, minlength=len(columns))
        places[columns[filled >= _FIRSTS]] = -1
    return firsts
