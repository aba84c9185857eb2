"""The roles of columns whose names say nothing: by their order and their cells."""

from collections.abc import Sequence
from dataclasses import replace

from relsvm.data.spans import has_marks
from relsvm.errors import InputError
from relsvm.formats.columns import Columns
from relsvm.formats.options import ReadingOptions
from relsvm.formats.records import RIDERS, Record
from relsvm.formats.spellings import Spellings
from relsvm.formats.tables.names import (
    absent_columns,
    find_columns,
    wanted_columns,
    with_remembered,
)
from relsvm.formats.tables.sides import asking_side, is_prose, looser_sides, names_a_hypothesis
from relsvm.formats.tables.span_columns import span_columns


def given_numbers(names: Sequence[str], options: ReadingOptions) -> Columns:
    """In a table without a header: the columns that the user wants, and a model's if all fit."""
    remembered = options.remembered.columns
    if absent_columns(names, remembered.names()):
        return options.columns
    return with_remembered(Spellings(names), options.columns, remembered)


def numbered_roles(
    names: Sequence[str], sample: Sequence[Record], options: ReadingOptions
) -> Columns:
    """Sentences or trees are the text and the hypothesis; one other column is the label."""
    wanted = given_numbers(names, options)
    cells = {name: [row[name] for row in sample if name in row] for name in names}
    marked = [name for name in names if any(map(has_marks, cells[name][:1]))]
    if options.header and options.remembered.header and len(marked) == 1:
        wanted = replace(wanted, text=wanted.text or marked[0])  # a label may have several words
    roles = find_columns(names, wanted)
    free = [name for name in names if name not in {*roles.names(), *wanted.names()}]
    if roles.text is None:
        sides = [name for name in free if is_prose(cells[name], words=2)]
        if len(sides) not in (1, 2) and len(free) <= 3:
            sides = free[:2]
        if len(sides) == 2 and _is_reversed(cells[sides[0]], cells[sides[1]], options):
            sides.reverse()
        if wanted.hypothesis:
            sides.append(wanted.hypothesis)
        if len(sides) not in (1, 2):
            raise InputError(_name_them("text and the hypothesis", "text_column", len(names)))
        roles = _with_sides(roles, sides)
    free = [name for name in free if name not in roles.names() and any(cells[name])]
    if roles.id is None and free[:1] == ["1"] and _are_ids(cells["1"], is_alone=len(free) == 1):
        roles = replace(roles, id=free.pop(0))
    if roles.label is None and free:
        if len(free) > 1:
            raise InputError(_name_them("labels", "label_column", len(names)))
        roles = replace(roles, label=free[0])
    return roles


def frame_roles(
    names: Sequence[str], sample: Sequence[Record], named: Columns, options: ReadingOptions
) -> Columns:
    """A DataFrame's columns were chosen by its user, so none is left out for want of a name."""
    trained = options.remembered.trained_columns
    if trained.forest and {*trained.forest} <= {*names}:
        return _with_sides(named, list(trained.forest))
    if wanted_columns(names, options).text and named.text:
        return named
    taken = (named.label, named.id, named.group, *named.features, *RIDERS)
    sides = [name for name in names if name not in taken]
    is_settled = named.text is not None and len(sides) < max(len(names), 2)
    if named.hypothesis or is_settled or not sides:
        return named
    if any(all(isinstance(row[side], int | float | None) for row in sample) for side in sides):
        return named
    spans = span_columns(names, sample, named, options)
    # Two columns without roles are a text and a hypothesis, marked or not.
    if spans and (len(names) != 2 or len(spans.columns.names()) == 2):
        return named
    if known := next(looser_sides(Spellings(names)), None):
        return find_columns(names, replace(named, text=known[0], hypothesis=known[1]))
    if len(sides) == 2:
        # One known name places both. A number may stand for any column.
        sides.sort(key=lambda name: (names_a_hypothesis(name), name != named.text))
        if not any(map(str.isdecimal, sides)):
            sides.sort(key=lambda name: (name == trained.hypothesis, name != trained.text))
    return _with_sides(named, sides)


def _with_sides(roles: Columns, sides: list[str]) -> Columns:
    if len(sides) > 2:
        return replace(roles, text=None, forest=tuple(sides))
    return replace(roles, text=sides[0], hypothesis=sides[1] if len(sides) == 2 else None)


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
