"""Who did what to whom, from spaCy's English and German labels or from Universal Dependencies."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from relsvm.data.dependencies import Token

AGENT, PATIENT = "agent", "patient"

_SUBJECTS = frozenset({"nsubj", "nsubjpass", "nsubj:pass", "sb"})
_OBJECTS = frozenset({"dobj", "obj", "oa"})
_MARKS_OF_PASSIVE = frozenset({"nsubjpass", "nsubj:pass", "auxpass", "aux:pass"})
_AGENT_PHRASES = frozenset({"agent", "sbp"})
_NOUN_OF_PHRASE = frozenset({"pobj", "nk"})
_RELATIVE_CLAUSES = frozenset({"relcl", "acl:relcl", "rc"})
# A verb with one of these and no subject takes the noun above it; with the next, that verb's own.
_ON_A_NOUN = frozenset({"acl", "amod", *_RELATIVE_CLAUSES})
_ON_A_VERB = frozenset({"conj", "cj", "cd", "xcomp", "advcl", "oc"})
_IN_THE_SAME_ROLE = frozenset({"conj", "cj", "cd", "appos", "app"})
_RELATIVE_PRONOUNS = frozenset({"who", "whom", "which", "that"})
# "A group of men sings" says that men sing.
COLLECTIVES = frozenset("group couple pair bunch crowd team lot number line herd pack".split())
# They hold both ways round.
SYMMETRIC = frozenset("meet marry resemble match equal border adjoin".split())
# Clauses under clauses, through which a subject is still looked for.
_DEEPEST = 8


class Role(NamedTuple):
    """The verb and its filler are positions among the tokens."""

    verb: int
    kind: str
    filler: int


class Syntax:
    """A parse, with each word's dependents."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self.relations = [token.relation.lower() for token in tokens]
        self.lemmas = [(token.lemma or token.form).lower() for token in tokens]
        # The last list, at -1, holds the roots.
        self.children: list[list[int]] = [[] for _ in range(len(tokens) + 1)]
        for at, token in enumerate(tokens):
            self.children[token.head].append(at)

    def dependents(self, head: int, relations: frozenset[str]) -> list[int]:
        return [at for at in self.children[head] if self.relations[at] in relations]

    def roles(self) -> set[Role]:
        """Read through passives, relative clauses, participles, conjunctions and appositions."""
        return {
            Role(verb, kind, filler)
            for verb, token in enumerate(self.tokens)
            if token.pos == "VERB"
            for kind, word in self._arguments(verb)
            for filler in self._with_equals(word)
        }

    def possible_roles(self) -> set[Role]:
        """Those that grammar leaves open: a piece of cake may be cake, and in "a man in a hat
        reading" the participle may belong to any noun above it."""
        found = {
            Role(verb, kind, noun)
            for verb, kind, filler in self.roles()
            for at in self.children[filler]
            if self.lemmas[at] == "of" and kind == PATIENT
            for noun in self.dependents(at, _NOUN_OF_PHRASE)
        }
        for verb, token in enumerate(self.tokens):
            is_finite = "VerbForm=Fin" in token.morphology or not token.morphology
            if token.pos != "VERB" or is_finite or self.dependents(verb, _SUBJECTS):
                continue
            kind, above = PATIENT if self.is_passive(verb) else AGENT, verb
            for _ in range(_DEEPEST):
                if (above := self.tokens[above].head) < 0:
                    break
                nouns = (above, *self.dependents(above, _SUBJECTS))
                found |= {Role(verb, kind, at) for noun in nouns for at in self._with_equals(noun)}
        return found

    def is_passive(self, verb: int) -> bool:
        if self.dependents(verb, _MARKS_OF_PASSIVE) or self._agents(verb):
            return True
        token, relation = self.tokens[verb], self.relations[verb]
        is_participle = "VerbForm=Part" in token.morphology and "Tense=Past" in token.morphology
        is_bare = not any(self.relations[at] in ("aux", *_OBJECTS) for at in self.children[verb])
        if not (is_participle and is_bare) or self.dependents(verb, _SUBJECTS):
            return False
        return self.is_passive(token.head) if relation == "conj" else relation != "oc"

    def _arguments(self, verb: int) -> Iterator[tuple[str, int]]:
        is_passive, subjects = self.is_passive(verb), self._subjects(verb)
        objects = [self._antecedent(at, verb) for at in self.dependents(verb, _OBJECTS)]
        noun = self.tokens[verb].head
        if self.relations[verb] in _RELATIVE_CLAUSES and not objects and noun not in subjects:
            # "The book she read" leaves its object out, unlike "the day when she read".
            own = (at for child in self.children[verb] for at in (child, *self.children[child]))
            objects = [] if any(self.lemmas[at].startswith("wh") for at in own) else [noun]
        yield from ((PATIENT if is_passive else AGENT, at) for at in subjects)
        yield from ((PATIENT, at) for at in objects)
        yield from ((AGENT, at) for at in self._agents(verb))

    def _subjects(self, verb: int) -> list[int]:
        for _ in range(_DEEPEST):
            if own := self.dependents(verb, _SUBJECTS):
                # Of two, as parsers give "that she read", the first is none.
                return [self._antecedent(own[-1], verb)]
            relation, verb = self.relations[verb], self.tokens[verb].head
            if relation in _ON_A_NOUN and verb >= 0:
                return [verb]
            if relation not in _ON_A_VERB or verb < 0:
                break
            if relation == "xcomp" and (controllers := self.dependents(verb, _OBJECTS)):
                return controllers
        return []

    def _agents(self, verb: int) -> list[int]:
        phrases = self.dependents(verb, _AGENT_PHRASES)
        named = [at for phrase in phrases for at in self.dependents(phrase, _NOUN_OF_PHRASE)]
        return named + self.dependents(verb, frozenset({"obl:agent"}))

    def _antecedent(self, word: int, verb: int) -> int:
        is_relative = (
            self.lemmas[word] in _RELATIVE_PRONOUNS
            or "PronType=Rel" in self.tokens[word].morphology
        )
        noun = self.tokens[verb].head
        return noun if is_relative and self.relations[verb] in _ON_A_NOUN and noun >= 0 else word

    def _with_equals(self, word: int) -> list[int]:
        found = [word]
        for at in found:
            found += self.dependents(at, _IN_THE_SAME_ROLE)
            for below in self.children[at] if self.lemmas[at] in COLLECTIVES else ():
                if self.lemmas[below] == "of" or self.relations[below] == "nmod":
                    found += self.dependents(below, _NOUN_OF_PHRASE) or [below]
        is_apposition = self.relations[word] in ("appos", "app") and self.tokens[word].head >= 0
        return found + [self.tokens[word].head] * is_apposition
