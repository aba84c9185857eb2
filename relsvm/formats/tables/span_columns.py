"""Records that hold a sentence with two spans: as marks, as columns of offsets, or as TACRED's."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, islice
from typing import Any, NamedTuple

from relsvm.data.labels import as_number
from relsvm.data.spans import MAX_MENTIONS, Mentions, SpanPair, has_marks
from relsvm.errors import InputError
from relsvm.formats.columns import Columns
from relsvm.formats.offsets import fitted
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Origin, Row, quoted
from relsvm.formats.records import SPAN_KEYS, Record, checked_text, span_pair
from relsvm.formats.spellings import Spellings
from relsvm.formats.tables.sides import holds_trees

# What X and Y are called in the names of columns, as in e1_start or start_e1.
_ENDS = (
    *(("subj", "obj"), ("subject", "object"), ("head", "tail"), ("first", "second")),
    *((f"{name}1", f"{name}2") for name in ("e", "span", "entity", "ent", "arg", "")),
)
RELATION_LABELS = ("label", "gold_label", "relation", "relation_type")
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


class _End(NamedTuple):
    """The columns of one span."""

    start: Any
    end: Any
    type: Any
    words: Any


@dataclass(frozen=True)
class SpanColumns:
    """Without ``ends``, the spans are in ``to_record``'s keys if those are ``taken``, or marked."""

    columns: Columns
    taken: Sequence[str] = ()
    ends: Sequence[_End] = ()
    counts_tokens: bool = False

    def example(self, record: Record, riders: dict[str, Any]) -> SpanPair:
        cell, starts = record[column := self.columns.text or ""], None
        if self.counts_tokens:
            if not isinstance(cell, list):
                raise InputError(f"{column} is {quoted(cell)}, not a list of tokens")
            tokens = [_BRACKETS.get(word := checked_text(t, "a token"), word) for t in cell]
            cell, starts = " ".join(tokens), [0, *accumulate(len(token) + 1 for token in tokens)]
        text = checked_text(cell, column)
        if not self.ends:
            if self.taken:
                return span_pair(record, riders, column)
            return SpanPair.from_marked(text, **riders)
        first, second = (_span(record, end, text, starts) for end in self.ends)
        types = [checked_text(record.get(end.type) or "", end.type) or None for end in self.ends]
        return SpanPair(text, first, second, types=types, **riders)


def span_columns(
    keys: Sequence[str], sample: Sequence[Record], columns: Columns, options: ReadingOptions
) -> SpanColumns | None:
    """None for other data, which pairs and trees always are."""
    if columns.hypothesis or holds_trees(columns.text or "") or options.content == "trees":
        return None
    names = Spellings(keys)
    ends, tokens = _ends(names), names.find(options.text_column, ("token", "tokens"))
    # Beside a text, only TACRED's own names count tokens.
    is_tacred = bool(ends and tokens and (not columns.text or names.find("subj_start")))
    if is_tacred := is_tacred and _mostly(isinstance(r.get(tokens or ""), list) for r in sample):
        columns = replace(columns, text=tokens)
    if (text := columns.text) is None:
        return None
    taken = [name for end in ends for name in end if name]
    taken += [key for key in keys if is_tacred and key.startswith("stanford_")]
    if "spans" in keys and _mostly(_are_two_spans(r["spans"]) for r in sample if "spans" in r):
        ends, taken, is_tacred = [], [key for key in SPAN_KEYS if key in keys], False
    elif not is_tacred and _mostly(has_marks(r[text]) for r in sample if r.get(text)):
        ends, taken = [], []
    elif not ends:
        return None
    model = options.remembered
    if not (options.label_column or (model.label_column or model.trained_columns.label) in keys):
        columns = replace(columns, label=names.find(None, RELATION_LABELS) or columns.label)
    columns = replace(columns, group=columns.group or names.find("document"))
    return SpanColumns(columns, taken, ends, is_tacred)


def has_offsets(keys: Sequence[str]) -> bool:
    return bool(_ends(Spellings(keys)))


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


def _ends(names: Spellings) -> list[_End]:
    def find(end: str, *parts: str) -> str | None:
        return names.find(None, [name for part in parts for name in (end + part, part + end)])

    for pair in _ENDS:
        ends = [
            _End(
                find(end, "start", "begin", "start_char"),
                find(end, "end", "end_char"),
                find(end, "type"),
                find(end, "text", "word", "span", "entity", ""),
            )
            for end in pair
        ]
        if all(end.start and end.end for end in ends):
            return ends
    return []


def _span(record: Record, columns: _End, text: str, token_starts: list[int] | None) -> Any:
    start, end = _offset(record, columns.start), _offset(record, columns.end)
    words = record.get(columns.words)
    words = None if words in (None, "") else checked_text(words, columns.words)
    if token_starts is None:
        return (start, end) if words is None else fitted(text, [(start, end)], words)
    for after in (end + 1,) if words is None else (end + 1, end):
        if start < after < len(token_starts):
            span = token_starts[start], token_starts[after] - 1
            if words is None or "".join(words.split()) == "".join(text[slice(*span)].split()):
                return span
    what = "a span" if words is None else quoted(words)
    raise InputError(
        f"the tokens {start} to {end} are not {what} among {len(token_starts) - 1} tokens; "
        "they count from 0, and include the end"
    )


def _offset(record: Record, column: str) -> int:
    number = as_number(record[column])
    if number is None or number < 0 or not number.is_integer():
        raise InputError(f"{column} is {quoted(record[column])}, not a whole number from 0")
    return int(number)


def _are_two_spans(cell: Any) -> bool:
    """Other tools list any number of entities under this key, each with its type."""
    spans = cell if isinstance(cell, list) and len(cell) == 2 else [None]
    return all(isinstance(s, list) and all(isinstance(x, int | list) for x in s) for s in spans)


def _mostly(truths: Iterable[bool]) -> bool:
    found = list(truths)
    return any(found) and 2 * sum(found) >= len(found)
