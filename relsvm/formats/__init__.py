"""Reading and writing data files; docs/reference/formats.md describes each format."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from relsvm.formats.annotated.writing import write_documents
    from relsvm.formats.catalog import FORMATS
    from relsvm.formats.reading import iter_examples, read_documents, read_examples
    from relsvm.formats.records import from_record, to_record
    from relsvm.formats.trees.conllu import read_conllu
    from relsvm.formats.writing import csv_safe, write_examples

__all__ = [
    "FORMATS",
    "csv_safe",
    "from_record",
    "iter_examples",
    "read_conllu",
    "read_documents",
    "read_examples",
    "to_record",
    "write_documents",
    "write_examples",
]
_HOMES = {
    "FORMATS": "catalog",
    "csv_safe": "writing",
    "from_record": "records",
    "iter_examples": "reading",
    "read_conllu": "trees.conllu",
    "read_documents": "reading",
    "read_examples": "reading",
    "write_documents": "annotated.writing",
    "to_record": "records",
    "write_examples": "writing",
}


def __getattr__(name: str) -> Any:
    # Late, since --help reads the table, and must not wait for numpy.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
