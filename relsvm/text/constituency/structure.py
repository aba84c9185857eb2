"""Whether the anchored words stand to each other in the text as they do in the hypothesis."""

from bisect import bisect_left
from itertools import pairwise

from relsvm.text.constituency.anchors import Anchoring
from relsvm.text.constituency.syntax import Leaf

_NEIGHBOURS = 8
_ARGUMENTS = ("subject", "object")

Dependency = tuple[Leaf, Leaf]  # a word and its governor


def structure_features(anchoring: Anchoring) -> dict[str, float]:
    firm = anchoring.firm
    dependencies = _dependencies(anchoring)
    kept = [(word, head) for word, head in dependencies if word in firm and head in firm]
    distances = [max(firm[word].distance(firm[head]), 1) for word, head in kept]
    return {
        "proximity": _proximity(anchoring),
        "window": _window(anchoring),
        "stretch": saturated(_stretch(firm), 3),
        "kept_dependencies": distances.count(1) / max(len(dependencies), 1),
        "broken_dependencies": saturated(sum(1 - 1 / distance for distance in distances), 1),
        "swapped_roles": float(any(_is_swapped(word, head, firm) for word, head in kept)),
        "apposition": float(_is_in_apposition(anchoring)),
        "mere_modifiers": saturated(_mere_modifiers(anchoring), 1),
        "changed_preposition": float(_preposition_differs(anchoring)),
    }


def saturated(amount: float, half: float) -> float:
    """Map an amount to [0, 1), so that ``half`` becomes 0.5."""
    return amount / (amount + half)


def _dependencies(anchoring: Anchoring) -> list[Dependency]:
    """Between the hypothesis's content words. A copula's subject stands in for the copula."""
    content = anchoring.hypothesis.content
    subjects = {word.governor: word for word in content if word.role == "subject"}
    dependencies = []
    for word in content:
        if word.governor:
            head = word.governor if word.governor.category else subjects.get(word.governor)
            if head and head is not word:
                dependencies.append((word, head))
    return dependencies


def _proximity(anchoring: Anchoring) -> float:
    """How near successive words of the hypothesis are in the text, against their own gap."""
    firm = anchoring.firm
    kept = sum(
        min(1, (b.position - a.position) / max(abs(firm[b].position - firm[a].position), 1))
        for a, b in pairwise(firm)
    )
    return kept / max(len(anchoring.hypothesis.content) - 1, 1)


def _window(anchoring: Anchoring) -> float:
    """The largest share of the hypothesis within a run of text of 1.5 times its length."""
    positions = sorted(anchor.position for anchor in anchoring.firm.values())
    width = 1.5 * len(anchoring.hypothesis.words)
    counts = (bisect_left(positions, start + width) - i for i, start in enumerate(positions))
    return max(counts, default=0) / max(len(anchoring.hypothesis.content), 1)


def _mere_modifiers(anchoring: Anchoring) -> int:
    """Heads that only modify something else in the text: "a school" against "a school bus"."""
    anchored = {anchor.word for anchor in anchoring.anchors.values()}

    def modifies(word: Leaf) -> bool:
        return word.governor is not None and word.governor.chunk == word.chunk

    return sum(
        modifies(anchor) and anchor.governor not in anchored and not modifies(word)
        for word, anchor in anchoring.firm.items()
    )


def _is_in_apposition(anchoring: Anchoring) -> bool:
    """As in "copper, a soft metal", which states what a copula would."""
    appositions = [word for word in anchoring.text.words if word.role == "apposition"]
    involved = {member for word in appositions for member in word.lineage(1)}
    return not involved.isdisjoint(anchoring.firm.values())


def _stretch(firm: dict[Leaf, Leaf]) -> int:
    """The most that the text lengthens the path from a word to its nearest other chunk."""
    words = list(firm)
    longest = 0
    for i, word in enumerate(words):
        window = words[max(i - _NEIGHBOURS, 0) : i + _NEIGHBOURS + 1]
        if others := [other for other in window if other.chunk != word.chunk]:
            ranks = [(word.distance(o), abs(o.position - word.position)) for o in others]
            nearest = others[ranks.index(min(ranks))]
            longest = max(longest, firm[word].distance(firm[nearest]) - min(ranks)[0])
    return longest


def _is_swapped(word: Leaf, verb: Leaf, firm: dict[Leaf, Leaf]) -> bool:
    if word.role not in _ARGUMENTS or verb.category != "v":
        return False
    roles = [above.role for above in firm[word].lineage(2) if above.governor is firm[verb]]
    return any(role in _ARGUMENTS and role != word.role for role in roles)


def _preposition_differs(anchoring: Anchoring) -> bool:
    words = anchoring.text.words + anchoring.hypothesis.words
    marks = {word.governor: word.form for word in words if word.tag in ("IN", "TO")}
    return any(
        word in marks and anchor in marks and marks[word] != marks[anchor]
        for word, anchor in anchoring.firm.items()
    )
