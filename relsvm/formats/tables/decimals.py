"""Numbers in a table whose separator leaves the comma free to be a decimal mark."""

import re
from collections.abc import Callable, Iterable

from relsvm.errors import InputError
from relsvm.formats.origin import quoted

_OTHER = {",": ".", ".": ","}
_MAY_GROUP_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_NUMBER = re.compile(
    r"[-+]?(?:[0-9]+|[1-9][0-9]{0,2}(?P<groups>[.,])[0-9]{3}(?:(?P=groups)[0-9]{3})*)"
    r"(?!(?P=groups))(?P<mark>[.,])[0-9]+"
)


class Decimals:
    """One column's. 1,200 is a fraction only if another of its ``cells`` shows that.

    So is 1.200 with ``doubts_points``, in a column that has whole numbers too.
    """

    def __init__(
        self, column: str, cells: Callable[[], Iterable[str]], doubts_points: bool
    ) -> None:
        self._column, self._cells, self._doubts_points = column, cells, doubts_points
        # By mark, the first cell that has it, and the first in which it may group thousands.
        self._met: dict[str, str] = {}
        self._doubtful: dict[str, str] = {}

    def with_point(self, cell: str) -> str:
        if not (number := _NUMBER.fullmatch(cell)):
            return cell
        mark, other = number["mark"], _OTHER[number["mark"]]
        self._met.setdefault(mark, cell)
        if cell[-4:-3] == mark and _MAY_GROUP_THOUSANDS.fullmatch(cell):
            if mark not in self._doubtful and len(self._met) == 1:
                self._check_is_a_fraction(cell, mark)
            self._doubtful.setdefault(mark, cell)
        if len(self._met) == 2 and self._doubtful:
            own, doubtful = next(iter(self._doubtful.items()))
            raise InputError(
                f"{quoted(self._column)} has {quoted(self._met[_OTHER[own]])} and "
                f"{quoted(doubtful)}, which may thus be {doubtful.replace(own, '')} or a fraction: "
                "write the column with one decimal mark, and none between thousands"
            )
        return cell.replace(other, "").replace(",", ".")

    def _check_is_a_fraction(self, cell: str, mark: str) -> None:
        if mark == "." and not self._doubts_points:
            return
        has_whole_numbers = False
        for other in self._cells():
            # One with the other mark makes ``with_point`` refuse the column, when it comes.
            if _NUMBER.fullmatch(other) and not _MAY_GROUP_THOUSANDS.fullmatch(other):
                return
            has_whole_numbers |= other.lstrip("+-").isdecimal()
        if mark == "," or has_whole_numbers:
            raise InputError(
                f"{quoted(self._column)} has {quoted(cell)}, which is ambiguous, since it may be "
                f"{cell.replace(mark, '')} or a fraction: write the column without marks between "
                "thousands, or with another number of decimals"
            )
