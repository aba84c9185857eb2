"""The roles that a table's columns, or a record's keys, can have."""

from dataclasses import dataclass

ROLES = ("text", "hypothesis", "label", "id", "group")


@dataclass(frozen=True)
class Columns:
    """The name of the column for each role. Without a hypothesis, ``text`` stands alone.

    In place of a text, each column of ``forest`` may hold one of an example's trees.
    """

    text: str | None = None
    hypothesis: str | None = None
    label: str | None = None
    id: str | None = None
    group: str | None = None
    features: tuple[str, ...] = ()
    forest: tuple[str, ...] = ()

    def names(self) -> list[str]:
        named = [getattr(self, role) for role in ROLES]
        return [name for name in named if name is not None] + [*self.features, *self.forest]
