"""CoNLL-U, the format of Universal Dependencies, Stanza and UDPipe."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby, islice, takewhile
from operator import itemgetter
from sys import intern
from typing import Any, NamedTuple

from relsvm._util.atomic import PathLike
from relsvm.data.dependencies import (
    DEPENDENCY,
    NEGATIVE_WORDS,
    DependencyParse,
    Token,
    check_universal_tags,
    has_universal_tags,
)
from relsvm.errors import InputError
from relsvm.formats.limits import MAX_LINE_BYTES, too_long
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Row, quoted
from relsvm.formats.records import RIDERS, Record, first_without_root
from relsvm.formats.source import Source, is_remark, read_source
from relsvm.formats.tables.keyed import keyed_rows

_FIRST_WORD = re.compile(r"(?:1|1-[0-9]+|0\.1)(?:\t[^\t]*){5}\t(?:[0-9]+|_)(?:\t[^\t]*){3}\s*$")
_ROLES = {"text": 0, "premise": 0, "hypothesis": 1}
_DECLARATION = re.compile(r"\s*#\s*global\.columns\s*=(.*)", re.I)
_FIELDS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_NEEDED = ("ID", "FORM", "HEAD", "DEPREL")


class _Fields(NamedTuple):
    """``pick`` gives the ten usual ones, from a word's cells with a "_" after them."""

    width: int = len(_FIELDS)
    pick: Callable[[list[str]], tuple[str, ...]] | None = None


class _Sentence(NamedTuple):
    line: int
    comments: dict[str, str]
    parse: DependencyParse | None  # None if it was skipped


def read_conllu(path: PathLike, *, encoding: str | None = None) -> list[DependencyParse]:
    """Every sentence of a CoNLL-U file. ``read_examples`` reads labels and pairs too."""
    return [parse for _, _, parse in _sentences(read_source(path, encoding)) if parse]


def recognises(source: Source, options: ReadingOptions) -> bool:
    if _FIRST_WORD.match(source.sample.partition("\n")[0]):
        return True
    remarks = takewhile(is_remark, (line for _, line in islice(source.lines(), 100)))
    return any(map(_DECLARATION.match, remarks))


def rows(source: Source, options: ReadingOptions) -> Iterator[Row]:
    """Comments are columns, but never the text or the hypothesis of a model's other data."""
    found = (options.remembered.column_map or {}) | {"text": None, "hypothesis": None}
    options = options.assuming(text_column=None, hypothesis_column=None, column_map=found)
    return keyed_rows(source, source.rows(_examples(source), partial(_record, source)), options)


def _examples(source: Source) -> Iterator[tuple[int, list[_Sentence]]]:
    """Sentences in a row with one ``# pair_id`` are a pair."""
    for pair_id, run in groupby(_sentences(source), lambda one: one.comments.get("pair_id")):
        for sentences in [list(run)] if pair_id is not None else ([one] for one in run):
            if all(parse for _, _, parse in sentences):
                yield sentences[0].line, sentences


def _record(source: Source, line: int, sentences: list[_Sentence]) -> tuple[int, Record]:
    _, comments, parse = sentences[0]
    if "pair_id" in comments:
        return line, _pair(sentences)
    assert parse
    record: dict[str, Any] = {**comments, "trees": {DEPENDENCY: parse.tree()}}
    record.setdefault("text", str(parse))  # for a model that reads a sentence's vector
    if not has_universal_tags(parse.tokens):
        source.note(line, "the words have no universal tags (UPOS), so their trees lack them")
    # The tree has no morphology.
    if negative := [t.lemma or t.form for t in parse.tokens if "=Neg" in t.morphology]:
        record[NEGATIVE_WORDS] = negative
    if "sent_id" in record and "id" not in record:
        record["id"] = record.pop("sent_id")
    return line, record


