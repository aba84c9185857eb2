"""Reading and writing data files; docs/formats.md describes each format."""

from relsvm.formats.conllu import read_conllu
from relsvm.formats.options import FORMATS
from relsvm.formats.reading import iter_examples, read_examples
from relsvm.formats.records import from_record, to_record, with_sentences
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
