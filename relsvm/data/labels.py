"""How labels are spelled: which spellings are one class, and which class is the positive one."""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from relsvm.errors import InputError

Label = str | int | float | bool

_POSITIVE = frozenset(
    {"true", "t", "yes", "y", "positive", "pos", "entailment", "entails", "entailed"}
    | {"validated", "correct", "relevant", "paraphrase", "equivalent", "duplicate"}
)
_NEGATIVE = frozenset(
    {"false", "f", "no", "n", "negative", "neg", "neutral", "unknown", "contradiction"}
    | {"contradicts", "rejected", "incorrect", "wrong", "irrelevant"}
    | {prefix + word for prefix in ("no", "non", "not") for word in _POSITIVE if len(word) > 4}
)
_MISSING = frozenset({"", "-", "?", "na", "n/a", "#n/a", "nan", "null"})
_NUMBER = re.compile(r"[-+−]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_LARGEST_EXACT_INTEGER = 2**53


def as_number(label: Any) -> float | None:
    """The finite number that a label spells, if it spells one."""
    text = unicodedata.normalize("NFKC", str(label)).strip()
    if not _NUMBER.fullmatch(text):
        return None
    number = float(text.replace("−", "-"))
    return number if math.isfinite(number) else None


def is_missing(label: Any) -> bool:
    """Whether this is one of the ways to write that an example has no label."""
    return label is None or _identity(label) in _MISSING


def polarity(label: Any) -> bool | None:
    """True for a known positive spelling, False for a known negative one, else None."""
    identity = _identity(label)
    if isinstance(identity, float):
        return {1.0: True, 0.0: False, -1.0: False}.get(identity)
    word = re.sub(r"[\s_-]", "", identity)
    return True if word in _POSITIVE else False if word in _NEGATIVE else None


def positive_label(classes: Iterable[Any]) -> Any:
    """The positive one of two classes: by a known spelling, else the greater."""
    pair = list(classes)
    if len(pair) != 2:
        raise InputError(f"only one of two classes can be the positive one, not of {len(pair)}")
    numbers = [number for number in map(as_number, pair) if number is not None]
    if len(numbers) == 2:
        return pair[numbers.index(max(numbers))]
    rank = {True: 2, None: 1, False: 0}
    return max(pair, key=lambda label: (rank[polarity(label)], str(label)))


def match_labels(y: Iterable[Any], classes: Iterable[Any]) -> NDArray[Any]:
    """Respell labels as a model's ``classes``.

    A label goes to the class that is spelled alike, else to the only class of its polarity.
    So a model of TRUE and FALSE takes YES and NO, 1 and -1, or three-way entailment labels.
    """
    labels, known = list(y), list(classes)
    position = {label: _position(label, known) for label in dict.fromkeys(labels)}
    array = classes if isinstance(classes, np.ndarray) else np.array(known)
    return array[np.array([position[label] for label in labels], dtype=np.intp)]


def unify_labels(spelled: Sequence[Label | None]) -> NDArray[Any]:
    """One file's labels as an array of ints, floats, bools or strings, with one spelling a class.

    With a None among them, it is an array of objects.
    """
    counts = Counter(label for label in spelled if label is not None)
    numbers = {label: n for label in counts if (n := as_number(label)) is not None}
    unified: dict[Any, Any] = dict(numbers)
    if all(isinstance(label, bool) for label in counts):
        unified = {label: label for label in counts}
    elif len(numbers) < len(counts):
        commonest: dict[str | float, str] = {}
        for label, _ in counts.most_common():
            unified[label] = commonest.setdefault(_identity(label), str(label).strip())
    elif all(n.is_integer() and abs(n) <= _LARGEST_EXACT_INTEGER for n in numbers.values()):
        unified = {label: int(number) for label, number in numbers.items()}
    has_gaps = sum(counts.values()) < len(spelled)
    return np.array([unified.get(label) for label in spelled], dtype=object if has_gaps else None)


def _identity(label: Any) -> str | float:
    number = as_number(label)
    return str(label).strip().casefold() if number is None else number


def _position(label: Any, classes: list[Any]) -> int:
    if label in classes:
        return classes.index(label)
    matches = [at for at, known in enumerate(classes) if _identity(known) == _identity(label)]
    polarities = [polarity(known) for known in classes]
    # Without this, a model of the grades 0 to 5 would take YES for its class 1.
    if not matches and None not in polarities:
        matches = [at for at, known in enumerate(polarities) if known is polarity(label)]
    if len(matches) != 1:
        how_many = "more than one" if matches else "none"
        raise InputError(
            f"the label {str(label)!r} matches {how_many} of the model's classes: "
            + ", ".join(map(str, classes))
        )
    return matches[0]
