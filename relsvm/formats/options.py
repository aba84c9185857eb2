"""How a file is to be read: the options, as a user gives them and as a model remembers them."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from relsvm.data.labels import Label, Positive, choose_positive, none_class
from relsvm.errors import InputError
from relsvm.formats.catalog import FORMATS
from relsvm.formats.columns import ROLES, Columns

# The options that a prepared file's data was read with: a key of its records, and of its reading.
READ_WITH = "read_with"
_CHOICES = {
    "format": FORMATS,
    "content": ("trees", "sentences"),
    "on_bad_row": ("error", "skip"),
    "span_ends": ("included", "excluded"),
}
# Whether any other remembered option fits a file is for its reader to tell.
_ALWAYS_FIT = (
    *("literal_labels", "label_at_root", "zero_based"),
    *("on_bad_row", "ignore_columns", "language"),
)


@dataclass
class OptionValues:
    """``read_examples`` describes each."""

    format: str | None = None
    text_column: str | None = None
    hypothesis_column: str | None = None
    label_column: str | None = None
    id_column: str | None = None
    group_column: str | None = None
    feature_columns: Any = None
    ignore_columns: Any = None
    content: str | None = None
    span_ends: str | None = None
    header: bool = True
    literal_labels: bool = False
    label_at_root: bool = False
    zero_based: bool = False
    label_names: Any = None
    no_label: Any = None
    on_bad_row: str = "error"
    encoding: str | None = None
    positive_label: Any = None
    language: str | None = None
    # No options, but what a reader notes of a file for its model.
    later_class: Any = None
    codes: bool = False
    minus_one_is_a_class: bool | None = None
    by_document: bool = False
    column_map: Any = None
    hypothesis_first: bool | None = None
    questions_in: str | None = None
    # That the model is not one of relations, so that a record with annotations is a row to it.
    reads_rows: bool = False
    # That the model is one of single texts, so that a file without a header is a list of those.
    reads_lines: bool = False

    def __post_init__(self) -> None:
        for own in fields(self):
            name, value = own.name, getattr(self, own.name)
            if value is None or isinstance(own.default, bool):
                if isinstance(own.default, bool) and not isinstance(value, int | np.bool_ | None):
                    raise InputError(f"{name} is True or False, not {value!r}")
                setattr(self, name, own.default if value is None else bool(value))
            elif name in _CHOICES and value not in _CHOICES[name]:
                raise InputError(f"{name} is one of {', '.join(_CHOICES[name])}, not {value!r}")
            elif name.endswith(("_column", "encoding", "language")):
                setattr(self, name, str(value))
        self.feature_columns = list(map(str, _listed(self.feature_columns))) or None
        self.ignore_columns = list(map(str, _listed(self.ignore_columns))) or None
        if self.no_label is not None:
            self.no_label = [_plain(label, "no_label") for label in _listed(self.no_label)]
        self.positive_label = _plain(self.positive_label, "positive_label")
        self.later_class = _plain(self.later_class, "later_class")
        self.column_map = self.column_map and _checked_map(self.column_map)
        names = self.label_names
        if isinstance(names, str):
            raise InputError(f"label_names is a mapping or a list, not {names!r}")
        entries = names.items() if isinstance(names, Mapping) else enumerate(_listed(names))
        self.label_names = {str(old): _plain(new, "label_names") for old, new in entries} or None

    def changed(self) -> dict[str, Any]:
        """Those that are not at their defaults, as plain JSON."""
        defaults = vars(OptionValues())
        return {n: getattr(self, n) for n in defaults if getattr(self, n) != defaults[n]}

    @property
    def columns(self) -> Columns:
        sides, features = (self.text_column, self.hypothesis_column), self.feature_columns or ()
        return Columns(*sides, self.label_column, self.id_column, self.group_column, (*features,))

    @property
    def trained_columns(self) -> Columns:
        """Those that a model's training data had."""
        found = self.column_map or {}
        return Columns(**found | {"forest": tuple(found.get("forest", ()))})


class ReadingOptions(OptionValues):
    """What was given, and as ``remembered`` what a model knows of the options that were not.

    ``reading`` is what a model of this file will remember.
    """

    def __init__(self, remembered: Mapping[str, Any] | None = None, **given: Any) -> None:
        super().__init__(**given)
        given = {name: value for name, value in given.items() if value is not None}
        self.reading = self.changed()
        self.is_for_a_model = remembered is not None
        self.forgives_misfits = "on_bad_row" not in given
        self._given, self._old = given, dict(remembered or {})
        self._recall(for_raw_data(self._old))

    def assuming(self, **usual: Any) -> "ReadingOptions":
        """A copy in which a format's own ways take the place of what a model remembers."""
        options = copy.copy(self)
        options.remembered = replace(self.remembered, **usual)
        return options

    def meet_prepared(self, read_with: Any) -> None:
        """The file's data has been through options already, and none may apply twice."""
        if done := _known(read_with).changed():
            self.reading[READ_WITH] = done
        # Its labels are all classes: an example without one was written without one.
        implied: dict[str, Any] = {"no_label": []} if "no_label" in done else {}
        # A model of another prepared file had its own options applied to that, so they stay.
        applied = {} if READ_WITH in self._old else done
        kept = {name: old for name, old in self._old.items() if applied.get(name) != old}
        self._recall(implied | kept | {"column_map": None})  # its keys are relsvm's own

    def _recall(self, old: Mapping[str, Any]) -> None:
        self.remembered = _known({n: value for n, value in old.items() if n not in self._given})
        for name in _ALWAYS_FIT:
            if name not in self._given:
                setattr(self, name, getattr(self.remembered, name))


def for_raw_data(reading: Mapping[str, Any]) -> dict[str, Any]:
    """The options of a prepared file's data and then of that file, as those of one reading."""
    first, then = _known(reading.get(READ_WITH, {})).changed(), _known(reading).changed()
    if later := then.get("label_names"):
        earlier = first.get("label_names", {}).items()
        then["label_names"] = later | {old: later.get(str(new), new) for old, new in earlier}
        for name in first.keys() & {"positive_label", "later_class"}:
            first[name] = later.get(str(first[name]), first[name])
    return first | then


def positive_for(
    classes: Sequence[Any], reading: Mapping[str, Any], *, candidates: bool = False
) -> Positive | None:
    """The positive class of a model of data that was read so."""
    told, none = for_raw_data(reading), none_class(classes, candidates=True) if candidates else None
    return choose_positive(classes, told.get("positive_label"), none, told.get("later_class"))


def _known(reading: Any) -> OptionValues:
    """A later version may have further options."""
    if not isinstance(reading, Mapping):
        raise InputError(f"{READ_WITH} is not an object of reading options")
    return OptionValues(**{n: reading[n] for n in vars(OptionValues()) if n in reading})


def _checked_map(found: Any) -> dict[str, Any]:
    if not isinstance(found, Mapping):
        raise InputError("column_map is not an object of columns")
    roles = {role: str(found[role]) for role in ROLES if found.get(role) is not None}
    forest = list(map(str, _listed(found.get("forest"))))
    return {**roles, "forest": forest} if forest else roles


def _listed(values: Any) -> list[Any]:
    if isinstance(values, Iterable) and not isinstance(values, str):
        return list(values)
    return [] if values is None else [values]


def _plain(label: Any, what: str) -> Label | None:
    label = label.item() if isinstance(label, np.generic) else label
    if not isinstance(label, str | int | float | None):
        raise InputError(f"{what} holds {label!r}, which is not a label")
    return str(label) if isinstance(label, float) and not np.isfinite(label) else label
