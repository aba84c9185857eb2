"""Which columns, or keys of a JSON record, hold what."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from relsvm.errors import InputError, LimitError
from relsvm.formats.limits import MAX_COLUMNS
from relsvm.formats.source import quoted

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
)
_TREE_SUFFIXES = ("tree", "parse")
_FORESTS = ("trees", "tree", "parse")
_LABELS = (
    *("label", "gold_label", "entailment_judgment", "entailment_label", "entailment", "quality"),
    *("is_duplicate", "class", "gold", "target", "labels", "value", "y"),
    *("score", "relatedness_score", "similarity"),
)
_IDS = ("id", "pair_id", "sentence_id", "uid", "guid", "idx", "index")
_GROUPS = ("group", "question_id", "qid", "query_id")


@dataclass(frozen=True)
class Columns:
    """The name of the column for each role. Without a hypothesis, ``text`` holds lone trees."""

    text: str | None = None
    hypothesis: str | None = None
    label: str | None = None
    id: str | None = None
    group: str | None = None

    def names(self) -> list[str]:
        roles = self.text, self.hypothesis, self.label, self.id, self.group
        return [name for name in roles if name is not None]


def find_columns(names: Sequence[str], wanted: Columns) -> Columns:
    """Give each role the column that the user wants, else the one with a known name.

    A role without such a column is None.
    """
    header = _Header(names)
    text, hypothesis = _find_sides(header, wanted)
    is_question = hypothesis is not None and _plain(hypothesis).startswith("question")
    is_answer = text is not None and not _plain(text).startswith("question")
    group = header.find(wanted.group, _GROUPS)
    if group is None and wanted.group is None and is_question and is_answer:
        group = header.find(None, ["question"]) or hypothesis
    label, id = header.find(wanted.label, _LABELS), header.find(wanted.id, _IDS)
    return Columns(text, hypothesis, label, id, group)


def holds_trees(column: str) -> bool:
    """Whether its name alone says that a column holds trees."""
    return _plain(column).endswith(_TREE_SUFFIXES)


def absent_columns(names: Sequence[str], wanted: Iterable[str | None]) -> str | None:
    """A message if a column that the user named is not among ``names``."""
    header = _Header(names)
    for name in wanted:
        if name is not None and header.find(name) is None:
            return f"no column {name!r} among {_listed(names)}"
    return None


def no_examples_in(names: Sequence[str], wanted: Columns) -> str:
    """Why these columns make no example."""
    return absent_columns(names, [wanted.text, wanted.hypothesis]) or (
        f"no text and hypothesis among the columns {_listed(names)}; call them text and "
        "hypothesis, or name them with the text and hypothesis column options"
    )


class _Header:
    def __init__(self, names: Sequence[str]) -> None:
        if len(names) > MAX_COLUMNS:
            raise LimitError(f"more columns than the limit of {MAX_COLUMNS:,}")
        self._spellings: dict[str, list[str]] = {}
        for name in names:
            self._spellings.setdefault(_plain(name), []).append(name)

    def find(self, wanted: str | None, known: Iterable[str] = ()) -> str | None:
        for candidate in known if wanted is None else [wanted]:
            found = self._spellings.get(_plain(candidate), [])
            if wanted in found:
                found = [name for name in found if name == wanted]
            if len(found) > 1:
                raise InputError(f"the columns {_listed(found)} have the same name")
            if found:
                return found[0]
        return None


def _find_sides(header: _Header, wanted: Columns) -> tuple[str | None, str | None]:
    for suffix in (*_TREE_SUFFIXES, ""):
        for text_name, hypothesis_name in _PAIRS:
            text = header.find(wanted.text, [text_name + suffix])
            hypothesis = header.find(wanted.hypothesis, [hypothesis_name + suffix])
            if text is None or hypothesis is None or text == hypothesis:
                continue
            # One side that the user named goes with its own kind: sentences, or trees.
            if not suffix or holds_trees(text) == holds_trees(hypothesis):
                return text, hypothesis
    return (header.find(wanted.text, _FORESTS) if wanted.hypothesis is None else None), None


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(quoted, names[:12])) + ", ..." * (len(names) > 12) or "(none)"
