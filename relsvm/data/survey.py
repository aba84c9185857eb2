"""Checks of a data set as a whole, when it comes in batches."""

from dataclasses import dataclass, field

from relsvm.errors import InputError


@dataclass
class Survey:
    """What the batches so far have shown, such as a pair with a placeholder.

    While ``may_continue``, a later batch can still show what is lacking, and ``close`` decides.
    """

    may_continue: bool = False
    ready_pairs: int = 0
    _shown: set[str] = field(default_factory=set)
    _lacking: dict[str, str] = field(default_factory=dict)

    def has_shown(self, what: str, is_here: bool) -> bool:
        if is_here:
            self._shown.add(what)
            self._lacking.pop(what, None)
        return what in self._shown

    def refuse_without(self, what: str, cause: str) -> None:
        self._lacking[what] = cause
        if not self.may_continue:
            self.close()

    def close(self) -> None:
        if self._lacking:
            raise InputError(next(iter(self._lacking.values())))
