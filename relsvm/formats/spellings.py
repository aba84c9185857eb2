"""Column names, which are compared without case, spaces or punctuation."""

import re
from collections.abc import Iterable, Sequence

from relsvm.errors import InputError, LimitError
from relsvm.formats.limits import MAX_COLUMNS
from relsvm.formats.origin import quoted


class Spellings:
    """Finds a column by a name that may differ in case, spaces and punctuation."""

    def __init__(self, names: Sequence[str]) -> None:
        if len(names) > MAX_COLUMNS:
            raise LimitError(f"more columns than the limit of {MAX_COLUMNS:,}")
        self._by_plain: dict[str, list[str]] = {}
        for name in names:
            self._by_plain.setdefault(plain(name), []).append(name)

    def find(self, wanted: str | None, known: Iterable[str] = ()) -> str | None:
        for candidate in known if wanted is None else [wanted]:
            found = self._by_plain.get(plain(candidate), [])
            if wanted in found:
                found = [name for name in found if name == wanted]
            if len(found) > 1:
                raise InputError(f"the columns {listed(found)} have the same name")
            if found:
                return found[0]
        return None


def spelled_as_in(names: Iterable[str], column: str) -> str:
    return next((name for name in names if plain(name) == plain(column)), column)


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(map(quoted, names[:12])) or "(none)"
    return f"{shown}, ..." if len(names) > 12 else shown
