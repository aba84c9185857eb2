"""A user's list of names, as mentions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from relsvm.data.spans import Mention
from relsvm.data.wording import UNSPACED
from relsvm.errors import InputError
from relsvm.text.dependency.pipelines import tidied

_PART = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+|[^\w\s]")


class Terms:
    """A name matches whole words in any letter case, unless it is all in capitals."""

    def __init__(self, terms: Any, types: Sequence[str]) -> None:
        """``types`` are the model's, with "" for none."""
        if isinstance(terms, str):
            raise InputError("terms maps each name to its type, or lists names")
        spellings = {kind.casefold(): kind or None for kind in types}
        self._types: dict[tuple[str, ...], str | None] = {}
        for entry in terms.items() if isinstance(terms, Mapping) else terms:
            name, kind = _name_and_type(entry)
            spelling = (kind or "").casefold()
            if len(spellings) == 1 and (not kind or "" in spellings):
                (spelling,) = spellings
            if spelling not in spellings:
                raise InputError(
                    f"the term {name!r} has the type {kind!r}, and the model's types are "
                    f"{', '.join(types)}"
                )
            words = _PART.findall(tidied(name if name.isupper() else name.lower()))
            self._types[tuple(words)] = spellings[spelling]
        self._lengths = sorted({*map(len, self._types)} - {0}, reverse=True)

    def within(self, sentence: str) -> Iterator[Mention]:
        """From the left, and the longest first."""
        parts = list(_PART.finditer(sentence))
        spellings = [part[0] for part in parts], [part[0].lower() for part in parts]
        at = 0
        while at < len(parts):
            keys = (tuple(own[at : at + length]) for length in self._lengths for own in spellings)
            if key := next((key for key in keys if key in self._types), None):
                span = parts[at].start(), parts[at + len(key) - 1].end()
                yield Mention((span,), self._types[key])
            at += len(key) if key else 1


def _name_and_type(entry: Any) -> tuple[str, str | None]:
    match entry:
        case str():
            return entry, None
        case (str(name), str() | None as kind):
            return name, kind
    raise InputError(f"a term is a name, or a name and its type, got {entry!r}")
