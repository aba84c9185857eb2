"""Where rows come from, and how messages point there."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from relsvm.data.examples import AnyExample
from relsvm.data.labels import Label
from relsvm.errors import DataWarning, InputError, LimitError, placed

# What every reader yields: the line number, the example, and its label as the file spells it.
Row = tuple[int, AnyExample, Label | None]
FURTHER_LABELS = "further label{s} of a pair, which keeps its first"
_KEPT_MAPS = 20
_MISFITS = "sentence{s} with a mention whose offsets do not fit"
CUT_WORDS = (
    "most spans start or end inside a word, so the offsets may count tokens or another text; if "
    "they are right, say with span_ends (--span-ends) whether they include their ends"
)


@dataclass
class Places:
    """How often something was met, and the first few lines."""

    count: int = 0
    first: list[int] = field(default_factory=list)

    def add(self, line: int) -> None:
        self.count += 1
        if self.count <= 3:
            self.first.append(line)

    def extend(self, other: "Places", shift: int) -> None:
        self.count += other.count
        self.first = [*self.first, *(shift + line for line in other.first)][:3]


class Origin:
    """A file, whose ``unit`` is the line, or a table, whose unit is the row.

    With ``on_bad_row`` None, the caller has no such option, and messages do not offer it.
    """

    def __init__(self, name: str, unit: str = "line", on_bad_row: str | None = None) -> None:
        self.name, self.unit, self.on_bad_row = name, unit, on_bad_row
        # What a reader has found out. Records with different keys have a ``ColumnMap`` each.
        self.formats: list[str] = []
        self.column_maps: list[Any] = []
        self.class_names: list[Any] = []
        # If it is a list: the documents that were met, each with the labels of its lost relations.
        self.kept: list[tuple[Any, list[Any]]] | None = None
        self.forgives_misfits = False
        self.start_again()

    def start_again(self) -> None:
        """Forget what a pass over the rows has met."""
        self.first_skipped: InputError | None = None
        self._skipped = Places()
        self.title_lines = 0
        self._notes: dict[tuple[str, str], Places] = {}
        self._left_out: dict[str, Places] = {}
        # Of the mentions, those that only their offsets describe, and that cut a word.
        self.mentions, self.cutting = 0, Places()
        self._first_misfit: InputError | None = None
        self._met: set[Any] = set()

    def error(self, line: int, cause: str | InputError) -> InputError:
        return placed(f"{self.name}, {self.unit} {line}", cause)

    def rows(
        self, numbered: Iterable[tuple[int, Any]], row_of: Callable[[int, Any], Any]
    ) -> Iterator[Any]:
        """What ``row_of`` makes of each line's item. One that it refuses is a bad row."""
        for line, item in numbered:
            try:
                yield row_of(line, item)
            except InputError as error:
                self.bad_row(line, error)

    def bad_row(self, line: int, cause: str | InputError) -> None:
        """Refuse the file for one row's fault, or count that row as skipped."""
        error = self.error(line, cause)
        if self.on_bad_row == "error":
            error = reworded(error, f"{error}; {option('on_bad_row', 'skip')} leaves such rows out")
        if self.on_bad_row != "skip":
            raise error from None
        self.first_skipped = self.first_skipped or error
        self._skipped.add(line)

    def misfit(self, line: int, cause: str | InputError) -> bool:
        """A mention's offsets do not fit its text. It tells whether its sentence is left out."""
        if not self.forgives_misfits:
            self.bad_row(line, cause)
            return False
        self._first_misfit = self._first_misfit or self.error(line, cause)
        self.count(line, _MISFITS)
        return True

    def check_misfits(self) -> None:
        """Where they are common, the file counts in another way, and those that fit may be luck."""
        if self.cutting.count > self.mentions / 2:
            raise self.error(self.cutting.first[0], CUT_WORDS)
        if self._first_misfit and (count := self._left_out[_MISFITS].count) > self.mentions / 50:
            raise InputError(
                f"{self._first_misfit}; {count:,} of {self.mentions:,} mentions do not fit, and "
                f"{option('on_bad_row', 'skip')} leaves such rows out"
            )

    def has_met(self, key: Any) -> bool:
        """Whether this pass has asked for the key before."""
        size = len(self._met)
        self._met.add(key)
        return len(self._met) == size

    def keep(self, document: Any, lost: list[Any]) -> None:
        if self.kept is not None:
            self.kept.append((document, lost))

    def note(self, line: int, what: str, advice: str = "") -> None:
        """Count this line for a warning that ``tell`` gives once."""
        self._notes.setdefault((what, advice), Places()).add(line)

    def count(self, line: int, what: str) -> None:
        """As ``note``, for things that are left out. ``{s}`` stands for a plural's ending."""
        self._left_out.setdefault(what, Places()).add(line)

    def meet(self, columns: Any) -> None:
        if len(self.column_maps) < _KEPT_MAPS and columns not in self.column_maps:
            self.column_maps.append(columns)

    def absorb(self, part: "Origin", shift: int) -> None:
        """Take on what a pass over one of its files has met."""
        self.first_skipped = self.first_skipped or part.first_skipped
        self.formats = sorted({*self.formats, *part.formats})
        self.class_names = self.class_names or part.class_names
        for columns in part.column_maps:
            self.meet(columns)
        self.mentions += part.mentions
        self.cutting.extend(part.cutting, shift)
        self._first_misfit = self._first_misfit or part._first_misfit
        self.title_lines += part.title_lines
        self._skipped.extend(part._skipped, shift)
        for note, places in part._notes.items():
            self._notes.setdefault(note, Places()).extend(places, shift)
        for what, places in part._left_out.items():
            self._left_out.setdefault(what, Places()).extend(places, shift)

    def skipped(self) -> dict[str, int]:
        """How many of each kind of thing were left out."""
        found = {what.format(s="s"): places.count for what, places in self._left_out.items()}
        found |= {"bad rows": self._skipped.count, "lines above the header": self.title_lines}
        return {what: count for what, count in found.items() if count}

    def tell(self) -> None:
        for what, places in self._left_out.items():
            things = what.format(s="s" if places.count > 1 else "")
            self.warn(places, f"left out {places.count:,} {things}")
        if count := self._skipped.count:
            cause = str(self.first_skipped).removeprefix(f"{self.name}, ")
            self.warn(self._skipped, f"skipped {count:,} bad row{'s' if count > 1 else ''}", cause)
        for (what, advice), places in self._notes.items():
            self.warn(places, what, advice)

    def warn(self, places: Places | None, what: str, advice: str = "") -> None:
        if places is not None:
            more = places.count - len(places.first)
            rest = f" and {more:,} more" if more else ""
            what += f" ({self._where(places)}{rest})"
        message = f"{self.name}: {what}" + (f"; {advice}" if advice else "")
        warnings.warn(message, DataWarning, stacklevel=2)

    def _where(self, places: Places) -> str:
        return f"{self.unit}{'s' if places.count > 1 else ''} {', '.join(map(str, places.first))}"


def reworded(error: InputError, message: str) -> InputError:
    """An error about a limit stays a ``LimitError``."""
    return (LimitError if isinstance(error, LimitError) else InputError)(message)


def option(name: str, value: str) -> str:
    """An option for a message, as Python and the command line spell it."""
    return f'{name}="{value}" (--{name.replace("_", "-")} {value})'


def quoted(value: object) -> str:
    """A value from a file, short and printable enough for a one-line message."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    text = "null" if value is None else repr(value)
    return text if len(text) <= 50 else text[:47] + "..."
