"""Two spans of a sentence: the candidate for a relation."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, pairwise
from numbers import Integral
from typing import Any, NamedTuple

from relsvm.data.examples import AnyExample, Example, Sentence
from relsvm.data.passages import READ_COLUMN
from relsvm.data.spacy_docs import entities_by_sentence
from relsvm.errors import InputError, LimitError

# Character offsets, the end excluded: of one span, or of each of its pieces.
Pieces = tuple[tuple[int, int], ...]

# The class of a candidate for which a file lists no relation.
NONE = "none"
# The trees and the vector of a linked candidate. docs/reference/relations.md describes them.
RELATION_TREES = ("words", "path", "spans", "subtree")
SPANS_VECTOR = "embedding"
# A sentence's candidates grow as the square of its mentions: these have 124,750.
MAX_MENTIONS = 500

_MARK = re.compile(r"<(/?)e([12])>|\[(/?)E([12])\]", re.IGNORECASE)
_BRACKET = re.compile(r"(\[\[|\]\](?!\])|<<|>>(?!>))")
_MASK = re.compile(r"@([A-Za-z][\w-]{1,40})\$")


class Mention(NamedTuple):
    pieces: Pieces
    type: str | None = None


class Mentions(tuple[Mention, ...]):
    """Those of one sentence, checked once, and shared by all of its candidates."""

    __slots__ = ()

    @classmethod
    def of(cls, text: Any, mentions: Iterable[Any]) -> "Mentions":
        """Each is a span, a span with its type, or a spaCy ``Span``."""
        found = []
        for item in mentions:
            is_typed = isinstance(item, tuple | list) and len(item) == 2
            is_typed = is_typed and isinstance(item[1], str | None)
            span, kind = item if is_typed else (item, getattr(item, "label_", None))
            found.append(Mention(pieces_of(span, text), kind or None))
        if len(found) > MAX_MENTIONS:
            raise LimitError(f"{len(found):,} mentions pass a sentence's limit of {MAX_MENTIONS}")
        return cls(found)


@dataclass(frozen=True)
class SpanPair(Sentence):
    """A sentence with two spans, X and Y, of which a ``RelationLinker`` makes an ``Example``.

    Parameters
    ----------
    text : str, or spaCy Doc or Span
    first, second : (start, end), a list of such pieces, or a spaCy Span
        Character offsets, the end excluded. They may nest, overlap, or cut a word.
    types : (str, str), optional
        Such as ``("Person", "City")``.
    mentions : list of spans, or of (span, type), optional
        The sentence's other mentions, which blinding hides too.
    group : str, optional
        Its document, which folds keep together.
    features, vectors, id, columns
        As for ``Example``.
    """

    first: Any
    second: Any
    types: Any = field(default=None, kw_only=True)
    mentions: Any = field(default=Mentions(), kw_only=True, repr=False)
    # As the user wrote it, which is what a model of plain sentences was trained on.
    marked: str | None = field(default=None, kw_only=True, repr=False, compare=False)

    def __post_init__(self) -> None:
        text, spans = getattr(self.text, "text", self.text), (self.first, self.second)
        if not isinstance(text, str):
            raise InputError(f"a SpanPair's text is a string or a Doc, not {type(text).__name__}")
        types = self.types or [getattr(span, "label_", None) or None for span in spans]
        if isinstance(types, str) or [isinstance(t, str | None) for t in types] != [True, True]:
            raise InputError(f"types are two names, got {types!r}")
        first, second = (own[0] if len(own := pieces_of(s, self.text)) == 1 else own for s in spans)
        mentions = self.mentions
        vars(self).update(
            text=text,
            first=first,
            second=second,
            types=tuple(types) if any(types) else None,
            mentions=mentions if type(mentions) is Mentions else Mentions.of(self.text, mentions),
        )

    @property
    def ends(self) -> tuple[Mention, Mention]:
        """X and Y."""
        first, second = ((s,) if type(s[0]) is int else s for s in (self.first, self.second))
        types = self.types or (None, None)
        return Mention(first, types[0]), Mention(second, types[1])

    @property
    def is_turned(self) -> bool:
        """Whether Y comes before X."""
        return self.ends[1].pieces < self.ends[0].pieces

    def turned(self) -> "SpanPair":
        """With X and Y in each other's place."""
        types = self.types and self.types[::-1]
        return replace(self, first=self.second, second=self.first, types=types)

    def with_marks(self) -> str:
        """The sentence as ``from_marked`` reads it."""
        marks = [
            (offset, not is_end, _tag(number, is_closing=bool(is_end)))
            for number, mention in enumerate(self.ends, 1)
            for piece in mention.pieces
            for is_end, offset in enumerate(piece)
        ]
        text = self.text
        for offset, _, mark in sorted(marks, reverse=True):
            text = text[:offset] + mark + text[offset:]
        return text

    @classmethod
    def from_marked(cls, marked: str, **keywords: Any) -> "SpanPair":
        """From a sentence with ``<e1>…</e1>`` and ``<e2>…</e2>``, or ``[E1]…[/E1]`` and so on.

        ``[[ X ]]`` and ``<< Y >>`` mark them too, and so do two masks such as ``@GENE$``.
        """
        if not has_tags(marked) and (other := _in_other_marks(marked)):
            text, ends = other
            keywords.setdefault("types", [end.type for end in ends])
            return cls(text, ends[0].pieces, ends[1].pieces, marked=marked, **keywords)
        if not has_tags(marked) and (seen := _MASK.findall(marked) or _BRACKET.findall(marked)):
            raise InputError(
                f"the sentence has the marks {' '.join(seen[:6])}, and needs just two masks, or "
                "one [[ … ]] and one << … >>"
            )
        pieces: dict[str, list[int]] = {"1": [], "2": []}
        removed = 0
        for mark in _MARK.finditer(marked):
            offsets = pieces[mark[2] or mark[4]]
            if bool(mark[1] or mark[3]) != len(offsets) % 2:
                raise InputError(f"the mark {mark[0]} at character {mark.start()} is out of turn")
            offsets.append(mark.start() - removed)
            removed += len(mark[0])
        for number, offsets in pieces.items():
            if not offsets or len(offsets) % 2:
                missing = _tag(number, is_closing=bool(offsets))
                raise InputError(f"the sentence lacks the mark {missing}")
        first, second = ([*zip(own[::2], own[1::2], strict=True)] for own in pieces.values())
        return cls(_MARK.sub("", marked), first, second, marked=marked, **keywords)


