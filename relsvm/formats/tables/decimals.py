"""Numbers in a table whose separator leaves the comma free to be a decimal mark."""

import re

from relsvm.errors import InputError
from relsvm.formats.origin import quoted

_OTHER = {",": ".", ".": ","}
_MAY_GROUP_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_NUMBER = re.compile(
    r"[-+]?(?:[0-9]+|[1-9][0-9]{0,2}(?P<groups>[.,])[0-9]{3}(?:(?P=groups)[0-9]{3})*)"
    r"(?!(?P=groups))(?P<mark>[.,])[0-9]+"
)


class Decimals:
    """One column's. 1.200 and 1,200 are fractions, unless the column has the other mark too."""

    def __init__(self, column: str) -> None:
        self._column = column
        # By mark, the first cell that has it, and the first in which it may group thousands.
        self._met: dict[str, str] = {}
        self._doubtful: dict[str, str] = {}

    def with_point(self, cell: str) -> str:
        if not (number := _NUMBER.fullmatch(cell)):
            return cell
        mark, other = number["mark"], _OTHER[number["mark"]]
        self._met.setdefault(mark, cell)
        if cell[-4:-3] == mark and _MAY_GROUP_THOUSANDS.fullmatch(cell):
            self._doubtful.setdefault(mark, cell)
        if len(self._met) == 2 and self._doubtful:
            own, doubtful = next(iter(self._doubtful.items()))
            raise InputError(
                f"{quoted(self._column)} has {quoted(self._met[_OTHER[own]])} and "
                f"{quoted(doubtful)}, which may thus be {doubtful.replace(own, '')} or a fraction: "
                "write the column with one decimal mark, and none between thousands"
            )
        return cell.replace(other, "").replace(",", ".")
