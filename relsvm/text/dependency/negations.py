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

# The rest of a phrase, and of its sentence. "Not just" and its like may also mean "not fair" or
# "not alone", so they need their "but".
_THEN = r"\w\S* ((?![.;!?] )\S+ ){0,30}"
_NO_MODAL = "(?<! ca )(?<! can )(?<! could )(?<! should )(?<! must )"
# Each begins at its negative word, in a text of lower-case words with a space after each.
_NOT_ONLY = {
    "ca": rf"no (només|sols|solament|únicament)|no \S+ només {_THEN}sinó (que )?també",
    "da": "ikke (kun|blot|bare)",
    "de": f"nicht (nur|bloß|lediglich)|nicht allein {_THEN}sondern auch",
    "el": rf"όχι μόνον?|δεν? \S+ μόνο {_THEN}αλλά και",
    "en": f"(not|n't) (only|merely|solely)|{_NO_MODAL}(not|n't) (just|simply) {_THEN}but",
    "es": "no (s[oó]lo|solamente|únicamente)|"
    rf"no \S+ (s[oó]lo|solamente) {_THEN}sino (que )?también",
    "fi": rf"ei (vain|ainoastaan|pelkästään)|ei \S+ (vain|ainoastaan) {_THEN}vaan myös",
    "fr": r"(non|pas|non pas|n[e'] (\S+ ){0,3}pas) (seulement|uniquement)",
    "hr": "(ne|nije|nisu) samo",
    "it": rf"non (solo|soltanto|solamente)|non \S+ (solo|soltanto) {_THEN}ma anche",
    "ja": "((?<=だけ で )|(?<=だけ で は )|(?<=ばかり で ))なく|(?<=のみ なら )ず",
    "ko": "((?<=뿐 )|(?<=뿐만 ))아니라",
    "lt": "ne (tik|vien)",
    "mk": "не само",
    "nb": "ikke (bare|kun)",
    "nl": f"niet (enkel|slechts)|niet alleen {_THEN}(maar|ook)",
    "pl": "nie (tylko|jedynie)",
    "pt": rf"não (só|apenas|somente)|não \S+ (só|apenas) {_THEN}mas também",
    "ro": rf"nu (numai|doar)|nu \S+ (numai|doar) {_THEN}ci și",
    "ru": "не только",
    "sl": "(ne|ni|niso) (samo|le|zgolj)",
    "sv": "inte (bara|endast|enbart)|utan (också|även)",
    "uk": "не (тільки|лише)",
    "zh": "不 (仅仅?|单单?|只|光|止)是?|不单[单是]?",
}
_IDIOMS = {code: re.compile(f"(?<= )(?=({words}) )") for code, words in _NOT_ONLY.items()}


def is_marked(token: Token) -> bool:
    """Whether the parser calls it negative."""
    return token.relation in _RELATIONS or any(mark in token.morphology for mark in _FEATURES)


def idioms_in(tokens: Sequence[Token], code: str) -> set[int]:
    """The positions of the negative words of "not only" and of "No. 1"."""
    forms = [token.form.lower().replace(" ", "_") for token in tokens]
    found = {
        at for at, form in enumerate(forms) if form == "no" and _means_number(tokens, at, code)
    }
    if idioms := _IDIOMS.get(code):
        text = f" {' '.join(forms)} "
        found |= {text.count(" ", 1, match.start()) for match in idioms.finditer(text)}
    return found


def _means_number(tokens: Sequence[Token], at: int, code: str) -> bool:
    """Of the word "no". It does in "the no 1 seed" and "No 10 said", but not in "no 2 dogs"."""
    following = "".join(token.form for token in tokens[at + 1 : at + 3])
    if re.match(r"\.\d", following):
        return True
    if code != "en" or not following[:1].isdigit():
        return False
    word, before = tokens[at], tokens[at - 1] if at else None
    if before and before.pos != "PUNCT" and (word.form == "No" or before.pos == "DET"):
        return True
    return not (word.relation == "det" and word.head > at + 1 and tokens[word.head].pos == "NOUN")


def negations_in(tokens: Sequence[Token], code: str, idioms: set[int]) -> set[int]:
    """Their positions. In a language outside ``LANGUAGES``, those that the parser marks."""

    def found(words: re.Pattern[str] | None) -> set[int]:
        return {at for at, t in enumerate(tokens) if words and words.fullmatch(t.form.lower())}

    certain = found(_WORDS.get(code))
    others = found(_AGREEING.get(code)) | {at for at, t in enumerate(tokens) if is_marked(t)}
    negative = (certain | others) - idioms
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


def may_negate(word: str, code: str) -> bool:
    """By its lower-case form alone, where there is no parse yet."""
    return any(own and own.fullmatch(word) for own in (_WORDS.get(code), _AGREEING.get(code)))
