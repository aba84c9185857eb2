"""A rule in words, and where an example has it."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from relsvm.data.examples import Example
from relsvm.data.representations import named_trees
from relsvm.data.spans import is_candidate
from relsvm.data.trees import Node
from relsvm.explain.excerpts import Excerpt, Placed, of_candidate, placed
from relsvm.reference.rules import occurrences, own_word, sides_of

_NAMES = {
    "subject": "nsubj sb csubj",
    "passive subject": "nsubjpass nsubj:pass",
    "object": "dobj obj oa",
    "indirect object": "dative iobj da",
    "by-phrase": "agent obl:agent sbp",
    "prepositional phrase": "prep obl nmod PP mnr",
    "noun after a preposition": "pobj",
    "determiner": "det DET DT",
    "adjective": "amod acomp ADJ JJ ADJP",
    "adverb": "advmod npadvmod ADV RB ADVP",
    "auxiliary": "aux AUX MD cop",
    "passive auxiliary": "auxpass aux:pass",
    "negation": "neg ng",
    "number": "nummod NUM CD",
    "compound part": "compound",
    "possessor": "poss nmod:poss PRP$",
    "complement": "attr ccomp xcomp oprd pcomp",
    "conjunct": "conj cj",
    "conjunction": "cc mark CCONJ SCONJ CC",
    "apposition": "appos app",
    "relative clause": "relcl acl:relcl rc",
    "participle clause": "acl",
    "adverbial clause": "advcl",
    "particle": "prt PART RP",
    "dummy subject": "expl EX",
    "clause": "root ROOT S S1 SBAR",
    "noun": "NOUN NN NNS",
    "name": "PROPN NNP NNPS",
    "pronoun": "PRON PRP",
    "verb": "VERB VB VBD VBG VBN VBP VBZ",
    "preposition": "ADP IN case",
    "noun phrase": "NP",
    "verb phrase": "VP",
}
NAMES = {label: name for name, labels in _NAMES.items() for label in labels.split()}
# Words off a path without which it does not read as a phrase.
_OF_PASSIVES = frozenset({"auxpass", "aux:pass"})
_HELPERS = _OF_PASSIVES | {"aux", "cop", "prt", "case", "expl"}
_LONE = re.compile(r"only in the (text|hypothesis): (.*)", re.DOTALL)
_ADDED = re.compile(r"added as (\S+): (.*)", re.DOTALL)
_CHILD = r"(?: ((?:\\.|[^\s()\[′])+)(?:\((.*)\)|(\[[XY]\])|′)?)?"
_EDIT = re.compile(rf"\[X\]\(…{_CHILD}\) ⇒ \[X\]\(…{_CHILD}\)", re.DOTALL)
_ALONG_A_PATH = {
    "path": "the path between the spans has",
    "tags": "by its tags, the path has",
    "whole": "the path is",
    "dependents": "beside the path is",
}
_LETTERS = "XYZWVUTSRQ"


def plain_reading(term: Any, spelling: str, group: str) -> str:
    """As far as its spelling tells, without an example. A user's own feature reads as it is."""
    readers = {"rules": _of_a_rule, "patterns": _of_a_pattern} if term.is_built_in else {}
    return readers[term.name](spelling, group) if term.name in readers else spelling


def _of_a_pattern(spelling: str, group: str) -> str:
    if group == "words":
        return f"the sentence has “{spelling}”"
    if group not in _ALONG_A_PATH:
        return spelling
    items = spelling.partition(": ")[2].split(" ")
    steps = (_step(item[0], item[1:]) if item[:1] in ("←", "→") else item for item in items)
    return f"{_ALONG_A_PATH[group]} {' '.join(steps)}"


def _step(arrow: str, label: str) -> str:
    """A preposition tells its own relations."""
    return arrow if label in ("prep", "pobj", "agent") else f"{arrow}‹{NAMES.get(label, label)}›"


def _of_a_rule(spelling: str, group: str) -> str:
    if group == "words" and (found := _LONE.fullmatch(spelling)):
        return f"the hypothesis {'drops' if found[1] == 'text' else 'adds'} {_quoted(found[2])}"
    if group == "swaps" and (found := _ADDED.fullmatch(spelling)):
        role = "its main word" if found[1] == "root" else _one(found[1])
        return f"the hypothesis adds {_quoted(found[2])} as {role}"
    if group == "edits" and (found := _EDIT.fullmatch(spelling)):
        old, new = (_child(*found.groups()[at : at + 3]) for at in (0, 3))
        if old and new:
            return f"X has {old} ⇒ {'another' if '′' in spelling else new}"
        return f"X loses {old}" if old else f"X gains {new}"
    return _unescaped(spelling) if group == "swaps" else spelling


