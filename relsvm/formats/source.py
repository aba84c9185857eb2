"""A decoded file, and how messages point into it."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field

from relsvm.data.examples import AnyExample
from relsvm.data.labels import Label
from relsvm.errors import DataWarning, InputError, placed

# What every reader yields: the line number, the example, and its label as the file spells it.
Row = tuple[int, AnyExample, Label | None]


@dataclass(frozen=True)
class Source:
    """``data`` is valid UTF-8 with plain newlines, which takes less memory than one string."""

    name: str
    data: bytes
    found: dict[str, str] = field(default_factory=dict)

    def lines(self) -> Iterator[tuple[int, str]]:
        """Every line with its number, and with its newline."""
        return enumerate(map(bytes.decode, io.BytesIO(self.data)), 1)

    def error(self, line: int, cause: str | InputError) -> InputError:
        return placed(f"{self.name}, line {line}", cause)

    def warn(self, lines: list[int], what: str) -> None:
        """Say once what happened on all these lines, if there are any."""
        if lines:
            listed = ", ".join(map(str, lines[:3]))
            more = f" and {len(lines) - 3:,} more" if len(lines) > 3 else ""
            place = f"line{'s' * (len(lines) > 1)} {listed}{more}"
            warnings.warn(f"{self.name}: {what} ({place})", DataWarning, stacklevel=2)


def quoted(value: object) -> str:
    """A value from a file, short and printable enough for a one-line message."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    text = "null" if value is None else repr(value)
    return text if len(text) <= 50 else text[:47] + "..."
