"""How a file is to be read: the options, as a user gives them and as a model remembers them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from relsvm.data.labels import Label
from relsvm.errors import InputError
from relsvm.formats.columns import Columns

FORMATS = ("jsonl", "csv", "tsv", "xml", "svmlight", "kelp", "trees", "conllu", "parquet")
_CHOICES = {"format": FORMATS, "content": ("trees", "sentences"), "on_bad_row": ("error", "skip")}


@dataclass
class Options:
    """``read_examples`` describes each."""

    format: str | None = None
    text_column: str | None = None
    hypothesis_column: str | None = None
    label_column: str | None = None
    id_column: str | None = None
    group_column: str | None = None
    feature_columns: Any = None
    content: str | None = None
    header: bool = True
    literal_labels: bool = False
    label_at_root: bool = False
    zero_based: bool = False
    label_names: Any = None
    no_label: Any = None
    on_bad_row: str = "error"
    encoding: str | None = None

    def __post_init__(self) -> None:
        for own in fields(self):
            name, value = own.name, getattr(self, own.name)
            if value is None or isinstance(own.default, bool):
                if isinstance(own.default, bool) and not isinstance(value, int | np.bool_ | None):
                    raise InputError(f"{name} is True or False, not {value!r}")
                setattr(self, name, own.default if value is None else bool(value))
            elif name in _CHOICES and value not in _CHOICES[name]:
                raise InputError(f"{name} is one of {', '.join(_CHOICES[name])}, not {value!r}")
            elif name.endswith(("_column", "encoding")):
                setattr(self, name, str(value))
        self.feature_columns = list(map(str, _listed(self.feature_columns))) or None
        if self.no_label is not None:
            self.no_label = [_plain(label, "no_label") for label in _listed(self.no_label)]
        names = self.label_names
        if isinstance(names, str):
            raise InputError(f"label_names is a mapping or a list, not {names!r}")
        entries = names.items() if isinstance(names, Mapping) else enumerate(_listed(names))
        self.label_names = {str(old): _plain(new, "label_names") for old, new in entries} or None

    @classmethod
    def recalled(cls, reading: Mapping[str, Any] | None) -> Options:
        known = {own.name for own in fields(cls)}
        return cls(**{name: value for name, value in (reading or {}).items() if name in known})

    def given(self) -> dict[str, Any]:
        """Those that are not at their defaults, as plain JSON."""
        defaults = vars(Options())
        return {name: value for name, value in vars(self).items() if value != defaults[name]}

    @property
    def columns(self) -> Columns:
        return Columns(
            self.text_column,
            self.hypothesis_column,
            self.label_column,
            self.id_column,
            self.group_column,
            tuple(self.feature_columns or ()),
        )


def _listed(values: Any) -> list[Any]:
    if isinstance(values, Iterable) and not isinstance(values, str):
        return list(values)
    return [] if values is None else [values]


def _plain(label: Any, what: str) -> Label | None:
    label = label.item() if isinstance(label, np.generic) else label
    if not isinstance(label, str | int | float | None):
        raise InputError(f"{what} holds {label!r}, which is not a label")
    return str(label) if isinstance(label, float) and not np.isfinite(label) else label
