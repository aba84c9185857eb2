"""A dependency parse, whichever parser or file it came from, and its tree."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from relsvm.data.trees import Tree, spelled_head

# The name that an example gives a tree made by ``DependencyParse.tree``.
DEPENDENCY = "dependency"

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
