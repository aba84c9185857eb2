"""How labels are spelled: which spellings are one class, and which class is the positive one."""

import math
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from relsvm.errors import DataWarning, InputError

Label = str | int | float | bool
T = TypeVar("T")

# A claim's verdicts. A model that was stored without its positive class did not know them.
VERDICTS = {
    **dict.fromkeys(("pass", "faithful", "grounded", "consistent", "factual"), True),
    **dict.fromkeys(("fail", "unfaithful", "ungrounded", "inconsistent", "hallucinated"), False),
    **dict.fromkeys(("hallucination", "notfaithful", "notgrounded"), False),
}
_POSITIVE = frozenset(
    {"true", "t", "yes", "y", "positive", "pos", "entailment", "entails", "entailed"}
    | {"validated", "correct", "relevant", "paraphrase", "equivalent", "duplicate"}
    | {"supports", "supported"}
)
_NEGATIVE = frozenset(
    {"false", "f", "no", "n", "negative", "neg", "neutral", "unknown", "contradiction"}
    | {"contradicts", "rejected", "incorrect", "wrong", "irrelevant"}
    | {"refutes", "refuted", "unsupported", "notenoughinfo", "notenoughinformation", "nei"}
    | {prefix + word for prefix in ("no", "non", "not") for word in _POSITIVE if len(word) > 4}
)
_MISSING = frozenset({"", "-", "?", "na", "n/a", "#n/a", "nan", "null", "<na>"})
# The class of "no relation". Earlier ones win, since beside "none", "other" is a relation.
_NONE = ("none", "norelation", "norel", "nointeraction", "unrelated", "na", "n/a", "other")
_DIRECTED = re.compile(r"(.+?)\s*\(\s*e(?:1\s*,\s*e2|2\s*,\s*e1)\s*\)", re.IGNORECASE)
_NLI = {
    **dict.fromkeys(("e", "entailment", "entails", "supports", "supported"), "e"),
    **dict.fromkeys(("n", "neutral", "notenoughinfo", "notenoughinformation", "nei"), "n"),
    **dict.fromkeys(("c", "contradiction", "refutes", "refuted"), "c"),
}
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_LARGEST_EXACT_INTEGER = 2**53
# As the name of a class, 1.10 is not 1.1, and a float would round the digits of a long number.
_CODE = re.compile(r"[0-9]+\.[0-9]*[1-9]0+|[0-9]{17,}")
_SENTIMENTS = frozenset({"positive", "pos", "negative", "neg"})
# More new labels than these are another column or another task.
_MOST_UNKNOWN = 100
BY_NAMES = "by their names"
BY_ALPHABET = "the later in the alphabet, since their names do not tell"


class Positive(NamedTuple):
    label: Any
    reason: str


def as_number(label: Any) -> float | None:
    """The finite number that a label spells, if it spells one."""
    text = str(label)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if not _NUMBER.fullmatch(text := text.strip()):
        return None
    number = float(text)
    return number if math.isfinite(number) else None


def is_missing(label: Any) -> bool:
    """Whether this is one of the ways to write that an example has no label."""
    return label is None or identity(label) in _MISSING


def marks_unlabelled_with_zero(labels: Iterable[float | None]) -> bool:
    """In SVM-light's data, whether 0 means "no label", and is no class beside 1, or a grade."""
    return set(labels) - {0, None} in (set(), {-1}, {-1, 1})


def polarity(label: Any) -> bool | None:
    """True for a known positive spelling, False for a known negative one, else None."""
    spelling = identity(label)
    if isinstance(spelling, float):
        return {1.0: True, 0.0: False, -1.0: False}.get(spelling)
    word = _word(label)
    if word in _POSITIVE or word in _NEGATIVE:
        return word in _POSITIVE
    return VERDICTS.get(word)


def is_none(label: Any) -> bool:
    """Whether this is a usual name for the class of examples without a relation."""
    return _word(label) in _NONE


