"""Who did what to whom, from spaCy's own labels or from Universal Dependencies."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from relsvm.data.dependencies import Token

AGENT, PATIENT = "agent", "patient"
# The subject of a verb without an object may be either: "she cooks", "the rice cooks".
_LONE_SUBJECT = "subject"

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

_ACTIVE, _PASSIVE = "active", "passive"
# Elsewhere a passive may look just like an active, as it does in Japanese and Korean parses.
_VOICED_LANGUAGES = frozenset(
    "ca cs da de el es fi fr hr it lt nb nl nn no pl pt ro ru sl sv uk zh".split()
)
_AUXILIARIES = frozenset({"aux", "aux:tense", "cop"})
_OBLIQUES = frozenset({"obl", "obl:arg", "obl:mod", "iobj", "nmod", "nmod:prep"})
_PARTS_OF_A_NAME = frozenset({"nk", "pnc", "flat", "flat:name", "compound:nn", "name"})
_ON_A_COLLECTIVE = frozenset({"nmod", "ag", "pg", "mnr"})
_CHINESE_OBJECT_MARKERS = ("把", "将", "將")
# Each list serves all those languages.
_PASSIVE_AUXILIARIES = frozenset("ser ésser venire werden worden bli blive".split())
_PERFECT_AUXILIARIES = frozenset("haber haver ter avere avoir avea haben hebben ha have".split())
_MODALS = frozenset("können müssen dürfen sollen wollen mögen".split())
_REFLEXIVES = frozenset("se s' si sich zich sig seg się".split())
_OTHER_COLLECTIVES = frozenset(
    """gruppe paar menge reihe grupo grup groupe gruppo groep grupp grupa группа par pareja couple
    coppia multitud foule folla""".split()
)
_OTHER_SYMMETRIC = frozenset(
    """treffen begegnen heiraten ähneln gleichen rencontrer épouser incontrare sposare encontrar
    conocer ontmoeten trouwen träffa möta møde møte spotkać встретить встречать 遇见 遇到 会见 等于
    """.split()
)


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

    def settles(self, verb: int, kind: str) -> bool:
        """Whether a word that is not found in this role of the verb surely lacks it."""
        return self.lemmas[verb] not in SYMMETRIC

    def unlabelled_agents(self, verb: int) -> list[int]:
        """The words that may be the verb's agent, though the parse does not say so."""
        return []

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
            if self.lemmas[at] not in COLLECTIVES:
                continue
            for below in self.children[at]:
                if self.lemmas[below] == "of" or self.relations[below] == "nmod":
                    found += self.dependents(below, _NOUN_OF_PHRASE) or [below]
        is_apposition = self.relations[word] in ("appos", "app") and self.tokens[word].head >= 0
        return [*found, self.tokens[word].head] if is_apposition else found


