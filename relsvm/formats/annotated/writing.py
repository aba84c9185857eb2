"""Writing documents for an annotation tool, so that ``read_documents`` gives them back."""

import json
import os
import re
import shutil
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

from relsvm._util.atomic import PathLike, replacing
from relsvm.data.documents import Document, Entity
from relsvm.data.sentences import LINE
from relsvm.errors import DataWarning, InputError
from relsvm.formats.annotated.candidates import Candidates
from relsvm.formats.folders import NAMES_FILE, NAMES_VERSION, is_passed_over

_NOT_IN_A_NAME = re.compile(r"[^\w-]+")
_NOT_IN_A_PATH = re.compile(r"[^\w/ .,()+-]|(?<![^/])\.|\.(?![^/])|^/|/(?=/|$)")
_ARGUMENTS = {
    "directed": "Arg1:<ENTITY>, Arg2:<ENTITY>",
    "symmetric": "Arg1:<ENTITY>, Arg2:<ENTITY>, <REL-TYPE>:symmetric",
}


def write_documents(
    path: PathLike,
    documents: Iterable[Document],
    *,
    format: str | None = None,
    predictions: bool = False,
) -> None:
    """Write documents for brat or Label Studio. They appear whole or not at all.

    Parameters
    ----------
    path : path
        For Label Studio a file, and for brat a folder that is new or empty.
    documents : iterable of Document
    format : {"brat", "label-studio"}, optional
        By default Label Studio's for a path that ends in ``.json``, and else brat's.
    predictions : bool
        Label Studio then shows them as pre-annotations, which are yet to be checked.
    """
    format = format or ("label-studio" if Path(path).suffix.lower() == ".json" else "brat")
    checked = _checked(documents)
    if format == "brat":
        _write_brat(Path(path), checked)
    elif format == "label-studio":
        with replacing(path) as temporary, temporary.open("w", encoding="utf-8") as file:
            write_tasks(file, checked, predictions)
    else:
        raise InputError(f"format is 'brat' or 'label-studio', not {format!r}")


def write_tasks(file: TextIO, documents: Iterable[Document], predictions: bool) -> None:
    """Label Studio's JSON, with a line for each task."""
    file.write("[")
    for at, document in enumerate(documents):
        data = {"text": document.text}
        if document.id is not None:
            data["relsvm_id"] = document.id
        if document.sentences:
            data["relsvm_sentences"] = _sentences(document)
        made: dict[str, Any] = {"result": list(_results(document))}
        task: dict[str, Any] = {"data": data, "annotations": [made]}
        if predictions:
            task = {"data": data, "predictions": [{"model_version": "relsvm", **made}]}
        file.write(f"{',' if at else ''}\n{json.dumps(task)}")
    file.write("\n]\n")


def check_may_hold_brat(path: PathLike) -> None:
    """An annotator may have worked in a folder, so none is replaced."""
    if os.path.lexists(path) and not (os.path.isdir(path) and not os.listdir(path)):
        raise InputError(f"{os.fspath(path)} exists, and brat's files need a new or empty folder")


def _checked(documents: Iterable[Any]) -> Iterator[Document]:
    undecided = 0
    for at, document in enumerate(documents if isinstance(documents, Iterable) else [documents]):
        if not isinstance(document, Document):
            raise InputError(f"item {at} is a {type(document).__name__}, and no Document")
        if document.verdicts or document.only_listed or document.spoilt:
            undecided += Candidates(document).has_undecided_pairs()
        yield document
    if undecided:
        warnings.warn(
            f"{undecided:,} document(s) leave some pairs of mentions undecided, which these "
            "formats cannot say: read back, those pairs have no relation",
            DataWarning,
            stacklevel=2,
        )


def _sentences(document: Document) -> str:
    return " ".join(f"{start}-{end}" for start, end, _ in document.sentences or ())


def _results(document: Document) -> Iterator[dict[str, Any]]:
    for mention in document.mentions:
        value: dict[str, Any] = {"start": mention.start, "end": mention.end}
        value["text"] = document.text[mention.start : mention.end]
        value["labels"] = [] if mention.type is None else [mention.type]
        if len(mention.pieces) > 1:  # of which Label Studio shows the whole extent
            value["pieces"] = [{"start": start, "end": end} for start, end in mention.pieces]
        names = {"id": mention.id, "from_name": "label", "to_name": "text", "type": "labels"}
        yield {**names, "value": value}
    for head, tail, label, is_directed in document.relations:
        ends = {"from_id": head.id, "to_id": tail.id, "type": "relation"}
        yield {**ends, "direction": "right" if is_directed else "bi", "labels": [label]}


