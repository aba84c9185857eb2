"""An audit's findings, and their forms as text, JSON and CSV."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from relsvm._util.atomic import PathLike, replacing
from relsvm._util.terminal import terminal_safe
from relsvm.auditing.duplicates import Duplicate, Shared
from relsvm.auditing.sides import Artefact
from relsvm.explain import RuleRecord
from relsvm.explain.rule_lists import rules_text
from relsvm.metrics import Table

_SHOWN, _RULES_SHOWN = 5, 3
# A reason takes a few tenths of a second, so a file has them for the likeliest suspects.
_EXPLAINED = 50
_FIELDS = ("position", "id", "label", "suggested", "lead")


def resemblance(label: Any) -> str:
    return f"it resembles the examples labelled {label}"


@dataclass(frozen=True)
class Doubt:
    """An example for which the others suggest another label, whose decision value has that lead."""

    position: int
    id: str | None
    label: Any
    suggested: Any
    lead: float
    texts: dict[str, str]
    _explain: Callable[[], str] = field(repr=False, compare=False)

    @cached_property
    def why(self) -> str:
        """The largest reason for ``suggested``, of the model that was trained without it."""
        return self._explain()

    @property
    def name(self) -> str:
        return f"number {self.position}" if self.id is None else f"id {self.id}"


@dataclass(frozen=True, repr=False)
class Audit:
    """The result of ``audit``. It prints as a short summary.

    Attributes
    ----------
    classes : dict
        Each one's number of examples.
    baselines : dict of dict
        The held-out figures of the majority, of each side alone, of overlap, and of the full model.
    suspects : list of int
        The positions of the examples that are most likely mislabelled, the likeliest first.
    doubts : list of Doubt
        The same, each with its ``label``, the ``suggested`` one, ``why``, and its ``texts``.
    artefacts : list of Artefact
        The words that give a label away on one side alone, beyond chance.
    rules : list of RuleRecord
        The strongest of each class.
    duplicates : list of Duplicate
        Those whose labels conflict first.
    shared : Shared or None
        What the data ``against`` has in common with this.
    """

    classes: dict[Any, int]
    folds: int
    baselines: dict[str, dict[str, float]]
    doubts: list[Doubt]
    artefacts: list[Artefact]
    rules: list[RuleRecord]
    duplicates: list[Duplicate]
    shared: Shared | None

    @property
    def suspects(self) -> list[int]:
        return [doubt.position for doubt in self.doubts]

    def reasons(self) -> list[str]:
        """For each doubt, what a file says of why."""
        return [
            doubt.why if rank < _EXPLAINED else resemblance(doubt.suggested)
            for rank, doubt in enumerate(self.doubts)
        ]

    def _records(self) -> list[dict[str, Any]]:
        return [
            {name: getattr(doubt, name) for name in _FIELDS} | {"why": why, "texts": doubt.texts}
            for doubt, why in zip(self.doubts, self.reasons(), strict=True)
        ]

    def headline(self) -> str:
        counts = ", ".join(f"{n:,} {label}" for label, n in self.classes.items())
        return f"{sum(self.classes.values()):,} examples: {counts}"

    def baseline_table(self) -> Table:
        """Accuracy, and the F1 that is usual for these classes."""
        figures = next(iter(self.baselines.values()))
        f1 = next(name for name in ("official_f1", "micro_f1", "f1") if name in figures)
        rows = [
            {"model": name, "accuracy": own["accuracy"], f1: own[f1]}
            for name, own in self.baselines.items()
        ]
        return Table(
            rows, dict.fromkeys(("accuracy", f1), ".3f"), {"model": f"in {self.folds} folds"}
        )

    def repeats(self) -> list[str]:
        """A sentence on the duplicates, and one on what the other data shares."""
        conflicts = sum(own.conflicts for own in self.duplicates)
        told = [
            f"{len(self.duplicates):,} examples occur more than once, {conflicts:,} of them with "
            "conflicting labels."
        ]
        if shared := self.shared:
            told.append(
                f"Of the other data's {shared.examples:,} examples, {len(shared.same):,} occur "
                f"here too, and {shared.with_a_sentence:,} more share a sentence."
            )
        return told

    def __str__(self) -> str:
        lines = [f"{len(self.doubts):,} examples get another label from the rest; the likeliest:"]
        for doubt in self.doubts[:_SHOWN]:
            lines.append(f"  {doubt.name} is {doubt.label}, and looks {doubt.suggested}")
            lines += [f"      {' | '.join(doubt.texts.values())}", f"      {doubt.why}"]
        if self.artefacts:
            lines += ["", "words that give the label away on one side alone:"]
        for side, word, label, counts, _ in self.artefacts[:_SHOWN]:
            seen = f"{counts[label]:,} of {sum(counts.values()):,}"
            lines.append(f"  “{word}” in the {side}: {label} in {seen}")
        by_class = defaultdict(list)
        for rule in self.rules:
            by_class[rule.label].append(rule)
        best = {f"rules for {label}": by_class[label][:_RULES_SHOWN] for label in self.classes}
        parts = [
            terminal_safe(self.headline()),
            str(self.baseline_table()),
            "\n".join(map(terminal_safe, lines)),
            rules_text(best, examples=0) if self.rules else "",
            "\n".join(self.repeats()),
        ]
        return "\n\n".join(filter(None, parts))

    __repr__ = __str__

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON."""

        def by_name(counts: dict[Any, int]) -> dict[str, int]:
            return {str(label): count for label, count in counts.items()}

        return {
            "classes": by_name(self.classes),
            "folds": self.folds,
            "baselines": self.baselines,
            "suspects": self._records(),
            "artefacts": [
                own._asdict() | {"counts": by_name(own.counts)} for own in self.artefacts
            ],
            "rules": [rule.to_dict() for rule in self.rules],
            "duplicates": [own._asdict() | {"conflicts": own.conflicts} for own in self.duplicates],
            "shared": self.shared and self.shared._asdict(),
        }

    def to_html(self) -> str:
        """One page that needs no other file, and can be searched and filtered."""
        from relsvm.auditing.page import audit_page

        return audit_page(self)

    def save_html(self, path: PathLike) -> None:
        _write(path, self.to_html())

    def save_csv(self, path: PathLike) -> None:
        """The suspects, the likeliest first."""
        rows = self._records()
        for row in rows:
            row |= row.pop("texts")
        _write(path, (Table(rows).render("csv") if rows else ",".join([*_FIELDS, "why"])) + "\n")


def _write(path: PathLike, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")
