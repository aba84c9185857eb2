"""Whether a text asserts a clause, or puts it under a condition, a report or a doubt."""

from relsvm.text.dependency.roles import Syntax

CONDITION, REPORT, DOUBT = "condition", "report", "doubt"

_CLAUSES = frozenset({"ccomp", "xcomp", "csubj", "oc", "acl"})
_OPENERS = frozenset({"mark", "cp", "advmod", "prep", "case"})
_MODIFIERS = frozenset({"advmod", "aux", "mo"})
_CONJUNCTIONS = frozenset({"cc", "cd"})
_WORDS = {
    "en": {
        CONDITION: "if unless whether provided providing assuming supposing lest",
        # Those that do not commit the speaker, as "know" and "regret" do.
        REPORT: """say tell claim allege report state argue suggest insist announce believe think
            suppose assume suspect guess imagine dream hope wish expect fear doubt deny wonder ask
            pretend rumor rumour predict promise want plan try intend""",
        DOUBT: """perhaps maybe possibly probably presumably allegedly reportedly supposedly
            apparently seemingly hopefully arguably conceivably may might possible probable likely
            unlikely doubtful seem fail refuse""",
        "or": "or",
    },
    "de": {
        CONDITION: "wenn falls ob sofern",
        REPORT: "sagen behaupten berichten glauben denken meinen vermuten hoffen erwarten fürchten",
        DOUBT: "vielleicht möglicherweise wahrscheinlich vermutlich angeblich hoffentlich",
        "or": "oder",
    },
}
WORDS = {
    code: {stance: frozenset(words.split()) for stance, words in own.items()}
    for code, own in _WORDS.items()
}
# Clauses above a word that are looked at.
_HIGHEST = 32


def stances(syntax: Syntax, word: int, language: str) -> set[str]:
    """Those of the word's clause, and of the clauses that it is a part of."""
    found: set[str] = set()
    if (words := WORDS.get(language)) is None:
        return found
    lemmas, relations, below = syntax.lemmas, syntax.relations, None

    def is_conditional(verb: int) -> bool:
        # "In case" opens a condition too.
        openers = syntax.dependents(verb, _OPENERS)
        is_opened = any(syntax.tokens[at].form.lower() in words[CONDITION] for at in openers)
        return is_opened or (
            relations[verb] == "acl" and lemmas[syntax.tokens[verb].head] == "case"
        )

    for _ in range(_HIGHEST):
        children, head = syntax.children[word], syntax.tokens[word].head
        # What is said of a noun, or in an aside, holds whatever the clause above it does.
        is_main = below is None or relations[below] in (*_CLAUSES, "conj")
        conditions = (at for at in children if relations[at] in ("advcl", "mo") and is_main)
        if is_conditional(word) or any(map(is_conditional, conditions)):
            found.add(CONDITION)
        if is_main and any(
            lemmas[at] in words[DOUBT] for at in syntax.dependents(word, _MODIFIERS)
        ):
            found.add(DOUBT)
        if _is_an_alternative(syntax, word, words["or"]):
            found.add(DOUBT)
        if head < 0 or relations[word] in ("relcl", "acl:relcl", "rc"):
            break
        if relations[word] in _CLAUSES:
            above = {lemmas[at] for at in (head, *syntax.dependents(head, frozenset({"acomp"})))}
            found |= {stance for stance in (REPORT, DOUBT) if above & words[stance]}
        below, word = word, head
    return found


def _is_an_alternative(syntax: Syntax, word: int, disjunctions: frozenset[str]) -> bool:
    """Of verbs that "or" joins. It hangs on the first in spaCy's English, and else on the last."""
    members = [word, *syntax.dependents(word, frozenset({"conj"}))]
    joints = (at for member in members for at in syntax.dependents(member, _CONJUNCTIONS))
    is_verb = syntax.tokens[word].pos in ("VERB", "AUX")
    return is_verb and any(syntax.lemmas[at] in disjunctions for at in joints)
