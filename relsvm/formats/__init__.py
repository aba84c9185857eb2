"""Reading and writing data files; docs/formats.md describes each format."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from relsvm.formats.conllu import read_conllu
    from relsvm.formats.reading import iter_examples, read_examples
    from relsvm.formats.records import from_record, to_record, with_sentences
    from relsvm.formats.table import FORMATS
    from relsvm.formats.writing import csv_safe, write_examples

__all__ = [
    "FORMATS",
    "csv_safe",
    "from_record",
    "iter_examples",
    "read_conllu",
    "read_examples",
    "to_record",
    "with_sentences",
    "write_examples",
]


def __getattr__(name: str) -> Any:
    # Late, since --help reads the table, and must not wait for numpy.
    for module in ("table", "records", "writing", "reading", "conllu") if name in __all__ else ():
        if name in (names := vars(import_module(f"{__name__}.{module}"))):
            return names[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
