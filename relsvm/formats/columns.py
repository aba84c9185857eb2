"""Which columns, or keys of a JSON record, hold what."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from relsvm.errors import InputError, LimitError
from relsvm.formats.limits import MAX_COLUMNS
from relsvm.formats.origin import quoted

# Names are compared without case, spaces or punctuation. Earlier ones win.
_PAIRS = (
    ("text", "hypothesis"),
    ("premise", "hypothesis"),
    ("sentence1", "sentence2"),
    ("sentence_A", "sentence_B"),
    ("#1 String", "#2 String"),
    ("answer", "question"),
    ("sentence", "question"),
    ("question1", "question2"),
    ("text1", "text2"),
    ("text_a", "text_b"),
    ("t", "h"),
    ("context", "hypothesis"),
    ("atext", "qtext"),
)
_TREE_SUFFIXES = ("tree", "parse")
_FORESTS = ("trees", "tree", "parse")
_SENTENCES = ("text", "sentence", "question")
_QUESTIONS = ("question", "qtext", "query")
_LABELS = (
    *("label", "gold_label", "entailment_judgment", "entailment_label", "entailment", "quality"),
    *("is_duplicate", "class", "gold", "target", "labels", "value", "y"),
    *("score", "relatedness_score", "similarity"),
)
_IDS = ("id", "pair_id", "sentence_id", "uid", "guid", "idx", "index")
_UNSPACED = re.compile("[\u3040-\u9fff]")
_GROUPS = ("group", "question_id", "qid", "query_id")


@dataclass(frozen=True)
class Columns:
    """The name of the column for each role. Without a hypothesis, ``text`` stands alone."""

    text: str | None = None
    hypothesis: str | None = None
    label: str | None = None
    id: str | None = None
    group: str | None = None
    features: tuple[str, ...] = ()

    def names(self) -> list[str]:
        roles = self.text, self.hypothesis, self.label, self.id, self.group, *self.features
        return [name for name in roles if name is not None]


NO_COLUMNS = Columns()


def find_columns(
    names: Sequence[str], wanted: Columns = NO_COLUMNS, remembered: Columns = NO_COLUMNS
) -> Columns:
    """Give each role the column that the user wants, else a model's, else one with a known name.

    A role without such a column is None.
    """
    spellings = Spellings(names)
    wanted = _with_remembered(spellings, wanted, remembered)
    text, hypothesis = _find_sides(spellings, wanted)
    questions = [side for side in (text, hypothesis) if _plain(side or "").startswith(_QUESTIONS)]
    group = spellings.find(wanted.group, _GROUPS)
    if group is None and wanted.group is None and hypothesis and len(questions) == 1:
        group = spellings.find(None, ["question"]) or questions[0]
    label, id = spellings.find(wanted.label, _LABELS), spellings.find(wanted.id, _IDS)
    features = tuple(filter(None, map(spellings.find, wanted.features)))
    if wanted.label is None and label in features:
        label = spellings.find(None, [n for n in _LABELS if spellings.find(n) not in features])
    return Columns(text, hypothesis, label, id, group, features)


def holds_trees(column: str) -> bool:
    """Whether its name alone says that a column holds trees."""
    return _plain(column).endswith((*_TREE_SUFFIXES, "trees"))


def spelled_as_in(names: Iterable[str], column: str) -> str:
    return next((name for name in names if _plain(name) == _plain(column)), column)


def is_prose(cells: Iterable[object], words: int) -> bool:
    """Whether most of these cells have that many words, or Chinese or Japanese characters."""
    texts = [cell if isinstance(cell, str) else "" for cell in cells if cell not in (None, "")]
    counts = (len(text.split()) + len(_UNSPACED.findall(text)) // 3 for text in texts)
    return 2 * sum(count >= words for count in counts) > len(texts)


def hypothesis_among(names: Sequence[str]) -> str | None:
    return Spellings(names).find(None, ["hypothesis"])


def absent_columns(names: Sequence[str], wanted: Iterable[str | None]) -> str | None:
    """A message if a column that the user named is not among ``names``."""
    spellings = Spellings(names)
    for name in wanted:
        if name is not None and spellings.find(name) is None:
            return f"no column {name!r} among {_listed(names)}"
    return None


def no_examples_in(names: Sequence[str], wanted: Columns) -> str:
    """Why these columns make no example."""
    return absent_columns(names, [wanted.text, wanted.hypothesis]) or (
        f"no text and hypothesis among the columns {_listed(names)}; call them text and "
        "hypothesis, or name them with text_column and hypothesis_column (--text-column, "
        "--hypothesis-column)"
    )


class Spellings:
    """Finds a column by a name that may differ in case, spaces and punctuation."""

    def __init__(self, names: Sequence[str]) -> None:
        if len(names) > MAX_COLUMNS:
            raise LimitError(f"more columns than the limit of {MAX_COLUMNS:,}")
        self._by_plain: dict[str, list[str]] = {}
        for name in names:
            self._by_plain.setdefault(_plain(name), []).append(name)

    def find(self, wanted: str | None, known: Iterable[str] = ()) -> str | None:
        for candidate in known if wanted is None else [wanted]:
            found = self._by_plain.get(_plain(candidate), [])
            if wanted in found:
                found = [name for name in found if name == wanted]
            if len(found) > 1:
                raise InputError(f"the columns {_listed(found)} have the same name")
            if found:
                return found[0]
        return None


def _find_sides(spellings: Spellings, wanted: Columns) -> tuple[str | None, str | None]:
    for suffix in (*_TREE_SUFFIXES, ""):
        for text_name, hypothesis_name in _PAIRS:
            text = spellings.find(wanted.text, [text_name + suffix])
            hypothesis = spellings.find(wanted.hypothesis, [hypothesis_name + suffix])
            if text is None or hypothesis is None or text == hypothesis:
                continue
            # One side that the user named goes with its own kind: sentences, or trees.
            if not suffix or holds_trees(text) == holds_trees(hypothesis):
                return text, hypothesis
    if wanted.hypothesis is not None or (not wanted.text and _has_half_a_pair(spellings)):
        return None, None
    return spellings.find(wanted.text, _FORESTS + _SENTENCES), None


def _has_half_a_pair(spellings: Spellings) -> bool:
    """Whether "text" lacks its hypothesis only because that is of another kind."""
    halves = ("hypothesis" + suffix for suffix in ("", *_TREE_SUFFIXES))
    return spellings.find(None, _FORESTS) is None and spellings.find(None, halves) is not None


def _with_remembered(spellings: Spellings, wanted: Columns, remembered: Columns) -> Columns:
    """Add a model's columns where this file has them, and the user names no others."""
    for roles in (("text", "hypothesis"), ("label",), ("id",), ("group",)):
        names = {role: getattr(remembered, role) for role in roles if not getattr(wanted, role)}
        if all(name is None or spellings.find(name) for name in names.values()):
            wanted = replace(wanted, **names)
    return replace(wanted, features=wanted.features or remembered.features)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(quoted, names[:12])) + ", ..." * (len(names) > 12) or "(none)"