def _tag(number: int | str, *, is_closing: bool) -> str:
    return f"</e{number}>" if is_closing else f"<e{number}>"


def has_marks(text: Any) -> bool:
    """Whether it is a sentence in which two spans are marked."""
    return isinstance(text, str) and (has_tags(text) or _in_other_marks(text) is not None)


def has_tags(text: Any) -> bool:
    """A closing one settles it, since "[E1]" alone may be a reference or a name."""
    return isinstance(text, str) and "/" in text and any(m[1] or m[3] for m in _MARK.finditer(text))


def _in_other_marks(marked: str) -> tuple[str, list[Mention]] | None:
    """The text, X and Y, if it has just one pair of each of the brackets, or just two masks."""
    if "$" in marked and (masks := list(_MASK.finditer(marked))):
        if len(masks) == 2:
            return marked, [Mention((mask.span(),), mask[1]) for mask in masks]
        if len(masks) == 1 and len(types := masks[0][1].split("-")) == 2:  # spans that overlap
            return marked, [Mention((masks[0].span(),), kind) for kind in types]
    if "[[" not in marked or sorted(_BRACKET.findall(marked)) != ["<<", ">>", "[[", "]]"]:
        return None
    text, places, opened = "", {}, False
    for at, part in enumerate(_BRACKET.split(marked)):
        if at % 2:
            opened = part in ("[[", "<<")
            text = text if opened else text.rstrip()
            places[part] = len(text)
        else:
            text += part.lstrip() if opened else part
    spans = (places["[["], places["]]"]), (places["<<"], places[">>"])
    return (text, [Mention((span,)) for span in spans]) if all(a < b for a, b in spans) else None


