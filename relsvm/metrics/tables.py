"""A table of results, for a terminal, a spreadsheet, a paper or a page."""

import csv
import io
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from relsvm._util.checks import check_choice
from relsvm._util.terminal import terminal_safe
from relsvm.formats import csv_safe

STYLES = ("text", "json", "csv", "latex", "markdown")
_TITLES = {"f1": "F1", "map": "MAP", "mrr": "MRR", "mse": "MSE", "p_value": "p"}
_TITLES |= {"auc": "AUC", **{f"{kind}_f1": f"{kind} F1" for kind in ("micro", "macro", "official")}}
_TITLES |= {
    name: name.replace("f1", "F1")
    for name in ("mention_f1", "relation_f1", "relation_f1_without_types")
}
# Beyond tabulate's: a row that starts with [ or * would be an argument of the \\ before it.
_LATEX_ESCAPES = {"[": "{[}", "]": "{]}", "*": "{*}", "|": r"\textbar{}"}


class Spread(NamedTuple):
    """A mean over folds, and its standard deviation."""

    mean: float
    sd: float

    @classmethod
    def of(cls, values: Sequence[float]) -> "Spread":
        return cls(float(np.mean(values)), float(np.std(values, ddof=1)) if len(values) > 1 else 0)

    def __format__(self, spec: str) -> str:
        return f"{self.mean:{spec}} ± {self.sd:{spec}}"


@dataclass(frozen=True)
class Table:
    """Rows of figures. A string in it stays text in every style, whatever it spells.

    Parameters
    ----------
    rows : list of dict
        From a column's name to a string, a number, a ``Spread`` or None.
    formats : dict
        The format of a column's fractions, such as ``".1%"``; by default four decimals. CSV and
        JSON keep every digit, and give a ``Spread`` a second column, ``name_sd``.
    titles : dict
        Headings to show in place of the columns' names, except in CSV and JSON.
    """

    rows: Sequence[Mapping[str, Any]]
    formats: Mapping[str, str] = field(default_factory=dict)
    titles: Mapping[str, str] = field(default_factory=dict)

    def records(self) -> list[dict[str, Any]]:
        """The rows as plain values, such as ``pandas.DataFrame`` takes."""
        records: list[dict[str, Any]] = [{} for _ in self.rows]
        for record, row in zip(records, self.rows, strict=True):
            for name, cell in row.items():
                if isinstance(cell, Spread):
                    record[name], record[f"{name}_sd"] = cell
                else:
                    record[name] = cell.item() if isinstance(cell, np.generic) else cell
        return records

    def render(self, style: str = "text") -> str:
        """As ``"text"``, ``"json"``, ``"csv"``, ``"markdown"``, or ``"latex"`` for booktabs."""
        check_choice("style", style, STYLES)
        if style == "json":
            return json.dumps(self.records(), allow_nan=False)
        if style == "csv":
            return self._csv()
        if style == "latex":
            return self._latex()
        if style == "markdown":
            return self._laid_out("pipe", markdown_safe)
        return self._laid_out("simple", str)

    def __str__(self) -> str:
        return self.render()

    def _csv(self) -> str:
        records, text = self.records(), io.StringIO()
        names = _columns(records)
        csv.writer(text, lineterminator="\n").writerows(
            [csv_safe(terminal_safe(cell)) if isinstance(cell, str) else cell for cell in row]
            for row in [names, *(map(record.get, names) for record in records)]
        )
        return text.getvalue().removesuffix("\n")

    def _latex(self) -> str:
        import tabulate

        escapes = str.maketrans(tabulate.LATEX_ESCAPE_RULES | _LATEX_ESCAPES)
        lines = self._laid_out(
            "latex_raw",
            lambda text: text.translate(escapes).replace("--", "-{}-"),
            lambda number: re.sub(r"^-", "$-$", number).replace("±", r"$\pm$").replace("%", r"\%"),
        ).split("\n")
        rules = iter([r"\toprule", r"\midrule", r"\bottomrule"])
        return "\n".join(next(rules) if line == r"\hline" else line for line in lines)

    def _laid_out(
        self, layout: str, text: Callable[[str], str], number: Callable[[str], str] = str
    ) -> str:
        from tabulate import tabulate  # late, since most commands print no table

        def shown(name: str, cell: Any) -> str:
            if not _is_number(cell):
                return "" if cell is None else text(terminal_safe(str(cell)))
            spec = "," if isinstance(cell, Integral) else self.formats.get(name, ".4f")
            return number(format(cell, spec))

        names = _columns(self.rows)
        numeric = {name for row in self.rows for name, cell in row.items() if _is_number(cell)}
        return tabulate(
            [[shown(name, row.get(name)) for name in names] for row in self.rows],
            [shown(name, self.titles.get(name, title_of(name))) for name in names],
            layout,
            disable_numparse=True,
            colalign=["right" if name in numeric else "left" for name in names],
        )


def title_of(name: str) -> str:
    """How a figure's name is spelled for a reader."""
    return _TITLES.get(name, name)


def markdown_safe(text: str) -> str:
    """One line that Markdown shows as it is, in a table too."""
    # Entities, since not every dialect lets a backslash escape these.
    escaped = re.sub(r"[\\`*_\[\]|#!]", r"\\\g<0>", terminal_safe(text))
    return re.sub(r"[&<>~$@:]|(?<=www)\.", lambda found: f"&#{ord(found[0])};", escaped)


def _columns(rows: Sequence[Mapping[str, Any]]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def _is_number(cell: Any) -> bool:
    return isinstance(cell, Real | Spread) and not isinstance(cell, bool)
