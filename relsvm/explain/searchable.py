"""A page of items that can be searched and filtered, and that fetches nothing."""

import base64
import hashlib
from collections.abc import Iterable
from typing import Any

from relsvm.data.drawing import as_text
from relsvm.explain.page import page_of, styled

_STYLE = """<style>
.relsvm nav { position: sticky; top: 0; background: white; padding: 8px 0; display: flex;
  flex-wrap: wrap; gap: 8px 14px; align-items: center; border-bottom: 1px solid #ddd; }
.relsvm nav input { flex: 1 1 12em; }
.relsvm nav input, .relsvm nav select { font: inherit; padding: 4px 6px; min-width: 0;
  max-width: 100%; }
.relsvm nav label input { width: 5em; }
.relsvm mark.tail { background: #cfe5ff; }
.relsvm section { scroll-margin-top: 130px; }
.relsvm div.item { border-top: 1px solid #ddd; padding: 8px 0; }
.relsvm .list { max-height: 70vh; overflow-y: auto; margin-top: 8px; }
.relsvm .tag { background: #edf2f7; border-radius: 5px; padding: 0 6px; }
.relsvm div.item .sentences { margin: 2px 0; }
</style>"""
_SCRIPT = """
const search = document.getElementById("search"), label = document.getElementById("label");
const least = document.getElementById("least");
function filter() {
  const words = search.value.toLowerCase().split(/\\s+/);
  for (const section of document.querySelectorAll("section:has(.item)")) {
    const items = [...section.querySelectorAll(".item")];
    for (const item of items) {
      const text = item.textContent.toLowerCase(), own = item.dataset.label;
      const isOther = label.selectedIndex > 0 && own !== undefined && own !== label.value;
      const isUnlikely = least !== null && Number(item.dataset.probability) < Number(least.value);
      item.hidden = isOther || isUnlikely || !words.every(word => text.includes(word));
    }
    const shown = items.filter(item => !item.hidden).length;
    const count = section.querySelector("output");
    count.value = shown < items.length ? `${shown} of ${items.length}` : "";
  }
}
search.addEventListener("input", filter);
label.addEventListener("change", filter);
least?.addEventListener("input", filter);
filter();
"""
_DIGEST = base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()
# No other script runs, and nothing is fetched.
_POLICY = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{_DIGEST}'"


def searchable_page(title: str, above: str, labels: Iterable[Any], controls: str, body: str) -> str:
    """Each ``.item`` of a ``section`` may have a ``data-label`` and a ``data-probability``.

    ``controls`` stand beside the search and the choice of a label.
    """
    options = "".join(f'<option value="{as_text(own)}">{as_text(own)}</option>' for own in labels)
    whole = (
        f'{_STYLE}<h1>{title}</h1>{above}<nav><input id="search" type="search" '
        'placeholder="Search" aria-label="Search"><select id="label" aria-label="Label">'
        f"<option>Every label</option>{options}</select>{controls}</nav>{body}"
    )
    policy = f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    return page_of(title, f"{styled(whole)}<script>{_SCRIPT}</script>", policy)


def tag(label: Any) -> str:
    return f'<span class="tag">{as_text(label)}</span>'
