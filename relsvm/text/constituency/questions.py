"""Whether the text offers the kind of thing that a question asks for."""

from collections.abc import Callable
from itertools import zip_longest

from relsvm.text.constituency.anchors import Anchoring
from relsvm.text.constituency.lexicon import Entry
from relsvm.text.constituency.spelling import MONTHS, idf, plain, word_set
from relsvm.text.constituency.syntax import Leaf
from relsvm.text.constituency.wordnet import PEOPLE, PLACES

_WH_WORDS = word_set("who whom whose when where what which how why")
_EMPTY_NOUNS = word_set("name kind type sort style form")
_TIME_NOUNS = word_set("year years date day month time century decade")
_AMOUNT_NOUNS = word_set(
    "age amount area cost depth distance height length limit number percent percentage population "
    "price rate revenue salary size speed temperature value weight width"
)
_MONTHS = word_set(MONTHS)
_MOST_CLUES = 32

Test = Callable[[Leaf, Entry], bool]


def question_features(anchoring: Anchoring) -> dict[str, float]:
    """All are 0 unless the hypothesis is a question, which its proposed answer may follow."""
    words = anchoring.hypothesis.words
    end = next((word.position for word in words if word.form == "?"), len(words))
    question = words[:end]
    wh = _wh_word(question, is_marked=end < len(words))
    if wh is None:
        return {"answer_type": 0.0, "answer_nearness": 0.0, "definition": 0.0}
    asked = [word for word in question if word.category]
    known = {key for word in asked for key in anchoring.entries[word].keys}
    proposed = [word for word in words[end:] if word.category]
    pool = [anchoring.firm[w] for w in proposed if w in anchoring.firm]
    fits = _expected_type(wh, question[wh.position + 1 :], anchoring)
    answers = [
        word
        for word in (pool if proposed else anchoring.text.content)
        if known.isdisjoint(anchoring.entries[word].keys) and fits(word, anchoring.entries[word])
    ]
    topics = [anchoring.firm[word] for word in asked if word in anchoring.firm]
    return {
        "answer_type": float(bool(answers)),
        "answer_nearness": _nearness(answers, asked[:_MOST_CLUES], anchoring),
        "definition": float(
            any(w.role == "subject" and w.governor and w.governor.is_copula for w in topics)
        ),
    }


def _wh_word(question: list[Leaf], is_marked: bool) -> Leaf | None:
    if question and question[0].form == "name":
        return question[0]
    if not is_marked:
        # Typed questions often lack their mark, but "When it rains, ..." has a full stop.
        question = [] if question and question[-1].form == "." else question[:2]
    return next((word for word in question if word.form in _WH_WORDS), None)


def _nearness(answers: list[Leaf], asked: list[Leaf], anchoring: Anchoring) -> float:
    """The share of the question that lies close to the best placed answer."""
    clues = [(idf(word.form), anchoring.firm[word]) for word in asked if word in anchoring.firm]
    if not answers or not clues:
        return 0.0
    best = max(sum(weight / max(1, w.distance(a) / 2) for weight, w in clues) for a in answers)
    return best / sum(idf(word.form) for word in asked)


def _expected_type(wh: Leaf, rest: list[Leaf], anchoring: Anchoring) -> Test:
    if wh.form.startswith("who"):
        return _is_person
    if wh.form == "when":
        return _is_date
    if wh.form == "where":
        return _is_place
    if wh.form == "how":
        asks_degree = any(w.category in ("a", "r") or w.form in ("many", "much") for w in rest[:1])
        return _is_amount if asks_degree else _is_thing
    focus = None if wh.form == "why" else _focus(rest)
    if focus is None:
        return _is_thing
    if focus.form in _TIME_NOUNS:
        return _is_date
    if focus.form in _AMOUNT_NOUNS:
        return _is_amount
    kind = anchoring.entries[focus]

    def is_of_kind(word: Leaf, entry: Entry) -> bool:
        return bool(entry.kinds & kind.senses) or (kind.topic == PEOPLE and _is_person(word, entry))

    return is_of_kind


def _focus(words: list[Leaf]) -> Leaf | None:
    """The noun that names the answer's kind: "river" in "what is the longest river in Asia"."""
    for word, following in zip_longest(words, words[1:]):
        if word.form in ("do", "does", "did") or word.category == "v":
            return None
        is_modifier = following is not None and following.tag.startswith(("NN", "POS"))
        is_noun = word.category and word.tag in ("NN", "NNS") and word.form not in _EMPTY_NOUNS
        if is_noun and not is_modifier:
            return word
    return None


def _is_year(word: Leaf) -> bool:
    digits = word.form.removesuffix("s")
    return len(digits) == 4 and digits.isdigit() and "1000" <= digits <= "2100"


def _is_date(word: Leaf, entry: Entry) -> bool:
    is_month = word.is_name and plain(word.form) in _MONTHS
    return is_month or _is_year(word) or word.form == "century"


def _is_amount(word: Leaf, entry: Entry) -> bool:
    return (word.tag == "CD" or entry.value is not None) and not _is_year(word)


def _is_person(word: Leaf, entry: Entry) -> bool:
    return word.is_name and (not entry.senses or (entry.is_individual and entry.topic == PEOPLE))


def _is_place(word: Leaf, entry: Entry) -> bool:
    return word.is_name and entry.is_individual and entry.topic in PLACES


def _is_thing(word: Leaf, entry: Entry) -> bool:
    return word.category == "n"
