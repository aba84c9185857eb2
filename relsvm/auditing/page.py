"""An audit as one page. Everything from the data passes through ``as_text``."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from relsvm.data.drawing import as_text
from relsvm.explain.excerpts import Excerpt
from relsvm.explain.page import excerpts_html
from relsvm.explain.rule_lists import LEGEND, rule_html
from relsvm.explain.searchable import searchable_page, tag
from relsvm.metrics.tables import title_of

if TYPE_CHECKING:
    from relsvm.auditing.report import Audit

_MOST_ITEMS = 500


def audit_page(audit: Audit) -> str:
    sections = {
        "Suspects": (
            "Held out, these get another label from the rest. The likeliest mistakes come first.",
            [
                _item(
                    d.label,
                    f"{tag(d.label)} looks {tag(d.suggested)} "
                    f'<span class="note">{as_text(d.name)} · {as_text(why)}</span>',
                    d.texts,
                )
                for d, why in zip(audit.doubts[: _MOST_ITEMS + 1], audit.reasons(), strict=False)
            ],
        ),
        "Artefacts": (
            "Words that give the label away on one side alone, beyond chance.",
            [
                _item(
                    label,
                    f'<span class="count">{counts[label]:,} of {sum(counts.values()):,}</span> '
                    f"{tag(label)} <b>{as_text(word)}</b> in the {side}",
                )
                for side, word, label, counts, _ in audit.artefacts
            ],
        ),
        "Rules": (LEGEND, [rule_html(rule, tag=tag(rule.label)) for rule in audit.rules]),
        "Duplicates": (
            " ".join(audit.repeats()),
            [
                _item(None, _places(own.positions, own.labels), own.texts)
                for own in audit.duplicates[: _MOST_ITEMS + 1]
            ],
        ),
    }
    return searchable_page(
        "Audit",
        f"<p>{as_text(audit.headline())}</p>",
        audit.classes,
        "".join(f'<a href="#{name.lower()}">{name}</a>' for name in sections),
        f"<h2>Baselines</h2>{_baselines(audit)}"
        + "".join(_section(name, *own) for name, own in sections.items()),
    )


def _baselines(audit: Audit) -> str:
    rows = audit.baseline_table().rows
    f1 = list(rows[0])[-1]
    cells = (
        f'<tr><td>{row["model"]}</td><td class="number">{row["accuracy"]:.3f}</td>'
        f'<td class="number">{row[f1]:.3f}</td><td><div class="bar" style="width:min(320px,18vw)">'
        f'<div style="width:{row["accuracy"]:.1%};background:#2b6cb0"></div></div></td></tr>'
        for row in rows
    )
    titles = (f'<th class="number">{title}</th>' for title in ("accuracy", title_of(f1)))
    head = f"<tr><th>in {audit.folds} folds</th>{''.join(titles)}</tr>"
    return f"<table>{head}{''.join(cells)}</table>"


def _section(name: str, note: str, items: Sequence[str]) -> str:
    if len(items) > _MOST_ITEMS and name != "Rules":
        note, items = f"{note} These are the first {_MOST_ITEMS}.", items[:_MOST_ITEMS]
    return (
        f'<section id="{name.lower()}"><h2>{name} <output class="note"></output></h2>'
        f'<p class="note">{note}</p><div class="list">{"".join(items) or "<p>None.</p>"}</div>'
        "</section>"
    )


def _item(label: Any, line: str, texts: Mapping[str, str] | None = None) -> str:
    shown = excerpts_html({name: Excerpt(text) for name, text in texts.items()}) if texts else ""
    labelled = "" if label is None else f' data-label="{as_text(label)}"'
    return f'<div class="item"{labelled}><p>{line}</p>{shown}</div>'


def _places(positions: Iterable[int], labels: Iterable[Any]) -> str:
    places = [f"number {at} {tag(label)}" for at, label in zip(positions, labels, strict=True)]
    more = f" and {len(places) - 10:,} more" if len(places) > 10 else ""
    return ", ".join(places[:10]) + more