def none_class(classes: Iterable[Any], none_label: Any = None, *, candidates: bool = False) -> Any:
    """The class that means "no relation", or None. A ``none_label`` of "" says that none does.

    Among ``candidates`` for a relation, a negative spelling such as false or 0 means that too.
    """
    known = list(classes)
    if none_label == "":
        return None
    if none_label is not None:
        for label in known:
            if label == none_label or identity(label) == identity(none_label):
                return label
        raise InputError(
            f"none_label (--none-label) is {none_label!r}, which is not among the classes: "
            f"{', '.join(map(str, known))}"
        )
    if named := list(filter(is_none, known)):
        return min(named, key=lambda label: _NONE.index(_word(label)))
    if not candidates:
        return None
    # Numbered classes start anywhere, and "negative" beside "positive" and more is a sentiment.
    sides = {label: polarity(label) for label in known}
    negative = [label for label, side in sides.items() if side is False]
    is_clear = len(negative) == 1 and (len(known) == 2 or True not in sides.values())
    return negative[0] if is_clear else None


def undirected(label: Any) -> Any:
    """The relation of a label such as ``Cause-Effect(e2,e1)``; any other label itself."""
    found = _DIRECTED.fullmatch(str(label))
    return found[1] if found else label


def ends_and_relation(ends: Sequence[T], label: Any) -> tuple[tuple[T, T], Any]:
    """A candidate's X and Y as the head and the tail, and its label without a direction."""
    relation = undirected(label)
    spelled = str(label).lower()
    is_turned = relation != label and spelled.rindex("e1") > spelled.rindex("e2")
    return ((ends[1], ends[0]) if is_turned else (ends[0], ends[1])), relation


def choose_positive(
    classes: Iterable[Any], named: Any = None, none: Any = None, later: Any = None
) -> Positive | None:
    """Of two classes, and None of more.

    An option has ``named`` one, ``none`` is known to mean "none", and a file lists one ``later``.
    """
    if len(pair := list(classes)) != 2:
        return None
    if named is not None and (found := class_like(named, pair)) is not None:
        return Positive(found, "as an option or the file says")
    if none is None or none not in pair:
        numbers = [number for number in map(as_number, pair) if number is not None]
        if len(numbers) == 2:
            return Positive(pair[numbers.index(max(numbers))], "the greater number")
        none = none_class(pair)
        if none is not None and polarity(pair[1 - pair.index(none)]) is False:
            none = None
    if none is not None:
        return Positive(pair[1 - pair.index(none)], "the other means none")
    ranks = [{True: 2, None: 1, False: 0}[polarity(label)] for label in pair]
    if ranks[0] != ranks[1]:
        return Positive(pair[ranks.index(max(ranks))], BY_NAMES)
    if later in pair:
        return Positive(later, "the later in the file's order of classes")
    return Positive(max(pair, key=str), BY_ALPHABET)


def output_of(classes: Sequence[Any], label: Any) -> tuple[int, int]:
    """The output of a classifier that speaks of a class, and the sign with which it speaks for it.

    Two classes share one output, which is positive for the second.
    """
    if label not in classes:
        raise InputError(f"the model has no class {label!r}; it has {classes}")
    position = classes.index(label)
    if len(classes) == 2:
        return 0, 1 if position == 1 else -1
    return position, 1


def class_like(label: Any, classes: list[Any]) -> Any:
    """The only class that the label matches, or None."""
    matches = _matches(label, classes, [])
    return classes[matches[0]] if len(matches) == 1 else None


def unknown_labels(y: Iterable[Any], classes: Iterable[Any]) -> list[Any]:
    """The labels that match no class, if they are few, and others do."""
    distinct, known = list(dict.fromkeys(y)), list(classes)
    unknown = [label for label in distinct if not _matches(label, known, distinct)]
    return unknown if len(unknown) < min(len(distinct), _MOST_UNKNOWN) else []


