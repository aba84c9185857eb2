"""From the labels that a file spells to its classes, and what is doubtful about them."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from relsvm.data.labels import (
    Label,
    are_codes,
    as_number,
    class_like,
    identity,
    is_missing,
    is_none,
    marks_unlabelled_with_zero,
    polarity,
    unified_spellings,
)
from relsvm.data.spans import SpanPair, is_candidate
from relsvm.errors import InputError, LimitError
from relsvm.formats.limits import MAX_LABEL_CHARACTERS
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import FURTHER_LABELS, Origin, Places, Row, quoted
from relsvm.formats.spellings import listed

_MOST_CLASSES_COMPARED = 300
_NO_LABEL = "if -1 means no label, no_label=[-1] (--no-label=-1) skips those examples"

Spelling = Label | None


class Labelling:
    """Counts the spellings of one file. After ``settle``, ``classes`` maps each to its class."""

    def __init__(self, origin: Origin, *, regression: bool) -> None:
        self._origin, self._regression = origin, regression
        self.is_svmlight = self.is_of_documents = self.of_candidates = self.are_codes = False
        self.met: dict[Spelling, Places] = {}
        self.classes: dict[Spelling, Any] = {}
        self.later_class: Any = None
        self.minus_one_is_a_class: bool | None = None

    def counted(self, rows: Iterable[Row]) -> Iterator[Row]:
        row, met = None, self.met
        for row in rows:
            (met.get(row[2]) or self._first_met(row[0], row[2])).add(row[0])
            yield row
        self.of_candidates = row is not None and is_candidate(row[1])

    def with_one_label(self, rows: Iterable[Row], options: ReadingOptions) -> Iterator[Row]:
        """A table may list a candidate once for each of its relations, which no model can learn."""
        labels: dict[int, Any] = {}
        for row in rows:
            line, pair, label = row
            if type(pair) is SpanPair and not (self.is_of_documents or label in (None, "")):
                key = hash((pair.text, pair.first, pair.second, pair.types, pair.group))
                if identity(labels.setdefault(key, label)) != identity(label):
                    if not (options.is_for_a_model or self._regression):
                        self._origin.count(line, FURTHER_LABELS)
                        continue
                    self._origin.note(line, "some candidates have two labels")
            yield row

    def _first_met(self, line: int, label: Spelling) -> Places:
        # A numpy array gives every string the room of the longest.
        if len(str(label)) > MAX_LABEL_CHARACTERS:
            cause = f"the label is longer than the limit of {MAX_LABEL_CHARACTERS} characters"
            raise self._origin.error(line, LimitError(cause))
        return self.met.setdefault(label, Places())

    def settle(self, options: ReadingOptions, *, skip: bool) -> None:
        names = options.label_names or self._fitting_names(options)
        new_name = {identity(old): new for old, new in names.items()}
        no_label = self._fitting_no_label(options) if options.no_label is None else options.no_label
        # Examples that are kept, as for a prepared file, may yet be read as scores.
        is_class = options.remembered.minus_one_is_a_class if skip else True
        absent = self._absent(no_label, new_name, is_class)
        if skip and no_label is None and not self._regression and {-1, 0, 1} <= self._numbers():
            self.minus_one_is_a_class = -1 not in map(as_number, absent)
        named = {old: new_name.get(identity(old), old) for old in self.met if old not in absent}
        counts: Counter[Label] = Counter()
        for old, new in named.items():
            if new is not None:
                counts[new] += self.met[old].count
        self.are_codes = not self._regression and (options.remembered.codes or are_codes(counts))
        unified = unified_spellings(counts, as_text=self.are_codes)
        self.classes = {old: unified[new] for old, new in named.items() if new is not None}
        if not self.classes:
            return
        self._check_numbers(unified.values())
        self._tell_missing(is_default=no_label is None, skip=skip)
        if options.label_names and not any(identity(old) in new_name for old in self.met):
            self._origin.warn(None, "label_names renames none of its labels")
        if not self._regression:
            self._check_strays()
            # A test file may lack one of its model's classes.
            self._check_positive(None if options.is_for_a_model else options.positive_label)
            self._find_later_class()
            if no_label is None:
                self._check_minus_one(new_name)

    def class_of(self, options: ReadingOptions, label: Spelling) -> Any:
        """Of a label that no example need have."""
        if label in self.classes:
            return self.classes[label]
        return new_names(options).get(identity(label), label)

    def array(self, spellings: Iterable[Spelling]) -> NDArray[Any]:
        labels = list(map(self.classes.get, spellings))
        return np.array(labels, dtype=object if None in labels else None)

    def unlabelled(self) -> int:
        missing = self.met.keys() - self.classes.keys() if self.classes else ()
        return self._places(missing).count

    def _check_positive(self, named: Any) -> None:
        classes = list(dict.fromkeys(self.classes.values()))
        if named is not None and len(classes) > 1 and class_like(named, classes) is None:
            raise InputError(
                f"{self._origin.name}: positive_label (--positive-label) is {named!r}, which is "
                f"not among its classes: {listed(list(map(str, classes)))}"
            )

    def _find_later_class(self) -> None:
        """Of two named classes that the file has numbers for."""
        order, classes = self._origin.class_names, set(self.classes.values())
        numbers = {
            old: order.index(old) if old in order else as_number(old) for old in self.classes
        }
        are_named = all(isinstance(label, str) for label in classes)
        if len(classes) == 2 and are_named and None not in numbers.values():
            self.later_class = self.classes[max(numbers, key=lambda old: numbers[old] or 0)]

    def _numbers(self) -> set[float]:
        return {n for label in self.met if (n := as_number(label)) is not None}

    def _fitting_names(self, options: ReadingOptions) -> dict[str, Any]:
        """A model's names, unless this file numbers its classes in another way."""
        names: dict[str, Any] = options.remembered.label_names or {}
        numbered = {as_number(old) for old, new in names.items() if as_number(new) is None} - {None}
        numbers = self._numbers()
        unlabelled = map(as_number, options.no_label or options.remembered.no_label or ())
        others = numbers - {*map(as_number, names), *unlabelled}
        is_signed = numbers == {-1, 1} and not {-1, 1} <= numbered
        return {} if numbered and (is_signed or others - {-1}) else names

    def _fitting_no_label(self, options: ReadingOptions) -> Any:
        """A model's marks, unless this file has the classes 1 and -1, or only the usual marks."""
        numbers = self._numbers()
        are_zeros = self.is_svmlight and numbers == {0}
        if numbers == {-1, 1} or are_zeros or all(map(is_missing, self.met)):
            return None
        return options.remembered.no_label

    def _absent(
        self, no_label: Any, new_name: dict[Any, Any], minus_one_is_a_class: bool | None
    ) -> set[Spelling]:
        if no_label is not None:
            marks = {"", *map(identity, no_label)}
            return {label for label in self.met if label is None or identity(label) in marks}
        absent = set(filter(is_missing, self.met))
        if self.of_candidates and not self._regression:  # whose NA is the class "none"
            absent -= {label for label in absent if label and is_none(label)}
        if (
            self.is_svmlight
            and not self._regression
            and marks_unlabelled_with_zero(self._numbers())
        ):
            absent |= {label for label in self.met if as_number(label) == 0}
        numbers = self._numbers() - {-1}
        # Hugging Face numbers classes from 0, and writes -1 where there is no label.
        if minus_one_is_a_class is None:
            minus_one_is_a_class = not {0, 1, 2} <= numbers == set(range(len(numbers)))
        if ({0, 1} <= new_name.keys() or not minus_one_is_a_class) and not self._regression:
            absent |= {label for label in self.met if as_number(label) == -1}
        return {label for label in absent if label is None or identity(label) not in new_name}

    def _places(self, spellings: Iterable[Spelling]) -> Places:
        parts = [self.met[label] for label in spellings]
        first = sorted(line for part in parts for line in part.first)[:3]
        return Places(sum(part.count for part in parts), first)

    def _tell_missing(self, *, is_default: bool, skip: bool) -> None:
        missing = [label for label in self.met if label not in self.classes]
        marks = [label for label in missing if is_default and str(label or "").strip()]
        # Where none is skipped, only a mark that looks like a class's name needs telling.
        marks = marks if skip else [label for label in marks if str(label).isalpha()]
        advice = ""
        if marks:
            listed = " or ".join(quoted(label) for label in marks[:3])
            advice = f'if {listed} is a class, no_label=[] (--no-label "") keeps it'
        if marks or (missing and skip):
            places, total = self._places(missing), self._places(self.met).count
            what = f"{'skipped' if skip else 'kept'} {places.count:,} of {total:,} examples"
            self._origin.warn(places, f"{what} without a label", advice)

    def _check_numbers(self, classes: Iterable[Any]) -> None:
        """Point at the few words among numbers, since one slip would make strings of them all."""
        spelled = {label for label in classes if isinstance(label, str | bool)}
        words = [
            old for old, new in self.classes.items() if new in spelled and as_number(new) is None
        ]
        if not words:
            return
        places, first = self._places(words), quoted(self.classes[words[0]])
        if self._regression:
            cause = f"the label {first} is not a number, as regression needs"
            raise self._origin.error(places.first[0], cause)
        if 2 * places.count < self._places(self.classes).count:
            what = f"most labels are numbers, but {first} is not, so all are read as text"
            self._origin.warn(places, what, "label_names (--label-names) respells it")

    def _check_minus_one(self, new_name: dict[Any, Any]) -> None:
        """Beside 0 and 1 it may be a sentiment, or the mark of no label."""
        spellings = [label for label in self.classes if as_number(label) == -1]
        if not spellings or -1 in new_name:
            return
        places, others = self._places(spellings), set(map(as_number, self.classes)) - {-1}
        is_rare = 6 * places.count < self._places(self.classes).count
        if len(spellings) == len(self.classes):
            if not self.is_svmlight:
                self._origin.warn(None, "every label is -1", _NO_LABEL)
        elif others == {0, 1} and is_rare:
            what = "-1 is read as a class, beside classes that are numbered from 0"
            self._origin.warn(places, what, _NO_LABEL)

    def _check_strays(self) -> None:
        """A rare class that is spelled nearly like a common one, or that means the same."""
        spellings: dict[Any, list[Spelling]] = {}
        for old, new in self.classes.items():
            spellings.setdefault(new, []).append(old)
        if len(spellings) > _MOST_CLASSES_COMPARED:
            return
        places = {
            new: self._places(olds) for new, olds in spellings.items() if isinstance(new, str)
        }
        for rare, few in places.items():
            for common, many in places.items():
                is_rarer = 2 * few.count <= many.count and few.count <= max(2, many.count / 50)
                if (is_rarer and _are_near(rare, common)) or rare == f"{common}.":
                    what = f"{quoted(rare)} is read as a class of its own, beside {quoted(common)}"
                    merge = f"label_names={{{rare!r}: {common!r}}} (--label-names) merges them"
                    self._origin.warn(few, what, merge)
                    break


def new_names(options: ReadingOptions) -> dict[Any, Any]:
    """Those that the user gives, or else a model's, by the ``identity`` of the old ones."""
    names = options.label_names or options.remembered.label_names or {}
    return {identity(old): new for old, new in names.items()}


def _are_near(rare: str, common: str) -> bool:
    sides = polarity(rare), polarity(common)
    if sides in ((True, False), (False, True)) or sides == (True, True):
        return sides == (True, True)
    a, b = rare.casefold(), common.casefold()
    if re.findall(r"\d+", a) != re.findall(r"\d+", b):
        return False
    is_short_for = sides == (False, False) and b.startswith(a)
    return is_short_for or difflib.SequenceMatcher(None, a, b).ratio() >= 0.8
