"""Records that hold a sentence with two spans: as marks, as offsets, or as their words."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, islice, product
from typing import Any

from relsvm.data.labels import as_number, identity, undirected
from relsvm.data.spans import MAX_MENTIONS, Mentions, SpanPair, has_marks, has_tags
from relsvm.errors import InputError
from relsvm.formats.annotated.fields import has
from relsvm.formats.columns import Columns
from relsvm.formats.offsets import fits
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import CUT_WORDS, Origin, Row, option, quoted
from relsvm.formats.records import SPAN_KEYS, Record, checked_text, plain_token, span_pair
from relsvm.formats.spellings import Spellings
from relsvm.formats.tables.sides import holds_trees
from relsvm.formats.tables.span_cells import (
    ENDS,
    STARTS,
    WORDS,
    SpanCells,
    in_characters,
    in_tokens,
    literal,
    written,
)

# What X and Y are called in the names of columns, as in e1_start or start_e1. Earlier ones win,
# since the head and the tail of ``extract`` count in another text.
_ENDS = (
    *(("first", "second"), ("subj", "obj"), ("subject", "object"), ("head", "tail"), ("h", "t")),
    *((f"{name}1", f"{name}2") for name in ("e", "span", "entity", "ent", "arg", "")),
)
RELATION_LABELS = ("label", "gold_label", "relation", "relation_type")
# Of so many spans, some have one word.
_ENOUGH_SPANS = 10


@dataclass(frozen=True)
class SpanColumns:
    """Without ``ends``, the spans are in ``to_record``'s keys if those are ``taken``, or marked."""

    columns: Columns
    taken: Sequence[str] = ()
    ends: Sequence[SpanCells] = ()
    counts_tokens: bool = False
    includes_end: bool = False
    doubts: Sequence[tuple[str, str]] = ()

    def example(
        self, record: Record, riders: dict[str, Any], note: Callable[[str], None]
    ) -> SpanPair:
        """``note`` is told of what had to be guessed."""
        cell = record[column := self.columns.text or ""]
        if self.counts_tokens:
            if not isinstance(cell := literal(cell), list):
                raise InputError(f"{column} is {quoted(cell)}, not a list of tokens")
            tokens = list(map(plain_token, cell))
            cell, starts = " ".join(tokens), [0, *accumulate(len(token) + 1 for token in tokens)]
        text = checked_text(cell, column)
        if not self.ends:
            if self.taken:
                return span_pair(record, riders, column)
            return SpanPair.from_marked(text, **riders)
        spans = [written(record, end) for end in self.ends]
        if self.counts_tokens:
            places = [in_tokens(span, text, starts, self.includes_end) for span in spans]
        else:
            if "first_start" in self.taken and text[:2] in ("'=", "'+", "'-", "'@"):
                text = text[1:]  # which ``extract`` put there for a spreadsheet
            try:
                places = [in_characters(span, text, self.includes_end) for span in spans]
            except InputError:
                if "\r\n" not in text:
                    raise
                text = text.replace("\r\n", "\n")  # as before the file's line ends were changed
                places = [in_characters(span, text, self.includes_end) for span in spans]
        options = [pair for pair in product(*places) if pair[0] != pair[1]] or [*product(*places)]
        if len(options) > 1:
            note("some spans' words occur more than once, so the nearest two are taken")
            options.sort(key=lambda pair: abs(pair[0][0][0] - pair[1][0][0]))
        label, relation = record.get("label"), record.get("relation")
        is_extracted = self.columns.label == "label" and "head" in record and relation
        if is_extracted and identity(undirected(label)) != identity(relation):
            note("some rows have a relation that differs from their label, and the label counts")
        return SpanPair(text, *options[0], types=[span.type for span in spans], **riders)


def span_columns(
    keys: Sequence[str], sample: Sequence[Record], columns: Columns, options: ReadingOptions
) -> SpanColumns | None:
    """None for other data, which pairs and trees always are."""
    if (columns.text, columns.hypothesis) == ("t", "h") and _mostly(
        isinstance(literal(record.get("h")), dict) for record in sample
    ):  # OpenNRE's tail and head
        columns = replace(columns, text=Spellings(keys).find(None, ["text"]), hypothesis=None)
    if columns.hypothesis or holds_trees(columns.text or "") or options.content == "trees":
        return None
    names = Spellings(keys)
    # A model of plain sentences takes brackets and masks for text.
    is_marked = has_tags if options.remembered.reads_rows else has_marks
    tokens = names.find(options.text_column, ("token", "tokens"))
    # Beside a text, only TACRED's own names count tokens.
    counts_tokens = bool(tokens and (columns.text in (None, tokens) or names.find("subj_start")))
    counts_tokens &= _mostly(isinstance(literal(r.get(tokens or "")), list) for r in sample)
    ends = _ends(names, sample, tokens if counts_tokens else columns.text)
    if counts_tokens := counts_tokens and bool(ends):
        columns = replace(columns, text=tokens)
    if (text := columns.text) is None:
        return None
    taken = [name for end in ends for name in end if name]
    taken += [key for key in keys if counts_tokens and key.startswith("stanford_")]
    if "spans" in keys and _mostly(_are_two_spans(r["spans"]) for r in sample if "spans" in r):
        ends, taken, counts_tokens = [], [key for key in SPAN_KEYS if key in keys], False
    elif not counts_tokens and _mostly(is_marked(r[text]) for r in sample if r.get(text)):
        ends, taken = [], []
    elif not ends:
        return None
    model = options.remembered
    if not (options.label_column or (model.label_column or model.trained_columns.label) in keys):
        columns = replace(columns, label=names.find(None, RELATION_LABELS) or columns.label)
    columns = replace(columns, group=columns.group or names.find("document"))
    includes_end, doubts = options.span_ends == "included", list[tuple[str, str]]()
    if counts_tokens and not options.span_ends and ends[0].end and not ends[0].words:
        includes_end, doubts = _token_ends(sample, text, ends, model.span_ends)
    elif ends and not (counts_tokens or options.span_ends):
        includes_end = _character_ends(sample, text, ends, is_for_a_model=options.is_for_a_model)
    return SpanColumns(columns, taken, ends, counts_tokens, includes_end, doubts)


