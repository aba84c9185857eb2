"""Which column is the text and which the hypothesis: by their names, or else by their cells."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, product

from relsvm.data.wording import UNSPACED, is_question
from relsvm.formats.spellings import Spellings, plain

Sides = tuple[str | None, str | None]

# Earlier ones win.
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
# Any of these go together too. They have other uses, so they count only where nothing else does.
_TEXTS = "evidence passage context paragraph candidate answer premise document text sentence"
_HYPOTHESES = "hypothesis claim question query statement"
_PASSAGES = """contexts retrieved_contexts retrieval_context context passage passages evidence
knowledge document documents doc docs article"""
_CLAIMS = "claim hypothesis statement answer response actual_output summary"
_TREE_SUFFIXES = ("tree", "parse")
_FORESTS = ("trees", "tree", "parse")
SENTENCES = ("text", "sentence", "question")
_QUESTIONS = ("question", "qtext", "query")
_ONLY_A_PLACE = re.compile(r"(?:sentence|text|question)[1a]|1string|[0-9]+")
_UNSPACED = re.compile(f"[{UNSPACED}]")


def sides_by_name(names: Spellings, wanted_text: str | None, wanted: str | None) -> Sides:
    """A lone sentence or tree has no hypothesis, and unknown names give neither side."""
    if pair := known_sides(names, wanted_text, wanted):
        return pair
    if wanted_text is not None:
        return names.find(wanted_text) if wanted is None else None, None
    may_be_alone = wanted is None and not _has_half_a_pair(names)
    if may_be_alone and (alone := names.find(None, _FORESTS + SENTENCES)):
        return alone, None
    return next(chain(looser_sides(names, wanted), passage_sides(names, wanted)), (None, None))


def known_sides(
    names: Spellings, wanted_text: str | None, wanted: str | None
) -> tuple[str, str] | None:
    for suffix in (*_TREE_SUFFIXES, ""):
        for text_name, hypothesis_name in _PAIRS:
            text = names.find(wanted_text, [text_name + suffix])
            hypothesis = names.find(wanted, [hypothesis_name + suffix])
            if text is None or hypothesis is None or text == hypothesis:
                continue
            # One side that the user named goes with its own kind: sentences, or trees.
            if not suffix or holds_trees(text) == holds_trees(hypothesis):
                return text, hypothesis
    return None


def looser_sides(names: Spellings, wanted: str | None = None) -> Iterator[tuple[str, str]]:
    """Such as evidence and claim, the likeliest first. ``wanted`` names the hypothesis."""
    for suffix in (*_TREE_SUFFIXES, ""):
        for hypothesis_name, text_name in product(_HYPOTHESES.split(), _TEXTS.split()):
            if (hypothesis := names.find(wanted, [hypothesis_name + suffix])) is None:
                continue
            text = names.find(None, [text_name + suffix])
            if text and text != hypothesis and holds_trees(text) == holds_trees(hypothesis):
                yield text, hypothesis


def passage_sides(names: Spellings, wanted: str | None = None) -> Iterator[tuple[str, str]]:
    """A passage, and what is claimed of it. ``wanted`` names the claim."""
    for claim_name, passage_name in product(_CLAIMS.split(), _PASSAGES.split()):
        claim, passage = names.find(wanted, [claim_name]), names.find(None, [passage_name])
        if claim and passage and claim != passage:
            yield passage, claim


def holds_trees(column: str) -> bool:
    """Whether its name alone says that a column holds trees."""
    return plain(column).endswith((*_TREE_SUFFIXES, "trees"))


def names_a_hypothesis(column: str) -> bool:
    return plain(column) in _HYPOTHESES.split()


def names_questions(column: str) -> bool:
    return plain(column).startswith(_QUESTIONS)


def names_only_a_place(text_column: str) -> bool:
    """As sentence1 does, which says nothing of its role."""
    return bool(_ONLY_A_PLACE.fullmatch(plain(text_column)))


def asking_side(first: Iterable[object], second: Iterable[object]) -> int | None:
    """0 or 1, if most cells of just one of the two columns are questions."""
    asking = [at for at, cells in enumerate((first, second)) if _mostly_questions(cells)]
    return asking[0] if len(asking) == 1 else None


def is_prose(cells: Iterable[object], words: int) -> bool:
    """Whether most of these cells have that many words, or Chinese or Japanese characters."""
    texts = [cell if isinstance(cell, str) else "" for cell in cells if cell not in (None, "")]
    counts = (len(text.split()) + len(_UNSPACED.findall(text)) // 3 for text in texts)
    return 2 * sum(count >= words for count in counts) > len(texts)


def is_worded(cells: Iterable[object]) -> bool:
    """Whether most of these cells have a word without digits."""
    texts = [cell if isinstance(cell, str) else "" for cell in cells if cell not in (None, "")]
    return 2 * sum(any(map(str.isalpha, text.split())) for text in texts) > len(texts)


def _mostly_questions(cells: Iterable[object]) -> bool:
    found = [is_question(str(cell)) for cell in cells]
    return 2 * sum(found) > len(found)


def _has_half_a_pair(names: Spellings) -> bool:
    """Whether "text" lacks its hypothesis only because that is of another kind."""
    halves = ("hypothesis" + suffix for suffix in ("", *_TREE_SUFFIXES))
    return names.find(None, _FORESTS) is None and names.find(None, halves) is not None
