"""Which columns hold what, in a table without a header. They are named by number, from 1."""

from dataclasses import replace

from relsvm.errors import InputError
from relsvm.formats.options import ReadingOptions
from relsvm.formats.tables.columns import Columns, absent_columns, find_columns
from relsvm.formats.tables.sides import asking_side, is_prose


def numbered_columns(
    names: list[str], rows: list[list[str]], wanted: Columns, options: ReadingOptions
) -> Columns:
    """Sentences or trees are the text and the hypothesis; one other column is the label."""
    if absent := absent_columns(names, wanted.names()):
        raise InputError(absent)
    remembered = options.remembered.columns
    fits = absent_columns(names, remembered.names()) is None
    roles = find_columns(names, wanted, remembered if fits else Columns())
    cells = {n: [row[at].strip() for row in rows if at < len(row)] for at, n in enumerate(names)}
    free = [name for name in names if name not in {*roles.names(), *wanted.names()}]
    if roles.text is None:
        sides = [name for name in free if is_prose(cells[name], words=2)]
        if len(sides) not in (1, 2) and len(free) <= 3:
            sides = free[:2]
        if len(sides) == 2 and _is_reversed(cells[sides[0]], cells[sides[1]], options):
            sides.reverse()
        sides += [wanted.hypothesis] if wanted.hypothesis else []
        if len(sides) not in (1, 2):
            raise InputError(_name_them("text and the hypothesis", "text_column", len(names)))
        roles = replace(roles, text=sides[0], hypothesis=sides[1] if sides[1:] else None)
    free = [name for name in free if name not in roles.names() and any(cells[name])]
    if roles.id is None and free[:1] == ["1"] and _are_ids(cells["1"], is_alone=len(free) == 1):
        roles = replace(roles, id=free.pop(0))
    if roles.label is None and free:
        if len(free) > 1:
            raise InputError(_name_them("labels", "label_column", len(names)))
        roles = replace(roles, label=free[0])
    return roles


def _is_reversed(first: list[str], second: list[str], options: ReadingOptions) -> bool:
    """As in a model's training file. Without a model, a question is the hypothesis."""
    model, asking = options.remembered, asking_side(first, second)
    text, hypothesis = model.text_column or "", model.hypothesis_column or ""
    if asking is not None and (model.questions_in or not options.is_for_a_model):
        return asking == (model.questions_in == "text")
    if text.isdecimal() and hypothesis.isdecimal():
        return int(hypothesis) < int(text)
    return bool(model.hypothesis_first)


def _are_ids(cells: list[str], *, is_alone: bool) -> bool:
    """With no other column for the label, a few distinct values may well be classes or scores."""
    if is_alone and (len(cells) < 10 or any("." in cell for cell in cells)):
        return False
    return len(set(cells)) == len(cells)


def _name_them(what: str, option: str, count: int) -> str:
    return (
        f"it is not clear which of the {count} columns hold the {what}; give their numbers, "
        f"from 1, as in {option}={count} (--{option.replace('_', '-')} {count})"
    )
