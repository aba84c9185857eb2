"""The rules that the training data bears out, each with its counts and examples."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from relsvm._util.arrays import Indices
from relsvm.compute.rarity import LEAST_EXAMPLES_TO_SPELL
from relsvm.compute.tally import PLAINER, Tally, evidence_of
from relsvm.compute.weights import listing_of
from relsvm.data.examples import Example
from relsvm.data.labels import output_of
from relsvm.explain.excerpts import Excerpt
from relsvm.explain.readings import NAMES, Sighted, has_equal_sides
from relsvm.explain.rules import Rule
from relsvm.kernels import Kernel
from relsvm.kernels.explicit import keys_of

# Of rules on the same examples, the one whose group comes first here is shown.
_EASIEST = ("swaps", "paths", "words", "edits", "whole", "path", "lemmas", "rules")
# Two rules are folded if each has this share of the other's count, and of its first examples.
_SAME = 0.7


class Instance(NamedTuple):
    """A training example that has a rule. ``texts`` has its sentences, by their captions."""

    position: int
    id: str | None
    label: Any
    texts: dict[str, Excerpt]

    def to_dict(self) -> dict[str, Any]:
        texts = {caption: own._asdict() for caption, own in self.texts.items()}
        return self._asdict() | {"texts": texts}


@dataclass(frozen=True)
class RuleRecord:
    """A rule with its evidence.

    Attributes
    ----------
    spelling, reading : str
        Its exact name, which ``RuleKernel(exclude=…)`` takes; and the rule in words.
    label
        The class that it is listed for.
    weight : float or None
        What that class's score gains for each unit of the feature. An audit fits no one model.
    counts : dict or None
        For each class, the training examples that have it. Derived pairs do not count.
    examples : list of Instance
        Up to three of those, with the words concerned marked.
    group, term : str
        Its kind, and the name of its kernel in the model's sum.
    folded : list of str
        The spellings of other rules that nearly the same examples have.
    """

    spelling: str
    reading: str
    label: Any
    weight: float | None
    counts: dict[Any, int] | None
    examples: list[Instance]
    group: str
    term: str
    folded: list[str] = field(default_factory=list)
    # In the order of weights: as ``heaviest_rules`` has it.
    sighting: Rule | None = field(default=None, repr=False)

    @property
    def seen(self) -> str:
        """Such as "11 of 12"."""
        return (
            f"{self.counts[self.label]:,} of {sum(self.counts.values()):,}" if self.counts else ""
        )

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON, in which ``examples`` is a count and ``sentences`` has the examples."""
        count = self.sighting.examples if self.sighting else sum((self.counts or {}).values())
        first: Any = self.sighting or next(iter(self.examples), None)
        own = {name: value for name, value in vars(self).items() if name != "sighting"}
        return own | {
            "counts": self.counts and {str(label): n for label, n in self.counts.items()},
            "examples": count,
            "position": first and first.position,
            "id": first and first.id,
            "sentences": [example.to_dict() for example in self.examples],
        }


class Counted(NamedTuple):
    """One row of a ``Tally``. It has a ``reading`` if it has lost its witnesses: "" for none."""

    term: str
    group: str
    spelling: str
    code: int
    counts: list[int]
    weights: list[float]
    firsts: list[int]
    witnesses: list[int]
    reading: str | None = None


