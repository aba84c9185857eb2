"""An example's original sentences, with some of their words marked."""

import re
from collections.abc import Callable, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from relsvm.data.drawing import as_text
from relsvm.data.examples import Example, Pair
from relsvm.data.passages import read_columns
from relsvm.data.spans import SpanPair, span_pair_of
from relsvm.data.trees import Node
from relsvm.reference.pairs import nodes

_TOKEN = re.compile(
    r"(?i:can(?=not\b)|\w+(?=n['’]t\b)|n['’]t\b|['’](?:s|re|ve|ll|m|d)\b)|\w+(?:[.,]\d+)*"
)
_SUPERSCRIPTS = str.maketrans("0123456789XY", "⁰¹²³⁴⁵⁶⁷⁸⁹ˣʸ")
# Those that share too few letters with their lemmas to be found by them.
_LEMMAS = dict.fromkeys("am is are was were being been 're 'm".split(), "be") | {"n't": "not"}
# The kinds of pattern that name no word outside the spans.
_WORDLESS = ("tags", "distance", "types", "in X", "in Y")

Span = tuple[int, int]


class Mark(NamedTuple):
    """``link`` names a linked word or a span. Without one, it is a word to look at."""

    start: int
    end: int
    link: str = ""


class Excerpt(NamedTuple):
    """It prints with «these» around the words to look at, and a raised name after a linked one."""

    text: str
    marks: tuple[Mark, ...] = ()

    def __str__(self) -> str:
        return self._spelled(
            str, lambda words, link: words + link.translate(_SUPERSCRIPTS) if link else f"«{words}»"
        )

    def to_html(self) -> str:
        def marked(words: str, link: str) -> str:
            return f"<u>{words}</u><sup>{as_text(link)}</sup>" if link else f"<mark>{words}</mark>"

        return self._spelled(as_text, marked)

    def _spelled(self, plain: Callable[[str], str], marked: Callable[[str, str], str]) -> str:
        parts, done = [], 0
        for start, end, link in sorted(self.marks):
            if start >= done:
                parts += [plain(self.text[done:start]), marked(plain(self.text[start:end]), link)]
                done = end
        return "".join([*parts, plain(self.text[done:])])


class Placed:
    """A tree's words in its sentence; without one, in a sentence made of them."""

    def __init__(self, tree: Sequence[Node], sentence: object = None) -> None:
        self.words = [node for node in tree if node.is_word]
        labels = [word.label for word in self.words]
        self.text = sentence if isinstance(sentence, str) else " ".join(labels)
        found = _spans(labels, self.text)
        self.spans = {self.words[at]: span for at, span in found.items()}

    def form(self, word: Node) -> str:
        """As the sentence has it, but for the capital at its start."""
        if (span := self.spans.get(word)) is None:
            return word.label
        return self.text[slice(*span)] if span[0] else self.text[: span[1]].lower()

    def excerpt(self, links: Mapping[Node, str]) -> Excerpt:
        marks: list[Mark] = []
        for mark in sorted(Mark(*span, links[w]) for w, span in self.spans.items() if w in links):
            gap = self.text[marks[-1].end : mark.start] if marks else None
            if gap in ("", " ") and not (mark.link or marks[-1].link):
                mark = mark._replace(start=marks.pop().start)
            marks.append(mark)
        return Excerpt(self.text, tuple(marks))


def placed(example: Example, trees: Sequence[Sequence[Node]]) -> dict[str, Placed]:
    """By their captions. Only a pair's two trees, or a lone one, have known sentences."""
    columns = read_columns(example)
    if len(trees) == 1 or isinstance(example, Pair):
        sides = zip(("text", "hypothesis"), trees, strict=False)
        return {side: Placed(tree, columns.get(side)) for side, tree in sides}
    return {f"tree {slot}": Placed(tree) for slot, tree in enumerate(trees)}


def linked_and_changed(pair: Pair) -> dict[str, Excerpt]:
    """Linked words get their placeholders' numbers, and those that the other side lacks «»."""
    trees = [nodes(tree) for tree in pair.trees]
    shared = [n for n in pair.text.placeholders if n in pair.hypothesis.placeholders]
    numbers = {name: str(number) for number, name in enumerate(shared, 1)}
    excerpts = {}
    for (side, own), tree, other in zip(
        placed(pair, trees).items(), trees, trees[::-1], strict=True
    ):
        known = {node.label.casefold() for node in other if node.is_word}
        links = {w: "" for w in own.words if w.label.casefold() not in known}
        tags = (node for node in tree if node.is_preterminal and node.placeholder in numbers)
        links |= {word: numbers[tag.placeholder or ""] for tag in tags for word in tag.children}
        excerpts[side] = own.excerpt(links)
    return excerpts


def of_candidate(example: Example, pattern: str) -> dict[str, Excerpt] | None:
    """Its spans are X and Y. Of each word in the pattern, the nearest to them is marked."""
    pair: SpanPair | None = span_pair_of(example)
    if pair is None:
        return None
    ends = [
        Mark(*piece, name)
        for name, end in zip("XY", pair.ends, strict=True)
        for piece in end.pieces
    ]
    first, last = min(ends).start, max(end.end for end in ends)
    kind, words = re.findall(r"^(?:([\w ]+): )?(.*)", pattern)[0]
    start = last if kind == "after the spans" else 0
    stop = first if kind == "before the spans" else len(pair.text)
    marks, tokens = list(ends), list(_TOKEN.finditer(pair.text, start, stop))
    wanted = [] if kind in _WORDLESS else words.split()
    for word in wanted:
        alike = [token.span() for token in tokens if _stem(token[0]) == _stem(word)]
        if alike and not word.isupper():  # a span or a tag
            marks.append(Mark(*min(alike, key=lambda span: abs(sum(span) - first - last))))
    return {"sentence": Excerpt(pair.text, tuple(sorted(set(marks))))}


def _plain(word: str) -> str:
    word = word.casefold().replace("’", "'")
    return _LEMMAS.get(word, word)


def _stem(word: str) -> str:
    from relsvm.text.constituency.spelling import stem  # late, since it imports NLTK

    return stem(_plain(word))


def _spans(words: list[str], sentence: str) -> dict[int, Span]:
    """A tree has lemmas, and may lack punctuation or whole phrases."""
    tokens = list(_TOKEN.finditer(sentence))
    spoken = [at for at, word in enumerate(words) if any(map(str.isalnum, word))]
    keys = [_plain(words[at])[:3] for at in spoken], [_plain(token[0])[:3] for token in tokens]
    found: dict[int, Span] = {}
    for _, a, b, c, d in SequenceMatcher(None, *keys, autojunk=False).get_opcodes():
        if b - a == d - c:
            found |= zip(spoken[a:b], (token.span() for token in tokens[c:d]), strict=True)
        elif c < d:  # such as text without spaces
            start, end = tokens[c].start(), tokens[d - 1].end()
            for at in spoken[a:b]:
                if own := re.compile(re.escape(words[at]), re.I).search(sentence, start, end):
                    found[at], start = own.span(), own.end()
    return found
