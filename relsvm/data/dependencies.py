"""A dependency parse, whichever parser or file it came from, and its tree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from relsvm.data.trees import Tree, spelled_head
from relsvm.errors import InputError

# The name that an example gives a tree made by ``DependencyParse.tree``.
DEPENDENCY = "dependency"
# The column of such an example that lists the words which its parse marked as negative.
NEGATIVE_WORDS = "negative_words"
# With CONJ of their first version, and spaCy's SPACE.
_UNIVERSAL_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ CONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SPACE SYM VERB "
    "X".split()
)
NEEDS_UNIVERSAL_TAGS = (
    "no universal part-of-speech tags (UPOS, spaCy's pos_), and without them no word can be "
    "linked: tag them with a pipeline that gives those, or give the sentences as text"
)

_head = lru_cache(maxsize=8192)(spelled_head)


class Token(NamedTuple):
    """``head`` is a position among the tokens, from 0, or -1 for a sentence's root.

    ``pos`` is the universal tag, and ``morphology`` is spelled ``Number=Sing|Polarity=Neg``.
    """

    form: str
    lemma: str
    pos: str
    head: int
    relation: str
    morphology: str = ""
    space_after: bool = True


@dataclass(frozen=True, slots=True)
class DependencyParse:
    """One text of one or more sentences.

    Parameters
    ----------
    tokens : tuple of Token
    """

    tokens: tuple[Token, ...]

    def __str__(self) -> str:
        return "".join(token.form + " " * token.space_after for token in self.tokens).rstrip()

    def tree(self, placeholders: Mapping[int, str] | None = None) -> Tree:
        """Under ``ROOT``, a word is ``(relation left… (POS lemma) right…)``; no punctuation.

        ``placeholders`` names the linked tokens by their positions.
        """
        tokens, names = self.tokens, placeholders or {}
        heads = {token.head for token in tokens}
        # What each phrase holds: text, and the positions of the phrases below it.
        parts: dict[int, list[str | int]] = {
            at: ["(" + _head(token.relation.lower(), names.get(at), False)]
            for at, token in enumerate(tokens)
            if token.pos not in ("PUNCT", "SPACE") or at in heads
        }
        parts[-1] = ["(ROOT"]
        for at, token in enumerate(tokens):
            if at in parts:
                word = _head((token.lemma or token.form).lower(), None, True)
                parts[at].append(f"({_head(token.pos, names.get(at), False)}({word}))")
                parts[token.head].append(at)
        spelled: list[str] = []
        pending: list[str | int] = [-1] if parts[-1][1:] else []
        while pending:
            if isinstance(part := pending.pop(), str):
                spelled.append(part)
            else:
                pending += [")", *reversed(parts[part])]
        return Tree("".join(spelled))


def has_universal_tags(tokens: Sequence[Token]) -> bool:
    """Judged by the first and the last word, and else by most, since other sets share a few."""
    if not tokens or (tokens[0].pos in _UNIVERSAL_TAGS and tokens[-1].pos in _UNIVERSAL_TAGS):
        return True
    return 2 * sum(token.pos in _UNIVERSAL_TAGS for token in tokens) >= len(tokens)


def check_universal_tags(text: Sequence[Token], hypothesis: Sequence[Token]) -> None:
    for side, tokens in (("text", text), ("hypothesis", hypothesis)):
        if not has_universal_tags(tokens):
            raise InputError(f"the words of the {side} have {NEEDS_UNIVERSAL_TAGS}")