class Sighted:
    """One example, as a term's rules see it."""

    def __init__(self, example: Example, term: Any) -> None:
        self._example, self._term = example, term
        self._has_rules = term.is_built_in and term.name == "rules"
        self._found: dict[str, dict[str, list[Node]]] = {}

    @cached_property
    def _sides(self) -> dict[str, list[Node]]:
        representation = self._term.representation if self._has_rules else None
        return sides_of(self._example, named_trees(self._example, representation))

    @cached_property
    def _members(self) -> list[set[Node]]:
        return list(map(set, self._sides.values()))

    @cached_property
    def _placed(self) -> dict[str, Placed]:
        return placed(self._example, list(self._sides.values()))

    def excerpts(self, spelling: str, group: str) -> dict[str, Excerpt]:
        if is_candidate(self._example) and (own := of_candidate(self._example, spelling)):
            return own
        shown = self._shown(spelling, group)
        words = {word: "" for node in shown if (word := node if node.is_word else own_word(node))}
        return {caption: own.excerpt(words) for caption, own in self._placed.items()}

    def reading(self, spelling: str, group: str) -> str | None:
        """None if it says nothing: its sides read alike, or are a phrase and a tag."""
        shown = self._shown(spelling, group)
        if not shown or group not in ("fragments", "rules", "paths"):
            return plain_reading(self._term, spelling, group)
        parts = [[node for node in shown if node in side] for side in self._members]
        if group == "fragments":
            caption = next(c for c, part in zip(self._placed, parts, strict=True) if part)
            return _fragment(caption, shown[0], shown[1:])
        if group == "paths":
            letters = {parts[0][0].placeholder: "X", parts[0][-1].placeholder: "Y"}
            sides = [
                _path(p, own, letters) for p, own in zip(parts, self._placed.values(), strict=True)
            ]
        elif parts[0][0].is_preterminal != parts[1][0].is_preterminal:
            return None
        else:
            letters = {shown[0].placeholder: "X"}
            sides = [_frontier(part[1:], letters) for part in parts]
        return None if sides[0] == sides[1] else " ⇒ ".join(sides)

    def _shown(self, spelling: str, group: str) -> list[Node]:
        if self._has_rules and group not in self._found:
            found = list(occurrences(self._sides, group, self._term.fragments))
            self._found[group] = dict(reversed(found))
        return self._found.get(group, {}).get(spelling, [])


def has_equal_sides(spelling: str) -> bool:
    left, arrow, right = spelling.partition(" ⇒ ")
    return bool(arrow) and left == right


def _fragment(caption: str, root: Node, frontier: list[Node]) -> str:
    words = _quoted(_frontier(frontier, {}), is_escaped=False)
    side = caption if caption.startswith("tree ") else f"the {caption}"
    if root.is_preterminal:
        return f"{side} has {words}, linked" if root.placeholder else f"{side} has {words}"
    return f"{side} has {_one(root.label)} {words}"


def _frontier(nodes: Iterable[Node], letters: dict[str | None, str]) -> str:
    """``letters`` gains each placeholder as it first appears."""
    words = []
    for node in nodes:
        if node.placeholder:
            next_letter = _LETTERS[len(letters) % len(_LETTERS)]
            words.append(letters.setdefault(node.placeholder, next_letter))
        elif node.is_word:
            words.append(node.label)
        else:
            words.append(f"‹{NAMES.get(node.label, node.label)}›")
    return " ".join(words)


def _path(nodes: list[Node], own: Placed, letters: dict[str | None, str]) -> str:
    """Its words in their own order and forms. Another anchor is known only by its tag."""
    words: dict[Node | None, str] = {}
    for node in nodes:
        helpers = (own_word(child) for child in node.children if child.label in _HELPERS)
        words |= {word: own.form(word) for word in helpers if word}
        word = own_word(node) or next((n for n in node.walk() if n.is_word), None)
        if word is None or not (node.placeholder or own_word(node)):
            continue
        tag = next(n.label for n in node.walk() if word in n.children)
        name, form = NAMES.get(tag, tag), own.form(word)
        ending = _ending(form, word.label) if name == "verb" else ""
        if name == "verb" and any(child.label in _OF_PASSIVES for child in node.children):
            ending = "ed"
        if node.placeholder in letters and node.placeholder:
            form = letters[node.placeholder] + (f"-{ending}" if ending else "")
        elif node.placeholder:
            form = f"‹{name}{ending}›"
        words[word] = form
    return " ".join(words[word] for word in own.words if word in words)


def _ending(form: str, lemma: str) -> str:
    if form.casefold() == lemma.casefold():
        return ""
    return next((ending for ending in ("ing", "s") if form.endswith(ending)), "ed")


def _child(label: str | None, word: str | None, link: str | None) -> str | None:
    if label is None:
        return None
    name = NAMES.get(label, label)
    if word:
        return f"the {name} {_quoted(word)}"
    return f"a linked {name}" if link else _one(label)


def _one(label: str) -> str:
    name = NAMES.get(label, label)
    return f"{'an' if name[:1].lower() in 'aeio' else 'a'} {name}"


def _quoted(words: str, is_escaped: bool = True) -> str:
    return f"“{_unescaped(words) if is_escaped else words}”"


def _unescaped(spelling: str) -> str:
    return re.sub(r"\\(.)", r"\1", spelling)