class VoicedSyntax(Syntax):
    """For languages other than English, whose parsers may leave a passive unmarked.

    A verb has roles only if its voice can be read.
    """

    def __init__(self, tokens: Sequence[Token], language: str) -> None:
        super().__init__(tokens)
        self.language = language

    def possible_roles(self) -> set[Role]:
        """Also the other words of a name, and the members of a group."""
        found = super().possible_roles()
        for verb, kind, filler in self.roles():
            words = self.dependents(filler, _PARTS_OF_A_NAME)
            if self.lemmas[filler] in _OTHER_COLLECTIVES:
                for phrase in self.dependents(filler, _ON_A_COLLECTIVE):
                    words += [phrase, *self.dependents(phrase, _NOUN_OF_PHRASE)]
            found |= {Role(verb, kind, at) for word in words for at in self._with_equals(word)}
        return found

    def settles(self, verb: int, kind: str) -> bool:
        """Only where each use of the verb fills the role, since these languages leave words out."""
        lemma = self.lemmas[verb]
        uses = [at for at, own in enumerate(self.lemmas) if own == lemma]
        return lemma not in _OTHER_SYMMETRIC and all(
            kind in dict(self._arguments(at)) or (kind == AGENT and self.is_passive(at))
            for at in uses
        )

    def unlabelled_agents(self, verb: int) -> list[int]:
        """German "durch", Spanish "por" and the instrumental case also give a means or a cause."""
        if not self.is_passive(verb) or self._agents(verb):
            return []
        nouns = self.dependents(verb, _OBLIQUES)
        for above in self._verb_group(verb):
            for phrase in self.dependents(above, frozenset({"mo", "op"})):
                if self.lemmas[phrase] in ("von", "durch"):
                    nouns += self.dependents(phrase, _NOUN_OF_PHRASE)
        return [at for noun in nouns for at in self._with_equals(noun)]

    def is_passive(self, verb: int) -> bool:
        return self._voice(verb) == _PASSIVE

    def _arguments(self, verb: int) -> Iterator[tuple[str, int]]:
        voice, subjects, objects = self._voice(verb), self._subjects(verb), self._objects(verb)
        # A passive's subject beside an object is a recipient or an owner.
        if voice is None or len(subjects) > 1 or (voice == _PASSIVE and subjects and objects):
            return
        if voice == _PASSIVE:
            yield from ((PATIENT, at) for at in subjects)
            yield from ((AGENT, at) for at in self._agents(verb))
        else:
            yield from ((AGENT if objects else _LONE_SUBJECT, at) for at in subjects)
        yield from ((PATIENT, at) for at in objects)

    def _voice(self, verb: int) -> str | None:
        if self.language not in _VOICED_LANGUAGES or self._is_middle(verb):
            return None
        morphology = self.tokens[verb].morphology
        is_marked = "Voice=Pass" in morphology or self.dependents(verb, _MARKS_OF_PASSIVE)
        if is_marked or super()._agents(verb):
            return _PASSIVE
        auxiliaries = self._auxiliaries(verb)
        lemmas = {self.lemmas[at] for at in auxiliaries}
        is_participle = "VerbForm=Part" in morphology and "Tense=Pres" not in morphology
        if lemmas & _PASSIVE_AUXILIARIES:
            if is_participle:
                return _PASSIVE
            # "Wird verraten" is a future or a passive, and only an object tells which.
            return _ACTIVE if "VerbForm=Inf" in morphology and self._objects(verb) else None
        if is_participle and "Voice=Act" not in morphology:
            # "Ha detenido" is active, but "ha estado detenido" is not, and "ist gebrochen" may be.
            has_been = any("VerbForm=Part" in self.tokens[at].morphology for at in auxiliaries)
            return _ACTIVE if lemmas & _PERFECT_AUXILIARIES and not has_been else None
        # "Ist zu verhaften" is passive in meaning.
        return None if "sein" in lemmas else _ACTIVE

    def _is_middle(self, verb: int) -> bool:
        """Whether its subject may act or be acted on: "se vendió", and Chinese with 由."""
        for at in self.children[verb]:
            token = self.tokens[at]
            is_reflexive = token.form.lower() in _REFLEXIVES or "Reflex=Yes" in token.morphology
            if (is_reflexive and token.pos == "PRON") or self._has_case(at, "由"):
                return True
        return False

    def _verb_group(self, verb: int) -> list[int]:
        """The verb, and the auxiliaries and conjuncts above it whose subject it shares.

        In spaCy's German a verb hangs on its auxiliary, and so does the subject.
        """
        group = [verb]
        while len(group) < _DEEPEST and not self.dependents(verb, _SUBJECTS):
            relation, verb = self.relations[verb], self.tokens[verb].head
            if verb < 0:
                break
            is_under_auxiliary = relation in ("oc", "pd") and self._is_auxiliary(verb)
            if not is_under_auxiliary and relation not in ("conj", "cj", "cd"):
                break
            group.append(verb)
        return group

    def _is_auxiliary(self, word: int) -> bool:
        return self.tokens[word].pos == "AUX" or self.lemmas[word] in _MODALS

    def _auxiliaries(self, verb: int) -> list[int]:
        """Its own, or else those that it shares: "fue detenido y golpeado"."""
        found: list[int] = []
        for at in self._verb_group(verb):
            if found and self.tokens[at].pos == "CCONJ":
                break
            if at != verb and self._is_auxiliary(at):
                found.append(at)
            found += self.dependents(at, _AUXILIARIES | {"aux:pass"})
            if "VerbForm=Fin" in self.tokens[at].morphology or (found and at == verb):
                break
        return found

    def _subjects(self, verb: int) -> list[int]:
        top = self._verb_group(verb)[-1]
        after_marker = self._after(top, "被") + self._after(top, *_CHINESE_OBJECT_MARKERS)
        subjects = [at for at in self.dependents(top, _SUBJECTS) if at not in after_marker]
        noun = self.tokens[top].head
        if not subjects and self.relations[top] in _ON_A_NOUN and noun >= 0:
            return [noun] if self.is_passive(verb) else []
        return [self._antecedent(at, top) for at in subjects]

    def _objects(self, verb: int) -> list[int]:
        top, agents = self._verb_group(verb)[-1], self._agents(verb)
        objects = self.dependents(verb, _OBJECTS | {"obl:patient"})
        objects += self._after(verb, *_CHINESE_OBJECT_MARKERS)
        return [self._antecedent(at, top) for at in objects if at not in agents]

    def _agents(self, verb: int) -> list[int]:
        # The Spanish and Catalan parsers call an agent an object.
        objects = [at for at in self.dependents(verb, _OBJECTS) if self._has_case(at, "por", "per")]
        return super()._agents(verb) + objects + self._after(verb, "被")

    def _after(self, verb: int, *markers: str) -> list[int]:
        """The nouns between a Chinese marker and its verb, which the parser labels as subjects."""
        own = self.dependents(verb, frozenset({"auxpass", "aux:pass", "aux:ba"}))
        start = next((at for at in own if self.tokens[at].form in markers), verb)
        nouns = self.dependents(verb, _SUBJECTS | {"dep"})
        return [
            at
            for at in nouns
            if start < at < verb and self.tokens[at].pos in ("NOUN", "PROPN", "PRON")
        ]

    def _has_case(self, noun: int, *prepositions: str) -> bool:
        cases = self.dependents(noun, frozenset({"case"}))
        return any(self.tokens[at].form.lower() in prepositions for at in cases)
