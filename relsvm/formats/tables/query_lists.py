"""Records that hold a query with its right and wrong passages, as retrieval corpora do."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from relsvm.data.labels import as_number
from relsvm.errors import InputError, LimitError
from relsvm.formats.columns import Columns
from relsvm.formats.limits import MAX_QUERY_CHARACTERS, MAX_QUERY_PASSAGES
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Origin, Row, quoted
from relsvm.formats.records import Record
from relsvm.formats.spellings import Spellings, plain
from relsvm.formats.tables.keyed import keyed_rows
from relsvm.formats.tables.mapping import SAMPLED_RECORDS
from relsvm.formats.tables.names import find_columns
from relsvm.formats.tables.sides import holds_trees

_QUERIES = ("query", "question", "anchor")
_PASSAGES = re.compile(r"(?:hard)?(pos|neg)(?:itive|ative)?s?(?:passages|ctxs|[0-9]+)?")
_PASSAGE_IDS = ("id", "docid", "pid", "passage_id")
_LIST_AS_TEXT = re.compile(r"""\[\s*(?:["'{].*["'}]\s*)?\]""", re.S)
_LABEL = "1 if positive"


@dataclass(frozen=True)
class QueryLists:
    """``roles`` are those of the records that ``pairs`` makes."""

    roles: Columns

    def pairs(self, line: int, record: Record) -> list[tuple[int, Record]]:
        roles = self.roles
        assert roles.text and roles.hypothesis and roles.id
        if record.get(roles.hypothesis) is None:
            raise InputError(f"{roles.hypothesis} is missing")
        shared = {key: cell for key, cell in record.items() if _grade(key) is None}
        keys = sorted((key for key in record if key not in shared), key=lambda k: not _grade(k))
        cells = [(key, _passages(record[key], key)) for key in keys]
        count = sum(len(passages) for _, passages in cells)
        if not count:
            raise InputError("the query has no passages")
        if count > MAX_QUERY_PASSAGES or count * len(str(shared)) > MAX_QUERY_CHARACTERS:
            raise LimitError(
                f"the query passes the limit of {MAX_QUERY_PASSAGES:,} passages, or of "
                f"{MAX_QUERY_CHARACTERS:,} characters when it is repeated for each"
            )
        query_id, pairs = shared.get(roles.id), list[tuple[int, Record]]()
        for key, passages in cells:
            for passage in passages:
                own = dict(passage) if isinstance(passage, dict) else {"text": passage}
                if not isinstance(passage, str | dict):
                    raise InputError(
                        f"{key} holds {quoted(passage)}, where a passage's text belongs"
                    )
                if "text" not in own:
                    raise InputError(f"an object in {key} has no key 'text'")
                id = next((own.pop(name) for name in _PASSAGE_IDS if name in own), None)
                if id is None and query_id not in (None, ""):
                    id = f"{query_id}-{len(pairs) + 1}"
                pair = {roles.text: own.pop("text"), _LABEL: _grade(key), roles.id: id}
                pairs.append((line, own | shared | pair))
        return pairs


def query_lists(
    names: Sequence[str], options: ReadingOptions, sample: Sequence[Record] = ()
) -> QueryLists | None:
    """None where the columns make labelled examples, or pairs, by themselves."""
    grades = {name: grade for name in names if (grade := _grade(name)) is not None}
    if len(set(grades.values())) < 2 or options.text_column:
        return None
    cells = [record.get(name) for record in sample for name in grades]
    if cells and all(isinstance(c, str | int | float) and as_number(c) is not None for c in cells):
        return None  # scores
    query = Spellings(names).find(options.hypothesis_column, _QUERIES)
    found = find_columns(names, replace(options.columns, hypothesis=None))
    if query is None or found.hypothesis or found.label or holds_trees(found.text or ""):
        return None
    text, group = " and ".join(grades), found.group or query
    return QueryLists(Columns(text, query, _LABEL, found.id or "id", group, found.features))


def rows_of_records(
    origin: Origin, records: Iterator[tuple[int, Record]], options: ReadingOptions
) -> Iterator[Row]:
    """An example for each record, or for each passage of a query."""
    sample = list(islice(records, SAMPLED_RECORDS))
    records = chain(sample, records)
    names = list(dict.fromkeys(key for _, record in sample for key in record))
    # Other faults of the names are for ``keyed_rows`` to place.
    try:
        lists = query_lists(names, options, [record for _, record in sample])
    except InputError:
        lists = None
    if lists is None:
        return keyed_rows(origin, records, options)
    pairs = chain.from_iterable(origin.rows(records, lists.pairs))
    return keyed_rows(origin, pairs, options, lists.roles)


@lru_cache(maxsize=1024)
def _grade(column: str) -> int | None:
    found = _PASSAGES.fullmatch(plain(column))
    return int(found[1] == "pos") if found else None


def _passages(cell: Any, column: str) -> list[Any]:
    if isinstance(cell, str) and _LIST_AS_TEXT.fullmatch(cell):
        raise InputError(
            f"{column} holds a list that is spelled as text, {quoted(cell)}: save the data as "
            "JSON Lines or Parquet"
        )
    if cell in (None, ""):
        return []
    return cell if isinstance(cell, list) else [cell]