def _pair(sentences: list[_Sentence]) -> Record:
    roles = [one.comments.get("role", "").lower() for one in sentences]
    if roles == ["", ""]:
        roles = ["text", "hypothesis"]
    if {_ROLES.get(role) for role in roles} != {0, 1}:
        raise InputError(
            f"the pair {quoted(sentences[0].comments['pair_id'])} needs two sentences in a row, "
            "or '# role = text' or '# role = hypothesis' above each of its sentences"
        )
    record: dict[str, Any] = {}
    sides: tuple[list[Token], list[Token]] = [], []
    for (_, comments, parse), role in zip(sentences, roles, strict=True):
        assert parse
        tokens, shift = sides[_ROLES[role]], len(sides[_ROLES[role]])
        tokens += [
            t._replace(head=t.head + shift) if shift and t.head >= 0 else t for t in parse.tokens
        ]
        if comments.get("label") and record.get("label", comments["label"]) != comments["label"]:
            raise InputError("the sentences of this pair have different labels")
        record = comments | record
    for own in ("sent_id", "role"):
        record.pop(own, None)
    check_universal_tags(*sides)
    text, hypothesis = (DependencyParse(tuple(tokens)) for tokens in sides)
    return record | {"text": text, "hypothesis": hypothesis}


def _sentences(source: Source) -> Iterator[_Sentence]:
    comments: dict[str, str] = {}
    fields = _Fields()
    for is_blank, block in groupby(source.lines(), lambda row: row[1].isspace()):
        if is_blank:
            continue
        rows, size = [], 0
        for number, line in block:
            size += len(line)
            if size > MAX_LINE_BYTES:
                raise source.error(number, too_long("the sentence"))
            if not line.lstrip().startswith("#"):
                rows.append((number, line))
                continue
            name, equals, value = line.lstrip()[1:].partition("=")
            if declared := _DECLARATION.match(line):
                fields = _declared_fields(source, number, declared[1].upper().split())
            elif equals and name.strip() not in RIDERS:
                comments[name.strip().lower()] = value.strip()
        if rows:
            yield _Sentence(rows[0][0], comments, _parse(source, rows, fields))
            comments = {}


def _declared_fields(source: Source, line: int, names: list[str]) -> _Fields:
    """Those of CoNLL-U Plus, which may be fewer, more, and in any order."""
    names = [name.replace("POSTAG", "POS") for name in names]  # as their first version had it
    if absent := [name for name in _NEEDED if name not in names]:
        raise source.error(line, f"global.columns lacks {absent[0]}, which a tree needs")
    if repeated := [name for name in _FIELDS if names.count(name) > 1]:
        raise source.error(line, f"global.columns has {repeated[0]} twice")
    return _Fields(len(names), itemgetter(*(names.index(n) if n in names else -1 for n in _FIELDS)))


def _parse(source: Source, rows: list[tuple[int, str]], fields: _Fields) -> DependencyParse | None:
    tokens: list[Token] = []
    lines: list[int] = []
    width, pick = fields
    joined_until, joined_misc = 0, ""  # a range such as 2-3 spells several words as one
    for number, line in rows:
        cells = line.strip().split("\t")
        if len(cells) != width:
            cause = f"a word has {width} fields between tabs, but this has {len(cells)}"
            source.bad_row(number, cause)
            return None
        usual = pick([*cells, "_"]) if pick else cells
        id, form, lemma, pos, own_pos, morphology, head, relation, _, misc = usual
        position = len(tokens) + 1
        if id != str(position):
            start, _, end = id.partition("-")
            if start == str(position) and _is_count(end):
                joined_until, joined_misc = int(end), misc
            elif not id.startswith(f"{position - 1}."):  # an empty node is no part of the tree
                cause = f"word {position} is numbered {quoted(id)}; a blank line ends a sentence"
                source.bad_row(number, cause)
                return None
            continue
        if not (_is_count(head) and form and pos and relation):
            source.bad_row(number, f"a field is empty, or the head {quoted(head)} is not a number")
            return None
        misc = joined_misc if position == joined_until else misc
        token = Token(
            intern(form),
            intern("" if lemma == "_" else lemma),
            intern(own_pos if pos == "_" else pos),
            int(head) - 1,
            intern(relation),
            intern("" if morphology == "_" else morphology),
            position >= joined_until and "SpaceAfter=No" not in misc,
        )
        tokens.append(token)
        lines.append(number)
    if (astray := first_without_root([token.head for token in tokens])) is not None:
        source.bad_row(lines[astray], f"the heads of word {astray + 1} lead to no root")
        return None
    return DependencyParse(tuple(tokens))


def _is_count(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 10
