"""An audit as one page. Everything from the data passes through ``as_text``."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from relsvm.data.drawing import as_text
from relsvm.explain.excerpts import Excerpt
from relsvm.explain.page import excerpts_html, page_of, styled
from relsvm.explain.rule_lists import LEGEND, rule_html
from relsvm.metrics.tables import title_of

if TYPE_CHECKING:
    from relsvm.auditing.report import Audit

_MOST_ITEMS = 500
_STYLE = """<style>
.relsvm nav { position: sticky; top: 0; background: white; padding: 8px 0; display: flex;
  flex-wrap: wrap; gap: 8px 14px; align-items: center; border-bottom: 1px solid #ddd; }
.relsvm nav input { flex: 1 1 12em; }
.relsvm nav input, .relsvm nav select { font: inherit; padding: 4px 6px; min-width: 0;
  max-width: 100%; }
.relsvm section { scroll-margin-top: 130px; }
.relsvm div.item { border-top: 1px solid #ddd; padding: 8px 0; }
.relsvm .list { max-height: 70vh; overflow-y: auto; margin-top: 8px; }
.relsvm .tag { background: #edf2f7; border-radius: 5px; padding: 0 6px; }
.relsvm div.item .sentences { margin: 2px 0; }
</style>"""
_SCRIPT = """
const search = document.getElementById("search"), label = document.getElementById("label");
function filter() {
  const words = search.value.toLowerCase().split(/\\s+/);
  for (const section of document.querySelectorAll("section:has(.item)")) {
    const items = [...section.querySelectorAll(".item")];
    for (const item of items) {
      const text = item.textContent.toLowerCase(), own = item.dataset.label;
      const isOther = label.selectedIndex > 0 && own !== undefined && own !== label.value;
      item.hidden = isOther || !words.every(word => text.includes(word));
    }
    const shown = items.filter(item => !item.hidden).length;
    const count = section.querySelector("output");
    count.value = shown < items.length ? `${shown} of ${items.length}` : "";
  }
}
search.addEventListener("input", filter);
label.addEventListener("change", filter);
filter();
"""
_DIGEST = base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()
# No other script runs, and nothing is fetched.
_POLICY = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{_DIGEST}'"


def audit_page(audit: Audit) -> str:
    sections = {
        "Suspects": (
            "Held out, these get another label from the rest. The likeliest mistakes come first.",
            [
                _item(
                    d.label,
                    f"{_tag(d.label)} looks {_tag(d.suggested)} "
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
                    f"{_tag(label)} <b>{as_text(word)}</b> in the {side}",
                )
                for side, word, label, counts, _ in audit.artefacts
            ],
        ),
        "Rules": (LEGEND, [rule_html(rule, tag=_tag(rule.label)) for rule in audit.rules]),
        "Duplicates": (
            " ".join(audit.repeats()),
            [
                _item(None, _places(own.positions, own.labels), own.texts)
                for own in audit.duplicates[: _MOST_ITEMS + 1]
            ],
        ),
    }
    options = "".join(f'<option value="{as_text(c)}">{as_text(c)}</option>' for c in audit.classes)
    body = (
        f'{_STYLE}<h1>Audit</h1><p>{as_text(audit.headline())}</p><nav><input id="search" '
        'type="search" placeholder="Search" aria-label="Search"><select id="label" '
        f'aria-label="Label"><option>Every label</option>{options}</select>'
        + "".join(f'<a href="#{name.lower()}">{name}</a>' for name in sections)
        + f"</nav><h2>Baselines</h2>{_baselines(audit)}"
        + "".join(_section(name, *own) for name, own in sections.items())
    )
    policy = f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    return page_of("Audit", f"{styled(body)}<script>{_SCRIPT}</script>", policy)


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
    places = [f"number {at} {_tag(label)}" for at, label in zip(positions, labels, strict=True)]
    return ", ".join(places[:10]) + f" and {len(places) - 10:,} more" * (len(places) > 10)


def _tag(label: Any) -> str:
    return f'<span class="tag">{as_text(label)}</span>'
