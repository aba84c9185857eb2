"""What an example says, for a reader."""

import re
import unicodedata
from collections.abc import Sequence

from relsvm.data.examples import AnyExample, Example, Pair, SentencePair
from relsvm.data.passages import read_columns
from relsvm.data.spans import is_candidate, span_pair_of

# The characters of Chinese and Japanese, which put no spaces between words.
UNSPACED = r"\u3040-\u9fff"
# A word, a Chinese or Japanese character, or a mark of punctuation.
WORD = re.compile(rf"[{UNSPACED}]|\w+(?:['’]\w+)*|[^\w\s]")
# Fewer distinct sentences may share a word by chance, or a name.
_ENOUGH_TO_TELL = 20
_SIDES = ("text", "hypothesis")
_ASKS = re.compile(r".*[?？؟]|(?:wh(?:at|o|om|ose|ich|en|ere|y)|how)\b[^.!]*", re.I | re.S)
_FINAL_STOP = re.compile(r"[.。]$")
# As ``SpanPair.with_marks`` writes them.
MARK = re.compile(r"(</?e[12]>)")


def words_of_all(examples: Sequence[Example]) -> list[str]:
    """Those that every text has, or every hypothesis, in lower case. A model file keeps them."""
    columns, found = [read_columns(example) for example in examples], set[str]()
    for side in _SIDES:
        distinct = {str(own.get(side, "")).lower() for own in columns}
        if len(distinct) >= _ENOUGH_TO_TELL:
            found |= set.intersection(*(set(WORD.findall(own)) for own in distinct))
    return sorted(found)


def sentences_of(example: AnyExample) -> dict[str, str]:
    """By caption: the sentences as they were written, or else the words of the trees."""
    if candidate := span_pair_of(example):
        return {"sentence": candidate.with_marks()}
    sides = _SIDES if isinstance(example, Pair | SentencePair) else _SIDES[:1]
    if not isinstance(example, Example):
        return {side: str(getattr(example, side)) for side in sides}
    if len(example.trees) == 2 and not example.tree_names:  # a pair of SVM-light-TK's
        sides = _SIDES
    columns = example.columns or {}
    kept = {side: columns[side] for side in _SIDES if isinstance(columns.get(side), str)}
    # A lone example's further trees are other views of the same sentence.
    trees = zip(("sentence",) if is_candidate(example) else sides, example.trees, strict=False)
    return {side: " ".join(tree.words()) for side, tree in trees} | kept


def plain_sentences(example: AnyExample) -> tuple[str, ...]:
    """Its sentences, apart from case, spaces and a final stop, for finding repeats."""
    texts = (unicodedata.normalize("NFKC", t).casefold() for t in sentences_of(example).values())
    return tuple(_FINAL_STOP.sub("", "".join(text.split())) for text in texts)


def without_marks(sentence: str) -> str:
    return MARK.sub("", sentence)


def is_question(text: str) -> bool:
    return bool(_ASKS.fullmatch(text.strip().strip('"')))
