"""Telling a file's format from its content."""

from __future__ import annotations

import re

from relsvm.errors import InputError
from relsvm.formats.source import Source

_SAMPLED_BYTES = 2**16
_LINES_TRIED = 3  # so that a stray first line gets its own format's message
_BLANKS_AND_COMMENTS = re.compile(rb"(?:[ \t\n]+|#.*){0,10000}")
_JSON = re.compile(r"\{|\[\s*(?:[\[\]{]|$)")
_JSON_LINE = re.compile(r'\{\s*"[^"]*"\s*:')
_MARKED_LINE = re.compile(r"[^|]*\|(?:B(?:[TVSG]|DV|SQ)(?::[^|\s]*)?|E[TV]|<)\|")
# Lines of an empty vector hold a label alone.
_VECTOR_LINES = re.compile(r"(?:[-+.0-9eE]+\s+){1,1000}(?:qid|[0-9]+):")
_ONLY_IN_KELP = re.compile(
    r"""\|(?:B[A-Z]+:[^|\s]*|BDV|BS|BSQ|BG|<)\|      # a name, or a kind that SVM-light-TK lacks
      | \|ET\|[ \t]*\|BT\| | \|EV\|[ \t]*\|B[TV]\|   # each one closed on its own
      | \|BV\|[ \t]*(?!qid:)[^\s|0-9][^\s|]*:        # a feature with a name
      | \A[A-Za-z_][\w:.-]*[ \t]*\|B                 # a label that is no number
    """,
    re.VERBOSE,
)


def detect_format(source: Source) -> str:
    """Whatever is nothing else is a table, whose reader looks for a header."""
    skipped = _BLANKS_AND_COMMENTS.match(source.data)
    start = skipped.end() if skipped else 0
    sample = source.data[start : start + _SAMPLED_BYTES].decode(errors="ignore")
    if sample.startswith("SVM-light Version"):
        raise InputError(f"{source.name} is an SVM-light model, where data is expected")
    if sample.startswith("<"):
        return "xml"
    if _JSON.match(sample):
        return "jsonl"
    for line in sample.split("\n")[:_LINES_TRIED]:
        if _JSON_LINE.match(line):
            return "jsonl"
        if _MARKED_LINE.match(line):
            # "1 |BV| 3:1 |EV|" is valid in both, so there the file's name decides.
            is_klp = source.name.lower().removesuffix(".gz").endswith(".klp")
            return "kelp" if is_klp or _ONLY_IN_KELP.search(sample) else "svmlight"
    return "svmlight" if _VECTOR_LINES.match(sample) else "csv"
