"""What the linker needs to know of one parsed text, worked out once for all its pairs."""

from collections import Counter
from functools import cached_property
from itertools import pairwise

import numpy as np

from relsvm.data.dependencies import DependencyParse, Token
from relsvm.text.dependency.language import Language
from relsvm.text.dependency.roles import Role, Syntax, VoicedSyntax
from relsvm.text.encoder import TextVectors

CONTENT_TAGS = frozenset({"NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM"})
_NO_WORD_TAGS = frozenset({"PUNCT", "SPACE"})


class Analysis:
    """A text's words. Lists named for content words have an item for each of ``content``."""

    def __init__(
        self, parse: DependencyParse, language: Language, vectors: TextVectors | None
    ) -> None:
        self.parse, self.language = parse, language
        tokens = parse.tokens
        lemmas = [(token.lemma or token.form).lower() for token in tokens]
        words = [at for at, token in enumerate(tokens) if token.pos not in _NO_WORD_TAGS]
        negations = language.negations(tokens).intersection(words)
        self.lemmas = [lemmas[at] for at in words]
        self.lemma_counts = Counter(self.lemmas)
        self.bigrams = set(pairwise(self.lemmas))
        self.negations = len(negations)
        self.ends_in_punctuation = bool(tokens) and tokens[-1].pos == "PUNCT"

        negative = negations | language.idioms(tokens)
        self.content = [
            at
            for at in words
            if tokens[at].pos in CONTENT_TAGS
            and not language.only_negates(tokens[at], at in negative)
        ]
        content = [tokens[at] for at in self.content]
        self.content_lemmas = [lemmas[at] for at in self.content]
        self.content_forms = [token.form.lower() for token in content]
        self.tags = ["NUM" if _is_number(token) else token.pos for token in content]
        self.relations = [token.relation for token in content]
        self.rarities = np.array([language.rarity(form) for form in self.content_forms])
        ranks = {at: rank for rank, at in enumerate(self.content)}
        # The nearest content word above each, as its rank in ``content``, or -1.
        self.governors = [_governor(tokens, at, ranks) for at in self.content]
        self.negated = {ranks.get(at, _governor(tokens, at, ranks)) for at in negations}
        downward = _downward(tokens, negations, language)
        self.downward = np.array([downward[at] for at in self.content], dtype=bool)
        self.disjunctions = sum(lemma in language.disjunctions for lemma in self.lemmas)
        self.word_vectors = None if vectors is None else vectors.words[self.content]
        self.text_vector = None if vectors is None else vectors.text

    @cached_property
    def syntax(self) -> Syntax:
        if self.language.version > 2 and self.language.code != "en":
            return VoicedSyntax(self.parse.tokens, self.language.code)
        return Syntax(self.parse.tokens)

    @cached_property
    def roles(self) -> set[Role]:
        return self.syntax.roles()

    @cached_property
    def possible_roles(self) -> set[Role]:
        return self.syntax.possible_roles()


def _is_number(token: Token) -> bool:
    return token.pos == "NUM" or "NumType=Card" in token.morphology or token.form[:1].isdigit()


def _downward(tokens: tuple[Token, ...], negations: set[int], language: Language) -> list[bool]:
    """Whether each token lies under an odd number of negations and their like."""
    forms = [token.form.lower() for token in tokens]
    phrases = {
        at if tokens[at].pos == "PRON" and tokens[at].relation != "det" else tokens[at].head
        for at, form in enumerate(forms)
        if form in language.generalising
    }
    downward, after = [], False
    for at, form in enumerate(forms):
        inside, above = False, at
        while phrases and above >= 0:
            inside, above = inside ^ (above in phrases), tokens[above].head
        downward.append(after ^ inside)
        after ^= at in negations or form in language.limiting
        after ^= at > 0 and f"{forms[at - 1]}_{form}" in language.limiting
    return downward


def _governor(tokens: tuple[Token, ...], at: int, ranks: dict[int, int]) -> int:
    at = tokens[at].head
    while at >= 0 and at not in ranks:
        at = tokens[at].head
    return ranks.get(at, -1)
