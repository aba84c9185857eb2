"""How a candidate's spans stand to the sentence's mentions, which blinding would else hide."""

from functools import lru_cache
from typing import NamedTuple

from relsvm.data.spans import Mention, Pieces, SpanPair


class _Standing(NamedTuple):
    words: str
    nesting: list[str]
    repetitions: list[int]  # where the other mentions with these words start


def facts_of(candidate: SpanPair) -> list[str]:
    """Two mentions of one name are seldom related, nor is a mention within a longer one."""
    ends = candidate.ends
    x, y = (_standing(candidate.text, end.pieces, candidate.mentions) for end in ends)
    facts = []
    if x.words == y.words:
        facts.append("X and Y are alike")
    elif x.words in y.words or y.words in x.words:
        facts.append("one's words are in the other")
    first, last = sorted(end.pieces[0][0] for end in ends)
    for name, own in (("X", x), ("Y", y)):
        facts += [f"{name} {nesting}" for nesting in own.nesting]
        others = (at for at in own.repetitions if at not in (first, last))
        ways = {"recurs between" if first < at < last else "recurs" for at in others}
        facts += [f"{name} {way}" for way in sorted(ways)]
    return facts


@lru_cache(maxsize=1024)  # which holds a sentence's mentions
def _standing(text: str, pieces: Pieces, mentions: tuple[Mention, ...]) -> _Standing:
    def words_of(own: Pieces) -> str:
        return " ".join(text[start:end] for start, end in own).casefold()

    words, start, end = words_of(pieces), pieces[0][0], pieces[-1][1]
    others = [mention.pieces for mention in mentions if mention.pieces != pieces]
    nesting = {
        "is within a mention": any(own[0][0] <= start and end <= own[-1][1] for own in others),
        "holds a mention": any(start <= own[0][0] and own[-1][1] <= end for own in others),
    }
    repetitions = [own[0][0] for own in others if words_of(own) == words]
    return _Standing(words, [name for name, holds in nesting.items() if holds], repetitions)
