"""A text that a cell holds as a list of sentences or of retrieved passages."""

from typing import Any

from relsvm.data.coercion import looks_like_tree
from relsvm.formats.tables.span_cells import literal

_TEXT_KEYS = ("text", "content", "page_content")


def holds_sentences(cell: Any) -> bool:
    parts = _parts(cell)
    return bool(parts) and not all(map(looks_like_tree, parts or ()))


def joined(cell: Any) -> Any:
    """Any other cell as it is."""
    if (parts := _parts(literal(cell))) is None:
        return cell
    parts = [part.strip() for part in parts if part.strip()]
    are_words = not any(" " in part for part in parts)
    # A blank line ends a sentence that has no full stop.
    gaps = (" " if are_words or not part[-1].isalnum() else "\n\n" for part in parts)
    return "".join(part + gap for part, gap in zip(parts, gaps, strict=True)).rstrip()


def length_of(cells: Any) -> int:
    """The characters of the strings in them, at any depth."""
    total, pending = 0, [cells]
    while pending:
        if isinstance(cell := pending.pop(), str):
            total += len(cell)
        elif isinstance(cell, list | dict):
            pending += cell.values() if isinstance(cell, dict) else cell
    return total


def _parts(cell: Any) -> list[str] | None:
    if not isinstance(cell, list):
        return None
    parts = [
        next((own[key] for key in _TEXT_KEYS if key in own), None) if isinstance(own, dict) else own
        for own in cell
    ]
    texts = [part for part in parts if isinstance(part, str)]
    return texts if len(texts) == len(parts) else None