def match_labels(y: Iterable[Any], classes: Iterable[Any]) -> NDArray[Any]:
    """Respell labels as a model's ``classes``.

    A label goes to the class that is spelled alike, else to the only class of its polarity.
    So a model of TRUE and FALSE takes YES and NO, 1 and -1, or three-way entailment labels.
    Between numbers and names that is a guess, and a ``DataWarning`` says which way it went.
    Between 0 and 1 and the names of entailment, it is an error.
    """
    labels, known = list(y), list(classes)
    distinct = list(dict.fromkeys(labels))
    if are_placeholders(distinct, known):
        raise InputError(
            "the data has no labels: each is -1, which Hugging Face's test files have for none; "
            "if -1 is a class, name it with label_names (--label-names)"
        )
    position = {label: _position(label, known, distinct) for label in distinct}
    guesses = {
        label: known[at]
        for label, at in position.items()
        if (as_number(label) is None) != (as_number(known[at]) is None)
    }
    spellings = [*distinct, *known]
    is_signed = -1 in map(as_number, spellings)
    if guesses and not is_signed and any("entail" in _word(label) for label in spellings):
        raise InputError(
            f"the labels are {', '.join(map(str, distinct))} and the model's classes "
            f"{', '.join(map(str, known))}, and corpora number entailment either way: say which "
            "is which with label_names (--label-names); GLUE has 0=entailment,1=not_entailment"
        )
    if guesses:
        ways = ", ".join(f"{old!s} as {new!s}" for old, new in guesses.items())
        warnings.warn(
            f"the labels are taken as the model's classes thus: {ways}. Corpora number their "
            "classes either way (GLUE's RTE has 0 for entailment); label_names (--label-names) "
            "settles it",
            DataWarning,
            stacklevel=2,
        )
    array = classes if isinstance(classes, np.ndarray) else np.array(known)
    return array[np.array([position[label] for label in labels], dtype=np.intp)]


def are_placeholders(y: Iterable[Any], classes: Iterable[Any]) -> bool:
    """Whether every label is -1, and the model's classes are not just 1 and -1."""
    return set(map(as_number, set(y))) == {-1} and set(map(as_number, classes)) != {-1, 1}


def entailment_classes(classes: Iterable[Any], *, by_polarity: bool = False) -> list[Any] | None:
    """The classes of a pair that is entailed, and of one that merely is not; None if in doubt.

    True and false may mean other things, so they count only ``by_polarity``.
    """
    known = list(classes)
    roles = {_role(label): label for label in known}
    if len(known) == 3 and roles.keys() == {"e", "n", "c"}:
        return [roles["e"], roles["n"]]
    sides = {polarity(label): label for label in known}
    if len(known) != 2 or sides.keys() != {True, False} or "c" in roles:
        return None
    return [sides[True], sides[False]] if by_polarity or "entail" in _word(sides[True]) else None


def two_way_classes(y: Iterable[Any], classes: Iterable[Any]) -> dict[Any, Any] | None:
    """For a three-way NLI model and two-way labels, the label that each class counts as.

    It is None for any other model or labels. Neutral and contradiction both count as the
    negative label; ``match_labels(y, set(result.values()))`` then gives the truth.
    """
    known, labels = list(classes), list(dict.fromkeys(y))
    roles = [_role(name) for name in known]
    if len(known) != 3 or set(roles) != {"e", "n", "c"}:
        return None
    if all(map(_role, labels)) or are_placeholders(labels, known):
        return None
    by_side = {polarity(label): label for label in labels}
    if None in by_side or len(by_side) < len(labels):
        return None
    entailed = known[roles.index("e")]
    # Numbers are no names: they go through ``match_labels``, which says which way.
    positive, negative = (
        str(label) if label is not None and as_number(label) is None else default
        for label, default in (
            (by_side.get(True), "entailment"),
            (by_side.get(False), "not_entailment"),
        )
    )
    return {name: positive if name == entailed else negative for name in known}


