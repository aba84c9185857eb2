"""The part of a schema that describes the examples' trees, or their vectors."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from typing import Any, Literal

from relsvm.data.examples import Example, name_of
from relsvm.data.survey import Survey
from relsvm.data.trees import Tree
from relsvm.data.vectors import SparseVector
from relsvm.errors import DataWarning, InputError

Part = Literal["trees", "vectors"]
_NAMES = {"trees": "tree_names", "vectors": "vector_names"}


@dataclass(frozen=True)
class Slots:
    """Examples had ``least`` to ``most`` items.

    ``names`` is set if all had the same ones, and ``widths`` has None where a vector had none.
    """

    least: int = 0
    most: int = 0
    names: tuple[str, ...] | None = None
    widths: tuple[int | None, ...] = ()

    @classmethod
    def of(cls, examples: Sequence[Example], part: Part) -> Slots:
        counts = set(map(len, map(attrgetter(part), examples)))
        names = set(map(attrgetter(_NAMES[part]), examples))
        widths: list[int | None] = []
        for slot in range(min(counts) if part == "vectors" else 0):
            found = {example.vectors[slot].width for example in examples}
            widths.append(found.pop() if len(found) == 1 else None)
        return cls(min(counts), max(counts), names.pop() if len(names) == 1 else None, (*widths,))

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Slots:
        names = None if saved["names"] is None else tuple(map(str, saved["names"]))
        widths = tuple(None if width is None else int(width) for width in saved["widths"])
        return cls(int(saved["least"]), int(saved["most"]), names, widths)

    def conform(
        self, examples: list[Example], part: Part, read: Collection[str] | None, survey: Survey
    ) -> list[Example]:
        """``read`` holds the names that the kernel looks at, or is None for all."""
        if self.names:
            self._check_names(examples, part, read)
            examples = self.reorder(examples, part)
        if examples and self.least == self.most:
            self._check_counts(examples, part, survey, is_read=read is None)
        if part == "vectors" and read != ():
            self._check_widths(examples)
        return examples

    def reorder(
        self, examples: list[Example], part: Part, *, keep_others: bool = False
    ) -> list[Example]:
        """Named items go in this order. A missing one's slot is empty, and has no name.

        Items of other names are left out, or with ``keep_others`` go last.
        """
        names, attribute = self.names, _NAMES[part]
        empty = Tree("") if part == "trees" else SparseVector()

        def reordered(example: Example) -> Example:
            own = getattr(example, attribute)
            if names is None or own is None or own == names:
                return example
            items = dict(zip(_numbered(own), getattr(example, part), strict=True))
            keys = _numbered(names)
            keys = keys + [key for key in items if keep_others and key not in keys]
            ordered = tuple(items.get(key, empty) for key in keys)
            named = tuple(key[0] if key in items else "" for key in keys)
            return example.replace(**{part: ordered, attribute: named})

        return [reordered(example) for example in examples]

    def _check_names(
        self, examples: list[Example], part: Part, read: Collection[str] | None
    ) -> None:
        first = {getattr(e, _NAMES[part]): at for at, e in reversed(list(enumerate(examples)))}
        for own, at in first.items():
            if own is None or self.names is None:
                continue
            missing = list(Counter(self.names) - Counter(own))
            extra = list(Counter(own) - Counter(self.names))
            found = (
                f"{name_of(examples[at], at)} has the {part} {', '.join(own) or '(none)'}, and "
                f"the model was trained on {', '.join(self.names)}"
            )
            # With a name that no slot has, a kernel reads a representation made from them.
            reads_all = read is None or any(name not in self.names for name in read)
            if any(reads_all or name in (read or ()) for name in missing):
                raise InputError(found)
            if missing or extra:
                warnings.warn(f"{found}; that changes no result", DataWarning, stacklevel=6)

    def _check_counts(
        self, examples: list[Example], part: Part, survey: Survey, *, is_read: bool
    ) -> None:
        odd = [at for at, e in enumerate(examples) if len(getattr(e, part)) != self.most]
        some_fit = survey.has_shown(part, len(odd) < len(examples))
        if not odd:
            return
        at = max(odd, key=lambda at: len(getattr(examples[at], part)) > self.most)
        count = len(getattr(examples[at], part))
        found = (
            f"{name_of(examples[at], at)} has {count} {part}, and each of the model's "
            f"training examples had {self.most}"
        )
        if is_read and count > self.most:
            raise InputError(found)
        # SVM-light-TK's files may leave out an example's last items if they are empty.
        if is_read and not some_fit:
            survey.refuse_without(part, found)
        outcome = "the missing ones count as empty" if is_read else "the kernel does not read them"
        warnings.warn(f"{found}; {outcome}", DataWarning, stacklevel=6)

    def _check_widths(self, examples: list[Example]) -> None:
        for slot, width in enumerate(self.widths):
            for at, example in enumerate(examples if width is not None else ()):
                if slot >= len(example.vectors) or width is None:
                    continue
                vector = example.vectors[slot]
                own = vector.width or max(width, 1 + int(vector.indices.max(initial=0)))
                if own != width:
                    title = repr(self.names[slot]) if self.names else slot
                    raise InputError(
                        f"{name_of(example, at)}: its vector {title} has {own} values, and the "
                        f"model was trained on {width}"
                    )


@lru_cache(maxsize=64)
def _numbered(names: tuple[str, ...]) -> list[tuple[str, int]]:
    """A name may repeat, as in the two halves of one of KeLP's pairs."""
    return [(name, names[:at].count(name)) for at, name in enumerate(names)]
