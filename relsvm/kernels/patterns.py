"""Patterns between two spans as features. docs/reference/relations.md defines them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from relsvm._util.checks import check_count, check_number
from relsvm.data.examples import Example
from relsvm.data.representations import named_trees
from relsvm.data.schema import Reads
from relsvm.kernels.base import BasicKernel
from relsvm.kernels.context import Context
from relsvm.kernels.encoded import Namer
from relsvm.kernels.explicit import Listing, Numbering, SetListing, keys_of
from relsvm.kernels.slots import read_each
from relsvm.solvers.features import SetRows

_MINOR = ("near", "dependents", "lemmas")
GROUPS = ("words", "path", "tags", "whole", "layout", "mentions", *_MINOR)
_TREES = ("words", "path", "spans")
# More words between the spans make a phrase that is seldom met again.
_LONGEST_PHRASE = 5


@dataclass(eq=False, repr=False)
class PatternKernel(BasicKernel):
    """The dot product of the patterns that join two spans, such as ``X caused by Y``.

    It reads what a ``RelationLinker`` makes. Each group of patterns is a set, scaled to length 1.

    Parameters
    ----------
    path : int
        The most words and relations in a piece of the dependency path.
    words : int
        The most words in a piece of the sentence.
    minor : float
        The length of the groups that say less: the words around, beside the path and in the spans.
    """

    name = "patterns"
    compares_structure = True

    path: int = 5
    words: int = 3
    minor: float = 0.5

    def check(self) -> None:
        super().check()
        check_count("path", self.path, at_least=0)
        check_count("words", self.words, at_least=0)
        check_number("minor", self.minor, at_least=0)

    def reads(self) -> Reads:
        return Reads(trees=_TREES)

    def features(self, example: Any) -> dict[str, float]:
        """One linked candidate's patterns by their spellings, group after group."""
        groups = zip(self.patterns(example), self.lengths(), strict=True)
        return {name: length / len(own) ** 0.5 for own, length in groups for name in own}

    def lengths(self) -> list[float]:
        return [self.minor if group in _MINOR else 1.0 for group in GROUPS]

    def patterns(self, example: Example) -> list[list[str]]:
        """The spellings in each of ``GROUPS``."""
        words, path, spans = (named_trees(example, name)[0].parts() for name in _TREES)
        around = {part: own for part, own in words if part in ("before", "after")}
        middle = [own if part == "between" else [part] for part, own in words if part not in around]
        inner = [word for own in middle for word in own]
        sentence = [*around.get("before", [])[-2:], *inner, *around.get("after", [])[:2]]
        phrase = [" ".join(inner)] if len(inner) - 2 <= _LONGEST_PHRASE else []
        lemmas = [own[0] for _, own in path]
        tags = [own[1] if part == "word" else own[0] for part, own in path]
        facts = dict(spans)
        groups: tuple[Iterable[str], ...] = (
            [*_pieces("", sentence, self.words), *phrase],
            _pieces("path: ", lemmas, self.path),
            _pieces("tags: ", tags, self.path),
            [f"whole path: {' '.join(own)}" for own in (lemmas, tags)],
            [
                f"{name}: {', '.join(facts[name])}"
                for name in ("distance", "types")
                if name in facts
            ],
            facts.get("mentions", ()),
            [f"{side} the spans: {word}" for side, own in around.items() for word in own],
            [f"beside the path: {own[0]} {other}" for _, own in path for other in own[2:]],
            [f"in {name}: {lemma}" for name in ("X", "Y") for lemma in facts.get(name, ())],
        )
        return [list(dict.fromkeys(group)) for group in groups]

    def _listing(self) -> Listing:
        return _Patterns(self)


class _Patterns(SetListing):
    groups = GROUPS

    def rows(
        self, examples: Sequence[Example], name: Namer, context: Context, number: Numbering
    ) -> SetRows:
        def keyed(example: Example) -> tuple[list[int], Any]:
            groups = self.kernel.patterns(example)
            return [*map(len, groups)], keys_of([pattern for own in groups for pattern in own])

        listed = read_each(keyed, examples, name)
        sizes = np.array([own for own, _ in listed], np.int64).reshape(-1, len(GROUPS))
        columns = number(np.concatenate([keys_of([]), *(keys for _, keys in listed)]))
        return self.sets(sizes, columns, self.kernel.lengths())


def _pieces(prefix: str, items: list[str], longest: int) -> Iterator[str]:
    for size in range(1, longest + 1):
        for start in range(len(items) - size + 1):
            yield prefix + " ".join(items[start : start + size])
