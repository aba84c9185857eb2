"""The plain transitive clauses of an English sentence, and their wording in either voice."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from relsvm.data.dependencies import DependencyParse
from relsvm.text.dependency.language import Language
from relsvm.text.dependency.roles import AGENT, COLLECTIVES, PATIENT, SYMMETRIC, Syntax
from relsvm.text.dependency.stance import stances

# They may hold both ways round, or have no passive.
_UNFIT = SYMMETRIC.union(
    """be have get become join face touch kiss hug embrace fight share cross lack cost weigh
    seem""".split()
)
_IRREGULAR = {
    pair.partition(":")[0]: pair.rpartition(":")[2]
    for pair in """bear:borne beat:beaten bend:bent bite:bitten blow:blown break:broken
    bring:brought build:built buy:bought catch:caught choose:chosen cut dig:dug
    do:done draw:drawn drink:drunk drive:driven eat:eaten feed:fed feel:felt
    find:found fly:flown forget:forgotten give:given grow:grown hang:hung hear:heard
    hide:hidden hit hold:held hurt keep:kept know:known lay:laid lead:led leave:left
    lose:lost make:made pay:paid put read ride:ridden ring:rung run see:seen
    sell:sold send:sent set shake:shaken shoot:shot show:shown shut sing:sung
    spin:spun spread steal:stolen strike:struck sweep:swept swing:swung take:taken
    teach:taught tear:torn tell:told throw:thrown wear:worn win:won write:written""".split()
}
_WITHIN_A_NOUN = frozenset({"det", "amod", "compound", "nummod"})
# Other determiners, such as "few" and "every", say too much to be moved about.
_ARTICLES = frozenset({"a", "an", "the"})


class Noun(NamedTuple):
    words: str
    is_plural: bool


@dataclass(frozen=True)
class Clause:
    """``form`` is the verb as it stood. ``others`` are the nouns that have no role in it."""

    agent: Noun
    patient: Noun
    lemma: str
    form: str
    tense: str
    participle: str | None
    others: tuple[Noun, ...]

    def reversed(self) -> "Clause":
        return replace(self, agent=self.patient, patient=self.agent)

    def active(self) -> str:
        verb = self.form
        if self.tense == "progressive":
            verb = f"{self._be(self.agent)} {self.form}"
        elif self.tense == "present":
            verb = self.lemma if self.agent.is_plural else _third_person(self.lemma)
        return f"{self.agent.words} {verb} {self.patient.words}"

    def negated(self) -> str:
        verb = f"{'do' if self.agent.is_plural else 'does'} not {self.lemma}"
        if self.tense == "progressive":
            verb = f"{self._be(self.agent)} not {self.form}"
        elif self.tense == "past":
            verb = f"did not {self.lemma}"
        return f"{self.agent.words} {verb} {self.patient.words}"

    def passive(self) -> str:
        being = "being " if self.tense == "progressive" else ""
        verb = f"{self._be(self.patient)} {being}{self.participle}"
        return f"{self.patient.words} {verb} by {self.agent.words}"

    def _be(self, subject: Noun) -> str:
        return (("was", "were") if self.tense == "past" else ("is", "are"))[subject.is_plural]


def clauses_of(parse: DependencyParse, language: Language) -> Iterator[Clause]:
    """Those that it asserts, in the active voice, of one noun upon another."""
    syntax, tokens = Syntax(parse.tokens), parse.tokens
    is_asked = any(token.form == "?" for token in tokens)
    words = {token.form.lower() for token in tokens}
    if (
        is_asked
        or language.negations(tokens)
        or words & (language.limiting | language.generalising)
    ):
        return
    roles = sorted(syntax.roles())
    nouns = {
        at: noun
        for at, token in enumerate(tokens)
        if token.pos in ("NOUN", "PROPN") and syntax.relations[at] != "compound"
        if syntax.lemmas[at] not in COLLECTIVES
        if (noun := _noun(syntax, at))
    }
    for verb in dict.fromkeys(role.verb for role in roles):
        fillers = {role.filler: role.kind for role in roles if role.verb == verb}
        agent, patient = (
            next((at for at, own in fillers.items() if own == kind and at in nouns), None)
            for kind in (AGENT, PATIENT)
        )
        lemma, tense = syntax.lemmas[verb], _tense(syntax, verb)
        if agent is None or patient is None or not tense or lemma in _UNFIT:
            continue
        taken = [syntax.lemmas[at] for at in fillers]
        if len(set(taken)) == len(taken) and not stances(syntax, verb, "en"):
            others = tuple(noun for at, noun in nouns.items() if syntax.lemmas[at] not in taken)
            form, participle = tokens[verb].form.lower(), _participle(lemma, language)
            yield Clause(nouns[agent], nouns[patient], lemma, form, tense, participle, others)


def _noun(syntax: Syntax, head: int) -> Noun | None:
    tokens = syntax.tokens
    before = [at for at in syntax.children[head] if at < head]
    if any(
        syntax.relations[at] == "det" and tokens[at].form.lower() not in _ARTICLES for at in before
    ):
        return None
    is_plain = before == [*range(head - len(before), head)] and all(
        syntax.relations[at] in _WITHIN_A_NOUN for at in before
    )
    kept = [*before, head] if is_plain else [head]
    words = [t.form if t.pos == "PROPN" else t.form.lower() for t in map(tokens.__getitem__, kept)]
    article = ["the"] if not is_plain and tokens[head].pos == "NOUN" else []
    return Noun(" ".join(article + words), "Number=Plur" in tokens[head].morphology)


def _tense(syntax: Syntax, verb: int) -> str | None:
    """None for a verb that is not simply in the active: "will throw", "throws away"."""
    token = syntax.tokens[verb]
    helpers = {syntax.lemmas[at] for at in syntax.dependents(verb, frozenset({"aux", "prt"}))}
    if syntax.is_passive(verb) or helpers - {"be"}:
        return None
    if token.form.endswith("ing") and "VerbForm=Part" in token.morphology:
        return "progressive"
    if "VerbForm=Fin" not in token.morphology:
        return None
    return "past" if "Tense=Past" in token.morphology else "present"


def _participle(lemma: str, language: Language) -> str | None:
    """Of the regular spellings, the one that is a common word."""
    spellings = f"{lemma}{lemma[-1]}ed", f"{lemma.removesuffix('e')}ed", f"{lemma[:-1]}ied"
    known = [word for word in spellings if not language.is_rare(word)]
    return _IRREGULAR.get(lemma) or min(known, key=language.rarity, default=None)


def _third_person(lemma: str) -> str:
    if lemma.endswith("y") and lemma[-2:-1] not in "aeiou":
        return f"{lemma[:-1]}ies"
    return lemma + ("es" if lemma.endswith(("s", "x", "z", "ch", "sh", "o")) else "s")
