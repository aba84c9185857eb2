"""Which words of a parse negate, such that "ne … pas" and its like count once."""

import re
from collections.abc import Sequence

from relsvm.data.dependencies import Token

_FEATURES = ("Polarity=Neg", "PronType=Neg")
_RELATIONS = frozenset({"neg", "ng", "advmod:neg"})


def _compiled(**patterns: str) -> dict[str, re.Pattern[str]]:
    return {code: re.compile("|".join(words.split())) for code, words in patterns.items()}


# Each of these is a negation, whether or not the parser marks it.
_WORDS = _compiled(
    ca="no sense",
    da="ikke ej ingen intet ingenting aldrig hverken uden",
    de="kein(e[mnrs]?|s|erlei|eswegs|esfalls)? nichts? nie niemals niemand(e[mns])? nirgend.+ "
    "ohne weder",
    el="δεν? μην? όχι χωρίς δίχως",
    en="no nobody noone none nothing nowhere neither nor without never not",
    es="no sin",
    fi="e(n|t|i|mme|tte|ivät)(k[äö])? äl(ä|kää) ilman",
    fr="ne n' sans",
    hr="ne nije ni(sam|si|smo|ste|su) nema(m|š|mo|te|ju)? neć(u|eš?|emo|ete) nemoj(mo|te)? bez",
    it="non senza",
    ja="[な無](い|かっ|く|けれ|し) ず ぬ",
    ko="안 못 .*[않없].* 아[니닌닐님닙냐녜].* 못[하한할함합해했].* "
    "안[되된될됨됩돼됐].* 마(세요|십시오|라)",
    lt="nebe ne nėra be",
    mk="не нема(м|ш|ме|те|ат|в|ше|а|л[аео]?)? немој(те)? без",
    nb="ikke ingen intet ingenting aldri h?verken uten",
    nl="niets? niks geen geenszins niemand nooit nimmer nergens zonder",
    pl="nie beze?",
    pt="não sem",
    ro="nu n- fără",
    ru="не нет нельзя безо?",
    sl="ne ni ni(sem|si|s[mv][ao]|st[ae]|so) brez",
    sv="inte ej icke ing(en|et|a|enting|enstans) aldrig varken utan",
    uk="не нема немає без",
    zh="[从并绝决毫尚永暂这也都还就]?[不没未].* 无 毫无 无[法需须人权力效关] [并绝]非 别 勿",
)
# In these languages a clause's further negative words only agree with its first. They are the
# ones listed here, and all others that the parser marks.
_AGREEING = _compiled(
    ca="ningú mai res tampoc ni",
    el="ούτε",
    es="nadie nada nunca jamás ningún ningun[ao] tampoco ni",
    fi="",
    fr="jamais rien aucune? ni",
    hr="",
    it="nessun[ao']? niente nulla mai né neanche nemmeno neppure",
    lt="ne(?!š[aėit]|rim).{3,}",
    mk="",
    nl="noch",
    pl="",
    pt="ninguém nada nunca jamais nenhuma? tampouco nem",
    ro="",
    ru="",
    sl="",
    uk="",
)
# What only looks like a negation, as found in "…,previous<word/TAG/relation,next,…".
_LOOKALIKES = _compiled(
    ca=r"\w<(mai|res)/",  # "ever" and "anything", unless they come first
    da="<uden/[^,]*,for,",
    es="<nada/VERB",
    fi="<ilman/NOUN",
    fr="(?<!personne)<n[e']/[^,]*,((?!pas,|plus,)[^,]+,){1,4}qu[e'],",
    it=r"\w<mai/",
    # "Must" and "may".
    ja="<な(けれ|く)/[^,]*,(ば|て,は),(な[らり]|いけ), "
    "(なけれ,ば|なく,て,は|か,も),(な[らり]|いけ|しれ)(,ませ)?<",
    ko="<안/NOUN <(아니면|끊임없|틀림없)",
    lt="<ne[^/]{3,}/(?!VERB|AUX|PART)[A-Z]",
    pl="<nie/PRON",
    pt="<nada/VERB",
    sv="<utan/[^,]*/cc,",
    # The first two are questions such as 是不是.
    zh=r"\b(\w+)<[不没]\1/ \b(\w+)<[不没]/[^,]*,\2, <(未来|没错|不得不) "
    "<不[错过仅但断久少管论同然禁如料幸安时已止只光锈]",
)
LANGUAGES = frozenset(_WORDS)


def is_marked(token: Token) -> bool:
    """Whether the parser calls it negative."""
    return token.relation in _RELATIONS or any(mark in token.morphology for mark in _FEATURES)


def negations_in(tokens: Sequence[Token], code: str) -> set[int]:
    """Their positions. In a language outside ``LANGUAGES``, those that the parser marks."""

    def found(words: re.Pattern[str] | None) -> set[int]:
        return {at for at, t in enumerate(tokens) if words and words.fullmatch(t.form.lower())}

    certain = found(_WORDS.get(code))
    others = found(_AGREEING.get(code)) | {at for at, t in enumerate(tokens) if is_marked(t)}
    negative = certain | others
    if lookalikes := _LOOKALIKES.get(code):
        negative = {at for at in negative if not lookalikes.search(_in_context(tokens, at))}
    if code not in _AGREEING:
        return negative
    subjected = {token.head for token in tokens if "subj" in token.relation}
    counted: set[int] = set()
    negated: set[int] = set()
    for at in sorted(negative, key=lambda at: (at not in certain, at)):
        line = _up_to_clause(tokens, at, subjected)
        if at in certain or negated.isdisjoint(line):
            counted.add(at)
            # "Without" negates only its phrase.
            negated.update(line[:2] if tokens[at].pos == "ADP" else line)
    return counted


def _in_context(tokens: Sequence[Token], at: int) -> str:
    before = ",".join(token.form.lower() for token in tokens[max(at - 5, 0) : at])
    after = "".join(f"{token.form.lower()}," for token in tokens[at + 1 : at + 6])
    token = tokens[at]
    return f"{before}<{token.form.lower()}/{token.pos}/{token.relation},{after}"


def _up_to_clause(tokens: Sequence[Token], at: int, subjected: set[int]) -> list[int]:
    """The word, and those above it as far as the head of its clause."""
    line = [at]
    while at not in subjected and (token := tokens[at]).head >= 0:
        if token.pos == "VERB" and token.relation != "xcomp":
            break
        line.append(at := token.head)
    return line