def is_candidate(example: AnyExample) -> bool:
    """Whether it is a ``SpanPair``, or what a linker made of one."""
    if isinstance(example, Example):
        return example.tree_names == RELATION_TREES
    return isinstance(example, SpanPair)


def with_its_spans(example: AnyExample) -> AnyExample:
    """A ``Sentence`` with marks, or of a Doc with two entities, as a ``SpanPair``."""
    if type(example) is Sentence and has_marks(example.text):
        return SpanPair.from_marked(example.text, **example.riders())
    if type(example) is Sentence and len(found := getattr(example.text, "ents", ())) == 2:
        return SpanPair(example.text, *found, **example.riders())
    return example


def span_pair_of(example: AnyExample) -> SpanPair | None:
    """The example itself, or what a linker made it of, if its columns still tell."""
    if not isinstance(example, Example):
        return example if isinstance(example, SpanPair) else None
    columns = example.columns or {}
    text, spans = columns.get("text"), columns.get("spans")
    if not (is_candidate(example) and text and isinstance(spans, list) and len(spans) == 2):
        return None
    return SpanPair(text, *spans, types=columns.get("types"), id=example.id, group=example.group)


def with_only_its_sentences(example: Example) -> Example:
    """Without the other columns, which may hold what the user would not share."""
    names = ["text", "hypothesis", READ_COLUMN]
    if is_candidate(example):
        names.append("spans")
    columns = {name: own for name, own in (example.columns or {}).items() if name in names}
    return example.replace(columns=columns or None) if example.columns else example


def are_candidates(examples: Sequence[AnyExample]) -> bool:
    return bool(examples) and all(map(is_candidate, examples))


def span_pairs(text: Any, mentions: Iterable[Any] | None = None, **keywords: Any) -> list[SpanPair]:
    """A candidate for each two mentions, the earlier one first.

    Parameters
    ----------
    text : str or spaCy Doc
        A string is one sentence. Of a Doc, each sentence's entities are paired.
    mentions : list of spans, or of (span, type)
        For a string.
    **keywords
        For each ``SpanPair``, such as its ``group``.
    """
    if mentions is not None:
        return list(pairs_among(str(text), Mentions.of(text, mentions), **keywords))
    if not hasattr(text, "ents"):
        raise InputError("span_pairs needs a sentence's mentions, or a spaCy Doc with entities")
    sentences = entities_by_sentence(text)
    return [pair for own in sentences for pair in span_pairs(*own, **keywords)]


def pairs_among(text: str, mentions: Mentions, **keywords: Any) -> Iterator[SpanPair]:
    for x, y in combinations(sorted(mentions, key=lambda mention: mention.pieces), 2):
        types = x.type, y.type
        yield SpanPair(text, x.pieces, y.pieces, types=types, mentions=mentions, **keywords)


def pieces_of(span: Any, text: Any) -> Pieces:
    """In order, and without the white space at their ends."""
    # spaCy counts from the start of the Doc, of which the text may be one sentence.
    shift, text = getattr(text, "start_char", 0), getattr(text, "text", text)
    if hasattr(span, "start_char"):
        words, span = span.text, (span.start_char - shift, span.end_char - shift)
        if text[slice(*span)] != words:
            raise InputError(
                f"the text lacks {words!r} at {span}: give its Doc or sentence as text"
            )
    try:
        pieces = [
            (start, end) for start, end in ([span] if isinstance(span[0], Integral) else span)
        ]
    except (TypeError, ValueError, LookupError):
        raise InputError(f"a span is (start, end) or a list of those, got {span!r}") from None
    trimmed = []
    for start, end in pieces:
        are_whole = isinstance(start, Integral) and isinstance(end, Integral)
        if not (are_whole and 0 <= start < end <= len(text) and (words := text[start:end].strip())):
            raise InputError(
                f"the span ({start!r}, {end!r}) holds no word of a text of {len(text)} characters; "
                "offsets count from 0, and exclude the end"
            )
        first = text.index(words, start)
        trimmed.append((first, first + len(words)))
    trimmed.sort()
    if any(earlier[1] > later[0] for earlier, later in pairwise(trimmed)):
        raise InputError(f"the pieces of the span {span!r} overlap")
    return tuple(trimmed)
