"""``relsvm extract`` and ``relsvm suggest``."""

import csv
import json
import re
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from relsvm._util.atomic import replacing
from relsvm._util.progress import progress
from relsvm._util.replaceable import check_replaceable, start_of
from relsvm._util.terminal import terminal_safe
from relsvm.cli import output, reading
from relsvm.cli.destinations import check_output, sources_of
from relsvm.cli.predicting import load_model
from relsvm.data.documents import Document
from relsvm.errors import InputError
from relsvm.explain.relations_page import relations_page
from relsvm.formats import csv_safe, read_documents
from relsvm.formats.annotated.writing import check_may_hold_brat, write_documents, write_tasks
from relsvm.formats.reading import iter_texts
from relsvm.formats.terms import read_terms
from relsvm.svm import Classifier
from relsvm.svm.relations.extraction import Extractor, Judged, Relation, documents_in

_BY_SUFFIX = {".csv": "csv", ".html": "html"}
_OF_OTHER_TABLES = (".tsv", ".xlsx", ".xls", ".ods", ".parquet")
_ENDS = ("head", "tail")
_COLUMNS = (
    *("document", "head", "relation", "tail", "probability", "sentence"),
    *(f"{end}_{part}" for end in _ENDS for part in ("type", "start", "end")),
    *("id", "label", "score"),
    *(f"{end}_{part}" for end in ("first", "second") for part in ("type", "start", "end")),
)
# What an earlier output starts with, which is all that a new one replaces.
_STARTS = {
    "jsonl": rb'{"document": [^\n]*, "sentence": [^\n]*"head": {[^\n]*"probability": ',
    "csv": ",".join(_COLUMNS).encode() + b"\n",
    "html": rb'<!DOCTYPE html>\n[^\n]*<title>Relations</title>.*<div class="relsvm">',
}
_START_BYTES = 2**20


def extract(args: Namespace) -> None:
    form = args.output_format or _form_for(args.output)
    _check_destination(args, form)
    model = load_relations_model(args)
    extractor = Extractor(model, args.none_label, args.precision, terms_of(args))
    counted = {"relations": 0, "sentences": 0}
    with progress("extracting", None, "sentences") as advance:

        def judged() -> Iterator[Judged]:
            for own in extractor.judged(_texts(args, model)):
                counted["relations"] += len(own.relations)
                counted["sentences"] += bool(own.reading.text)
                advance(1)
                yield own

        if form in ("brat", "label-studio"):
            _write_documents(args, form, documents_in(judged()))
        else:
            with _opened(args.output) as file:
                _write_relations(file, form, (found for own in judged() for found in own.relations))
    if args.output:
        told = "{relations:,} relations from {sentences:,} sentences".format(**counted)
        output.note(args, f"wrote {told} to {args.output}")


def suggest(args: Namespace) -> None:
    _check_destination(args, args.output_format)
    model = load_relations_model(args)
    annotated = read_documents(args.exclude) if args.exclude else ()
    found = model.suggest(_texts(args, model), args.top, terms=terms_of(args), exclude=annotated)
    if not found:
        raise InputError(f"{args.data} has no new sentence with two mentions that may be related")
    _write_documents(args, args.output_format, found)
    if args.output:
        output.note(args, f"wrote {len(found):,} sentences to {args.output}")


def load_relations_model(args: Namespace) -> Classifier:
    model = load_model(args, args.model)
    if not isinstance(model, Classifier):
        raise InputError(f"relations need a classifier, and {args.model} gives scores")
    return model


def terms_of(args: Namespace) -> Any:
    return None if args.terms is None else read_terms(args.terms, args.encoding)


def _texts(args: Namespace, model: Classifier) -> Iterator[Any]:
    return iter_texts(args.data, **reading.given(args), remembered=reading.of(model))


def _form_for(path: str | None) -> str:
    suffix = Path(path or "").suffix.lower()
    if suffix in _OF_OTHER_TABLES:
        raise InputError(f"extract writes no {suffix} file: end --output in .csv, .jsonl or .html")
    return _BY_SUFFIX.get(suffix, "jsonl")


def _check_destination(args: Namespace, form: str) -> None:
    if form == "brat":
        if not args.output:
            raise InputError("brat's files go into a folder: name it with --output")
        check_may_hold_brat(args.output)
    elif args.output:
        others = filter(None, (args.terms, vars(args).get("exclude")))
        check_output(args.output, args.model, *others, *sources_of(args))
        check_replaceable(args.output, f"relsvm's own {form}", lambda path: _is_ours(path, form))


def _is_ours(path: Any, form: str) -> bool:
    if form in _STARTS:
        return bool(re.match(_STARTS[form], start_of(path, _START_BYTES), re.DOTALL))
    # An export has the predictions too, beside people's work.
    content = Path(path).read_bytes()
    return b'"model_version": "relsvm"' in content and b'"annotations": [' not in content


@contextmanager
def _opened(path: str | None) -> Iterator[TextIO]:
    if path is None:
        yield sys.stdout
        return
    how: Any = {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}
    with replacing(path) as temporary, temporary.open("w", **how) as file:
        yield file


def _write_documents(args: Namespace, form: str, documents: Iterable[Document]) -> None:
    if form == "brat":
        write_documents(args.output, documents, format="brat")
    else:
        with _opened(args.output) as file:
            write_tasks(file, documents, predictions=True)


def _write_relations(file: TextIO, form: str, relations: Iterable[Relation]) -> None:
    if form == "html":
        file.write(relations_page(relations))
    elif form == "csv":
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(_COLUMNS)
        writer.writerows(map(_cells, relations))
    else:
        file.writelines(f"{json.dumps(own.to_dict(), allow_nan=False)}\n" for own in relations)


def _cells(relation: Relation) -> list[Any]:
    record = relation.to_dict()
    for end in (*_ENDS, "first", "second"):
        span = record[end]
        record |= {f"{end}_{part}": own for part, own in span.items()}
        record[end] = " ".join(span["text"].split())
    # A character for a character, so that the offsets hold.
    record["sentence"] = "".join(c if c.isprintable() else " " for c in record["sentence"])
    cells = map(record.get, _COLUMNS)
    return [csv_safe(terminal_safe(cell)) if isinstance(cell, str) else cell for cell in cells]
