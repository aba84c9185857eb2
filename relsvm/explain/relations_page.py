"""Extracted relations as one page. Everything from the data passes through ``as_text``."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from relsvm.data.drawing import as_text
from relsvm.data.labels import ends_and_relation
from relsvm.explain.searchable import searchable_page, tag

_LEAST = (
    '<label>Probability from <input id="least" type="number" min="0" max="1" step="0.05" '
    'value="0"></label>'
)


def relations_page(relations: Iterable[Any]) -> str:
    """Each relation in its sentence, in the order of the documents."""
    items, counts, has_probabilities = [], Counter[Any](), False
    for found in relations:
        items.append(_item(found))
        counts[found.relation] += 1
        has_probabilities |= found.probability is not None
    kinds = ", ".join(f"{count:,} {as_text(name)}" for name, count in counts.most_common())
    legend = '<mark>The head</mark> and <mark class="tail">the tail</mark> are marked.'
    above = f'<p>{len(items):,} found: {kinds}.</p><p class="note">{legend}</p>'
    body = f'<section><p><output class="note"></output></p>{"".join(items)}</section>'
    above = above if items else "<p>None was found.</p>"
    least = _LEAST if has_probabilities else ""
    return searchable_page("Relations", above, sorted(counts, key=str), least, body)


def _item(found: Any) -> str:
    head, tail = (
        f"<b>{as_text(' '.join(end.text.split()))}</b>"
        + (f' <span class="note">{as_text(end.type)}</span>' if end.type else "")
        for end in (found.head, found.tail)
    )
    notes = [own for own in (found.document, found.candidate.id) if own is not None]
    attributes = f'data-label="{as_text(found.relation)}"'
    if found.probability is not None:
        notes.insert(0, f"{found.probability:.2f}")
        attributes += f' data-probability="{found.probability:.2f}"'
    return (
        f'<div class="item" {attributes}><p>{head} {tag(found.relation)} {tail}</p>'
        f'<p dir="auto">{_marked(found)}</p><p class="note">{as_text(" · ".join(notes))}</p></div>'
    )


def _marked(found: Any) -> str:
    text = found.candidate.text
    (head, tail), _ = ends_and_relation(found.candidate.ends, found.label)
    cuts = sorted({0, len(text), *(at for end in (head, tail) for own in end.pieces for at in own)})
    parts = []
    for start, end in pairwise(cuts):
        part = as_text(" ".join(f"|{text[start:end]}|".split())[1:-1])
        for mention, opening in ((tail, '<mark class="tail">'), (head, "<mark>")):
            if any(first <= start < last for first, last in mention.pieces):
                part = f"{opening}{part}</mark>"
        parts.append(part)
    return "".join(parts)
