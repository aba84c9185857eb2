"""Runs of words that stand for one thing: WordNet's compounds, and names that have an acronym."""

from collections.abc import Iterator

from relsvm.text.constituency.lexicon import Entry, Lexicon
from relsvm.text.constituency.spelling import plain, word_set
from relsvm.text.constituency.syntax import Leaf, Syntax

_LONGEST_COMPOUND = 4
_LONGEST_NAME = 7
_NAME_JOINERS = word_set("of for and & the on")

Phrase = tuple[list[Leaf], Entry]


def phrases(syntax: Syntax, lexicon: Lexicon) -> Iterator[Phrase]:
    """Each phrase's content words, with an entry for the whole."""
    for first in syntax.content:
        run = syntax.words[first.position : first.position + _LONGEST_NAME]
        yield from _compounds(run[:_LONGEST_COMPOUND], lexicon)
        if not lexicon.separated(first.form):
            yield from _acronyms(run)


def _compounds(run: list[Leaf], lexicon: Lexicon) -> Iterator[Phrase]:
    wordnet = lexicon.wordnet
    if wordnet is None:
        return
    # A verb is inflected at its start, "took off"; a noun at its end, "post offices".
    category = "v" if run[0].category == "v" else "n"
    starts = wordnet.lemmas(run[0].form, "v") if category == "v" else [run[0].form]
    for form in starts:
        for length, last in enumerate(run[1:], 2):
            if form not in wordnet.compound_starts:
                break
            form += f"_{last.form}"
            if wordnet.lemmas(form, category):
                yield [w for w in run[:length] if w.category], lexicon.entry(form, category)


def _acronyms(run: list[Leaf]) -> Iterator[Phrase]:
    # The caret keeps an acronym from matching an ordinary word. A name holds its initials as
    # derived, not as a key, so that it does not match another name with the same initials.
    first = run[0]
    if first.spelling.isupper() and len(letters := plain(first.form)) > 1:
        yield [first], Entry(frozenset({f"^{letters}"}))
    members: list[Leaf] = []
    for word in run:
        if word.form in _NAME_JOINERS:
            continue
        if not word.category or not word.form[0].isalpha():
            return
        members = [*members, word]
        is_name = len(members) > 1 and all(member.spelling[0].isupper() for member in members)
        is_term = len(members) > 2 and word.chunk == first.chunk  # "chief executive officer"
        if is_name or is_term:
            initials = "".join(member.form[0] for member in members)
            yield members, Entry(frozenset(), derived=frozenset({f"^{initials}"}))