class _Names:
    """Gives each thing a spelling that brat takes, and no two the same."""

    def __init__(self, spell: Callable[[Any], str]) -> None:
        self._spell, self._taken = spell, defaultdict[str, int](int)
        self.given: dict[Any, str] = {}

    def fresh(self, thing: Any) -> str:
        name = stem = self._spell(thing)
        while self._taken[name.casefold()]:
            self._taken[stem.casefold()] += 1
            name = f"{stem}-{self._taken[stem.casefold()]}"
        self._taken[name.casefold()] = 1
        return name

    def __getitem__(self, thing: Any) -> str:
        if thing not in self.given:
            self.given[thing] = self.fresh(thing)
        return self.given[thing]


def _write_brat(folder: Path, documents: Iterable[Document]) -> None:
    check_may_hold_brat(folder)
    target = Path(os.path.realpath(folder))
    try:
        scratch = Path(tempfile.mkdtemp(prefix=".relsvm-", dir=target.parent))
        try:
            (scratch / "all").mkdir()
            _fill(scratch / "all", documents)
            if target.exists():
                for own in (scratch / "all").iterdir():
                    own.rename(target / own.name)
            else:
                (scratch / "all").rename(target)
        finally:
            shutil.rmtree(scratch)
    except (OSError, UnicodeEncodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot write {folder}: {cause}") from None


def _fill(folder: Path, documents: Iterable[Document]) -> None:
    # A type is under ("type", name), and a relation under ("directed" or "symmetric", label).
    names = _Names(lambda key: _NOT_IN_A_NAME.sub("_", key[1] or "Entity"))
    stems = _Names(_stem_for)
    ids: dict[str, list[str]] = {}
    for number, document in enumerate(documents, 1):
        id = str(number) if document.id is None else document.id
        ids[stem := stems.fresh(id)] = [id, _sentences(document)]
        (folder / stem).parent.mkdir(parents=True, exist_ok=True)
        (folder / f"{stem}.txt").write_bytes(document.text.encode())
        lines = "".join(f"{line}\n" for line in _annotations(document, names))
        (folder / f"{stem}.ann").write_bytes(lines.encode())
    types = [name for (kind, _), name in names.given.items() if kind == "type"]
    relations = [
        f"{name}\t{_ARGUMENTS[kind]}" for (kind, _), name in names.given.items() if kind != "type"
    ]
    overlap = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"
    sections = [
        "[entities]",
        *types,
        "[relations]",
        *relations,
        overlap,
        "[events]",
        "[attributes]",
    ]
    (folder / "annotation.conf").write_bytes("\n".join([*sections, ""]).encode())
    respelled = {name: own for (_, own), name in names.given.items() if name != own}
    saved = {"version": NAMES_VERSION, "names": respelled, "documents": ids}
    (folder / NAMES_FILE).write_text(json.dumps(saved, indent=1), encoding="utf-8")


def _stem_for(id: str) -> str:
    """A path within the folder, none of whose parts a reader passes over."""
    parts = _NOT_IN_A_PATH.sub("_", id.removesuffix(".txt")[-120:]).split("/")
    return "/".join(f"_{own}_" if is_passed_over(own) or not own else own for own in parts)


def _annotations(document: Document, names: _Names) -> Iterator[str]:
    numbers = {mention.id: number for number, mention in enumerate(document.mentions, 1)}
    for mention in document.mentions:
        offsets = ";".join(f"{start} {end}" for start, end in _by_line(document.text, mention))
        words = re.sub(r"\s*[\r\n]\s*", " ", mention.text)
        yield f"T{numbers[mention.id]}\t{names['type', mention.type]} {offsets}\t{words}"
    for number, (head, tail, label, is_directed) in enumerate(document.relations, 1):
        ends = f"Arg1:T{numbers[head.id]} Arg2:T{numbers[tail.id]}"
        kind = "directed" if is_directed else "symmetric"
        yield f"R{number}\t{names[kind, label]} {ends}"


def _by_line(text: str, mention: Entity) -> Iterator[tuple[int, int]]:
    """brat cuts a mention at each line break."""
    return (found.span() for piece in mention.pieces for found in LINE.finditer(text, *piece))