def has_offsets(keys: Sequence[str]) -> bool:
    """Whether columns of these names may."""
    named = _named(Spellings([key for key in keys if not key.isdecimal()]))
    return any(all(end.start or end.words for end in ends) for ends in named)


def pooled(origin: Origin, rows: Iterator[Row]) -> Iterator[Row]:
    """Adjacent candidates of one sentence share their mentions, so that it is parsed once."""
    for _, run in groupby(rows, lambda row: (getattr(row[1], "text", None), row[1].group)):
        while own := list(islice(run, MAX_MENTIONS**2)):
            pairs = [pair for _, pair, _ in own if isinstance(pair, SpanPair)]
            if len(own) > 1 and len(pairs) == len(own):
                ends = dict.fromkeys(end for pair in pairs for end in pair.ends)
                try:
                    mentions = Mentions.of(pairs[0].text, ends)
                except InputError as error:
                    raise origin.error(own[0][0], error) from None
                own = [
                    (line, replace(pair, mentions=mentions), label)
                    for (line, _, label), pair in zip(own, pairs, strict=True)
                ]
            yield from own


def _named(names: Spellings) -> Iterator[list[SpanCells]]:
    def find(end: str, *parts: str) -> str | None:
        return names.find(None, [name for part in parts for name in (end + part, part + end)])

    for pair in _ENDS:
        yield [
            SpanCells(
                find(end, *STARTS), find(end, *ENDS), find(end, "type"), find(end, *WORDS, "")
            )
            for end in pair
        ]


def _ends(names: Spellings, sample: Sequence[Record], text: str | None) -> list[SpanCells]:
    def are_spans(column: str | None) -> bool:
        """Whether its cells are records of spans, or words of the text."""
        rows = [record for record in sample if record.get(column or "")]
        return column != text and _mostly(
            _is_a_span(row[column or ""], row.get(text or "")) for row in rows
        )

    for ends in _named(names):
        if all(end.start and end.end for end in ends):
            return ends
        # Numbers are the names of a table without a header.
        if all(are_spans(end.words) and not end.words.isdecimal() for end in ends):
            return [end._replace(end=None) for end in ends]
    return []


def _is_a_span(cell: Any, text: Any) -> bool:
    if isinstance(cell := literal(cell), dict):
        return has(cell, "pos", *STARTS, *WORDS)
    whole = " ".join(map(str, text)) if isinstance(text, list) else str(text)
    return isinstance(cell, str) and cell != whole and cell.strip().casefold() in whole.casefold()


def _character_ends(
    sample: Sequence[Record], text: str, ends: list[SpanCells], *, is_for_a_model: bool
) -> bool:
    """Whether they are included, which shows where most spans would else end inside a word."""
    places = []
    for row, end in product(sample, ends):
        with suppress(InputError, KeyError):  # which reading the row tells
            span, whole = written(row, end), str(row[text])
            if span.words is None and span.start is not None and 0 < (span.end or 0) <= len(whole):
                places.append((whole, span.start, span.end or 0, not span.excludes_end))
    excluded = sum(fits(whole, [(a, b)], None) for whole, a, b, _ in places)
    included = sum(fits(whole, [(a, b + 1)], None) for whole, a, b, may in places if may)
    if 2 * excluded >= len(places):
        return False
    if 2 * included < len(places) and not is_for_a_model:
        raise InputError(CUT_WORDS)
    return 2 * included >= len(places)


def _token_ends(
    sample: Sequence[Record], text: str, ends: list[SpanCells], remembered: str | None
) -> tuple[bool, list[tuple[str, str]]]:
    """Whether they are included, as in TACRED's own files; Hugging Face's copy excludes them."""
    spans = [
        (as_number(row.get(end.start)), as_number(row.get(end.end)), literal(row.get(text)))
        for row in sample
        for end in ends
    ]
    if any(start == end is not None for start, end, _ in spans):
        return True, []
    if any(isinstance(tokens, list) and end == len(tokens) for _, end, tokens in spans):
        return False, []
    if remembered:
        return remembered == "included", []
    taken, other = (
        ("excluded", "included") if len(spans) >= _ENOUGH_SPANS else ("included", "excluded")
    )
    what = f"no span ends where it starts, and their ends are taken as {taken}"
    return taken == "included", [(what, f"if they are not, give {option('span_ends', other)}")]


def _are_two_spans(cell: Any) -> bool:
    """Other tools list any number of entities under this key, each with its type."""
    spans = cell if isinstance(cell, list) and len(cell) == 2 else [None]
    return all(isinstance(s, list) and all(isinstance(x, int | list) for x in s) for s in spans)


def _mostly(truths: Iterable[bool]) -> bool:
    found = list(truths)
    return any(found) and 2 * sum(found) >= len(found)
