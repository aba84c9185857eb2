"""A folder, as the origin of all its files' rows."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from relsvm.errors import InputError, placed
from relsvm.formats.origin import Origin, Places

# A place in a folder is one number: its file's position times this, plus its line.
PLACES_PER_FILE = 2**32
# Hidden files, backups, brat's settings, and what Windows and macOS leave behind.
_SKIPPED_STARTS = (".", "__macosx", "thumbs.db", "desktop.ini", "~$")
_SKIPPED_ENDS = (".conf", "~", ".dtd", ".xsd")
_ABOUT_A_CORPUS = re.compile(
    r"(?i:readme|licen[cs]e|copying|citation)(?:\..*)?|(?:README|LICEN[CS]E)[_-].*"
)
# Beside brat's files that relsvm wrote: the documents' order, and names that brat cannot spell.
NAMES_FILE, NAMES_VERSION = "relsvm.conf", 1


class Folder(Origin):
    """It gives one warning for all of its files. ``titles`` are their paths within it."""

    def __init__(self, path: Any) -> None:
        super().__init__(os.fspath(path))
        self.titles = list(_files(self.name, ()))
        written = saved_names(os.path.join(self.name, NAMES_FILE))[1]
        ranks = {f"{stem}.ann": rank for rank, stem in enumerate(written)}
        self.titles.sort(key=lambda title: ranks.get(title, len(ranks)))
        self.paths = [os.path.join(self.name, title) for title in self.titles]
        self.documents: dict[str, str] = {}

    def error(self, line: int, cause: str | InputError) -> InputError:
        return placed(os.path.join(self.name, self._place(line)), cause)

    def _where(self, places: Places) -> str:
        return "; ".join(map(self._place, places.first))

    def _place(self, place: int) -> str:
        file, line = divmod(place, PLACES_PER_FILE)
        return f"{self.titles[file]}, line {line}"


def saved_names(path: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """From a ``NAMES_FILE``, if any: names by their spellings, and files' ids and sentences."""
    if not os.path.isfile(path):
        return {}, {}
    try:
        with open(path, "rb") as file:
            saved = json.load(file)
        if saved["version"] != NAMES_VERSION:
            raise InputError(f"{path} has the format {saved['version']!r}: upgrade relsvm")
        names, listed = dict(saved["names"]), dict(saved["documents"]).items()
        documents = {stem: (str(id), str(sentences)) for stem, (id, sentences) in listed}
    except InputError:
        raise
    except (OSError, ValueError, TypeError, KeyError, RecursionError):
        raise InputError(f"{path} is damaged: remove it, or write the folder again") from None
    return names, documents


def is_passed_over(name: str) -> bool:
    """Whether a file of this name is no part of a folder's data."""
    is_about = _ABOUT_A_CORPUS.fullmatch(name) and not name.endswith(".ann")
    return bool(
        is_about or name.lower().startswith(_SKIPPED_STARTS) or name.lower().endswith(_SKIPPED_ENDS)
    )


def annotations_of(path: Any) -> str | None:
    """The .ann file beside a text of brat's."""
    stem, suffix = os.path.splitext(path) if isinstance(path, str | os.PathLike) else ("", "")
    return f"{stem}.ann" if suffix == ".txt" and os.path.isfile(f"{stem}.ann") else None


def files_read_for(path: str) -> Iterator[str]:
    """The file, or a folder's. Each of brat's texts and annotations brings the other."""
    is_folder = os.path.isdir(path)
    for own in [os.path.join(path, title) for title in _files(path, ())] if is_folder else [path]:
        yield own
        if own.endswith(".ann"):
            yield own.removesuffix("ann") + "txt"
        elif annotations := annotations_of(own):
            yield annotations


def _files(folder: str, above: tuple[str, ...]) -> Iterator[str]:
    if (real := os.path.realpath(folder)) in above:
        raise InputError(f"{folder} is a link to a folder that holds it")
    try:
        names = sorted(os.listdir(folder))
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from None
    if "dataset_dict.json" in names:
        splits = ", ".join(name for name in names if os.path.isdir(os.path.join(folder, name)))
        raise InputError(f"{folder} holds the splits {splits}: give the folder of one")
    if {"state.json", "dataset_info.json"} <= {*names}:  # as Hugging Face's save_to_disk writes
        names = [name for name in names if name.endswith(".arrow") and name[:6] != "cache-"]
    for name in names:
        path = os.path.join(folder, name)
        if is_passed_over(name):
            continue
        if os.path.isdir(path):
            yield from (f"{name}/{inner}" for inner in _files(path, (*above, real)))
        elif not os.path.isfile(path):
            raise InputError(f"{path} is not a file that can be read")
        elif not annotations_of(path):
            yield name
