"""The kernel values whose search stopped at its limit, under ``on_limit="best"``."""

from __future__ import annotations

import warnings
from typing import NamedTuple

from relsvm.errors import SearchLimitWarning


class Cutoffs(NamedTuple):
    """How many there were, the most that one may lie below K_max, and that one's examples."""

    values: int = 0
    gap: float = 0.0
    where: str = ""

    def plus(self, other: Cutoffs) -> Cutoffs:
        # By name among equal gaps, so that the order of arrival does not show.
        gap, where = max((self.gap, self.where), (other.gap, other.where))
        return Cutoffs(self.values + other.values, gap, where)

    def warn(self) -> None:
        """Called once, when a computation ends."""
        if self.values:
            warnings.warn(
                f"the search for K_max stopped at its limit for {self.values:,} kernel "
                f"value{'' if self.values == 1 else 's'}, and used the best correspondence found; "
                f"the largest gap to the upper bound is {self.gap:.3g}, for {self.where}",
                SearchLimitWarning,
                stacklevel=3,
            )
