"""A dependency parse, whichever parser or file it came from, and its tree."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from relsvm.data.trees import Node, Tree

# The name that an example gives a tree made by ``DependencyParse.tree``.
DEPENDENCY = "dependency"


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
        nodes = {
            at: Node(token.relation.lower(), [], names.get(at))
            for at, token in enumerate(tokens)
            if token.pos not in ("PUNCT", "SPACE") or at in heads
        }
        nodes[-1] = root = Node("ROOT")
        for at, token in enumerate(tokens):
            if at in nodes:
                word = Node((token.lemma or token.form).lower())
                nodes[at].children.append(Node(token.pos, [word], names.get(at)))
                nodes[token.head].children.append(nodes[at])
        return Tree(root if root.children else "")