class Evidence:
    """``examples`` holds the witnesses by their positions, and ``sizes`` the classes' counts.

    Fitting only counts. Rules are spelled when first asked for, and read when shown.
    """

    def __init__(
        self,
        terms: Mapping[str, Kernel],
        classes: list[Any],
        sizes: list[int],
        examples: dict[int, Example],
        tallies: Mapping[str, Tally] | list[Counted],
    ) -> None:
        self.terms, self.classes, self.sizes, self.examples = terms, classes, sizes, examples
        self._tallies = tallies

    @classmethod
    def of(
        cls,
        terms: Mapping[str, Kernel],
        tallies: Mapping[str, Tally],
        examples: Sequence[Example],
        classes: list[Any],
        codes: Indices,
    ) -> Evidence:
        kept = {at for own in tallies.values() for at in np.unique(own.witnesses).tolist()} - {-1}
        sizes = np.bincount(codes, minlength=len(classes)).tolist()
        return cls(terms, classes, sizes, {at: examples[at] for at in sorted(kept)}, tallies)

    @cached_property
    def counted(self) -> list[Counted]:
        """The most telling first."""
        if isinstance(self._tallies, list):
            return self._tallies
        rules = [rule for name, own in self._tallies.items() for rule in self._spelled(name, own)]
        counts = np.array([rule.counts for rule in rules], float).reshape(-1, len(self.classes))
        evidence = evidence_of(counts, np.divide(self.sizes, sum(self.sizes))).max(axis=1)
        return [rules[at] for at in np.argsort(-evidence, kind="stable")]

    @cached_property
    def telling(self) -> list[Counted]:
        """Those that are commoner in their class than elsewhere."""
        return [
            rule
            for rule in self.counted
            if rule.counts[rule.code] * sum(self.sizes) > sum(rule.counts) * self.sizes[rule.code]
            if not has_equal_sides(rule.spelling)
        ]

    @cached_property
    def plain(self) -> list[Counted]:
        """The same, without the groups whose content another says more plainly."""
        groups = {rule.group for rule in self.counted}
        return [rule for rule in self.telling if groups.isdisjoint(PLAINER.get(rule.group, ()))]

    def rules(
        self, label: Any, search: str | None, top: int, group: str | None = None
    ) -> list[RuleRecord]:
        """The best for one class."""
        own = [
            rule
            for rule in (self.telling if group else self.plain)
            if self.classes[rule.code] == label and group in (None, rule.group)
            if is_found(search, rule.spelling)
        ]
        ranks = {rule.spelling: rank for rank, rule in enumerate(own)}
        shown = islice(self._readable(_folded(own), label), top)
        return sorted(shown, key=lambda record: ranks[record.spelling])

    def record(self, rule: Counted, label: Any, folded: Iterable[str] = ()) -> RuleRecord | None:
        """None for a rule that says nothing."""
        sighted = {at: Sighted(self.examples[at], self.terms[rule.term]) for at in rule.witnesses}
        reading = rule.reading
        if reading is None:
            reading = sighted[rule.witnesses[0]].reading(rule.spelling, rule.group)
        if not reading:
            return None
        own = self.classes[rule.code]
        examples: list[Instance] = []
        for at, seen in sighted.items():
            texts = seen.excerpts(rule.spelling, rule.group)
            if all(texts != example.texts for example in examples):
                examples.append(Instance(at, self.examples[at].id, own, texts))
        weight = None
        if rule.weights:
            output, sign = output_of(self.classes, label)
            weight = sign * rule.weights[output]
        counts = dict(zip(self.classes, rule.counts, strict=True))
        return RuleRecord(
            rule.spelling,
            reading,
            label,
            weight,
            counts,
            examples,
            rule.group,
            rule.term,
            [*folded],
        )

    def without_examples(self) -> Evidence:
        """The common rules, with readings, which hold only a rule's own words and auxiliaries."""
        # Folding asks only which examples two rules share, so these need not be positions.
        numbers: dict[int, int] = {}

        @cache
        def sighted(at: int, term: str) -> Sighted:
            return Sighted(self.examples[at], self.terms[term])

        def bare(rule: Counted) -> Counted:
            reading = rule.reading
            if reading is None:
                reading = sighted(rule.witnesses[0], rule.term).reading(rule.spelling, rule.group)
            firsts = sorted(numbers.setdefault(at, len(numbers)) for at in rule.firsts)
            return rule._replace(firsts=firsts, witnesses=[], reading=reading or "")

        common = [rule for rule in self.counted if sum(rule.counts) >= LEAST_EXAMPLES_TO_SPELL]
        if not isinstance(self._tallies, list):
            tallies, keys = self._tallies, keys_of([rule.spelling for rule in common]).tolist()
            common = [
                r for r, key in zip(common, keys, strict=True) if key not in tallies[r.term].rare
            ]
        return Evidence(self.terms, self.classes, self.sizes, {}, list(map(bare, common)))

    def _readable(self, families: list[list[Counted]], label: Any) -> Iterator[RuleRecord]:
        """One for each family, and no reading twice."""
        readings = set()
        for family in families:
            for rule in sorted(family, key=_difficulty):
                others = (own.spelling for own in family if own is not rule)
                if record := self.record(rule, label, others):
                    if record.reading not in readings:
                        readings.add(record.reading)
                        yield record
                    break

    def _spelled(self, name: str, tally: Tally) -> Iterator[Counted]:
        listing = listing_of(self.terms[name])
        witnesses = [self.examples[at] for at in np.unique(tally.witnesses[:, 0]).tolist()]
        spellings = listing.spell(witnesses, tally.keys)
        columns = tally.keys, tally.groups, tally.classes, tally.counts, tally.weights
        for key, group, code, counts, weights, *examples in zip(
            *(column.tolist() for column in (*columns, tally.firsts, tally.witnesses)), strict=True
        ):
            firsts, shortest = ([at for at in own if at >= 0] for own in examples)
            own = name, listing.groups[group], spellings[key], code, counts, weights
            yield Counted(*own, firsts, shortest)


def is_found(search: str | None, spelling: str) -> bool:
    """Whether it has each word that is searched for: in any form, or as a label's plain name."""
    if search is None:
        return True
    from relsvm.text.constituency.spelling import stem  # late, since it imports NLTK

    def stems(text: str) -> set[str]:
        return {stem(word.casefold()) for word in re.findall(r"\w+", text)}

    names = " ".join(NAMES.get(label, "") for label in re.findall(r"\w+", spelling))
    wanted = stems(search)
    return wanted <= stems(f"{spelling} {names}") if wanted else search in spelling


def _difficulty(rule: Counted) -> int:
    is_in_context = rule.spelling.startswith("added as ")  # and so harder than the word alone
    rank = _EASIEST.index(rule.group) if rule.group in _EASIEST else len(_EASIEST)
    return 2 * rank + 5 * is_in_context


def _folded(rules: list[Counted]) -> list[list[Counted]]:
    """Each rule joins the first family whose founder has nearly its examples."""
    families: list[list[Counted]] = []
    founded: dict[int, list[int]] = defaultdict(list)
    for rule in rules:
        in_common = Counter(number for at in rule.firsts for number in founded[at])
        least = _SAME * len(rule.firsts)
        for number in sorted(number for number, shared in in_common.items() if shared >= least):
            founder = families[number][0]
            few, many = sorted((sum(rule.counts), sum(founder.counts)))
            if few >= _SAME * many and in_common[number] >= _SAME * len(founder.firsts):
                families[number].append(rule)
                break
        else:
            for at in rule.firsts:
                founded[at].append(len(families))
            families.append([rule])
    return families
