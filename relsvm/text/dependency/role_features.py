"""Whether a text agrees with a hypothesis on who did what, and asserts it."""

from relsvm.text.dependency.alignment import Alignment
from relsvm.text.dependency.roles import AGENT, Role
from relsvm.text.dependency.stance import CONDITION, DOUBT, REPORT, stances
from relsvm.text.dependency.words import Analysis

REVERSED, REPLACED, MISSING = "roles_reversed", "role_replaced", "role_missing"
_UNDER = {stance: f"under_{stance}" for stance in (CONDITION, REPORT, DOUBT)}
ROLE_FEATURES = (REVERSED, REPLACED, MISSING, *_UNDER.values())


def role_features(alignment: Alignment) -> dict[str, float]:
    """A word of the hypothesis stands for its anchor's lemma.

    Roles decide where little else differs, so each feature is 0, or else falls steeply from 1 with
    the share of the hypothesis's content words that the text lacks.
    """
    text, hypothesis = alignment.text, alignment.hypothesis
    anchored = {hypothesis.content[h]: text.content[t] for h, t in alignment.anchors.items()}
    found = set()
    for verb, kind, filler in hypothesis.roles:
        if verb in anchored and filler in anchored:
            found.add(_fate(Role(anchored[verb], kind, anchored[filler]), text))
    language = text.language.code
    for rank, governor in enumerate(hypothesis.governors):
        if governor < 0 and (word := hypothesis.content[rank]) in anchored:
            own = stances(hypothesis.syntax, word, language)
            found |= {_UNDER[s] for s in stances(text.syntax, anchored[word], language) - own}
    value = round(float(alignment.equal.any(axis=0).mean()) ** 4, 4) if found - {None} else 0.0
    return {name: value * (name in found) for name in ROLE_FEATURES}


def _fate(role: Role, text: Analysis) -> str | None:
    """Of one role of the hypothesis, among those that its verb has in the text."""
    tokens, lemmas = text.parse.tokens, text.syntax.lemmas
    if tokens[role.verb].pos != "VERB" or not text.syntax.settles(role.verb, role.kind):
        return None

    def of_the_verb(roles: set[Role]) -> list[Role]:
        return [own for own in roles if lemmas[own.verb] == lemmas[role.verb]]

    stated = of_the_verb(text.roles)
    holders = [own.filler for own in stated if own.kind == role.kind]
    candidates = holders + (text.syntax.unlabelled_agents(role.verb) if role.kind == AGENT else [])
    # A pronoun may stand for anyone.
    if any(lemmas[at] == lemmas[role.filler] or tokens[at].pos == "PRON" for at in candidates):
        return None
    if candidates and any(lemmas[own.filler] == lemmas[role.filler] for own in stated):
        return REVERSED
    possible = of_the_verb(text.possible_roles)
    if any(own.kind == role.kind and lemmas[own.filler] == lemmas[role.filler] for own in possible):
        return None
    return REPLACED if holders else MISSING