def unified_spellings(counts: Counter[Label], as_text: bool = False) -> dict[Any, Any]:
    """The class of each spelling: a number if all are numbers, else its commonest spelling."""
    numbers = {label: n for label in counts if (n := as_number(label)) is not None}
    if all(isinstance(label, bool) for label in counts):
        return {label: label for label in counts}
    if as_text or len(numbers) < len(counts):
        commonest: dict[str | float, str] = {}
        return {
            label: commonest.setdefault(identity(label), str(label).strip())
            for label, _ in counts.most_common()
        }
    if all(n.is_integer() and abs(n) <= _LARGEST_EXACT_INTEGER for n in numbers.values()):
        return {label: int(number) for label, number in numbers.items()}
    return numbers


def identity(label: Any) -> str | float:
    """What the spellings of one class share."""
    number = None if _is_a_code(label) else as_number(label)
    return (
        unicodedata.normalize("NFKC", str(label)).strip().casefold() if number is None else number
    )


def are_codes(labels: Collection[Any]) -> bool:
    """Whether numbers name classes that would be lost as numbers, as 1.10 is beside 1.1 or 1.9."""
    spelled = [str(label).strip() for label in labels]
    fractions = [text.partition(".")[2] for text in spelled if "." in text]
    # Scores are padded to one length, as 3.800 and 5.000 are.
    are_padded = len(set(map(len, fractions))) == 1 or any(f.startswith("00") for f in fractions)
    numbers = [as_number(own) for own in set(map(identity, labels))]
    would_merge = len(set(numbers) - {None}) < len(numbers) - numbers.count(None)
    return would_merge or (any(map(_is_a_code, labels)) and not are_padded)


def _is_a_code(label: Any) -> bool:
    return isinstance(label, str) and bool(_CODE.fullmatch(label.strip()))


def _word(label: Any) -> str:
    return re.sub(r"[\s_-]", "", str(identity(label)))


def _role(label: Any) -> str | None:
    """The initial of entailment, neutral or contradiction."""
    return _NLI.get(_word(label))


def _matches(label: Any, classes: list[Any], labels: list[Any]) -> list[int]:
    """``labels`` are all those of its data."""
    if label in classes:
        return [classes.index(label)]
    matches = [at for at, known in enumerate(classes) if identity(known) == identity(label)]
    roles = [_role(known) for known in classes]
    if not matches and set(roles) == {"e", "n", "c"}:  # ANLI spells them e, n and c
        matches = [at for at, role in enumerate(roles) if role == _role(label)]
    means_none = not matches and label == none_class(labels)
    if means_none and (none := none_class(classes)) is not None:
        matches = [classes.index(none)]
    polarities = [polarity(known) for known in classes]
    if set(roles) == {"e", "c"} and _role(label) == "n" and _word(label) != "n":
        return matches  # neither entailed nor contradicted
    # Without this, a model of the grades 0 to 5 would take YES for its class 1.
    if not matches and None not in polarities:
        alike = [at for at, known in enumerate(polarities) if known is polarity(label)]
        matches = [at for at in alike if not _is_a_third_class(label, classes[at], classes, labels)]
    return matches


def _is_a_third_class(label: Any, known: Any, classes: list[Any], labels: list[Any]) -> bool:
    """Neutral is one way not to be entailed, but it is not negative; nor is -1 the 0 beside it."""
    numbers = set(map(as_number, labels)) - {None}
    if as_number(label) is not None and as_number(known) in numbers:
        return True
    are_sentiments = not _SENTIMENTS.isdisjoint(map(_word, [*classes, *labels]))
    if as_number(label) == 0:
        return are_sentiments and -1 in numbers
    return are_sentiments and not {_word(label), _word(known)}.isdisjoint(("neutral", "unknown"))


def _position(label: Any, classes: list[Any], labels: list[Any]) -> int:
    if len(matches := _matches(label, classes, labels)) != 1:
        how_many = "more than one" if matches else "none"
        raise InputError(
            f"the label {str(label)!r} matches {how_many} of the model's classes: "
            f"{', '.join(map(str, classes))}; label_names (--label-names) respells labels"
        )
    return matches[0]
