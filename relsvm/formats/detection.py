"""Telling a file's format from its content."""

from __future__ import annotations

import re

from relsvm.errors import InputError
from relsvm.formats.source import Source

_SAMPLED_BYTES = 2**16
_COMMENT = re.compile(r"^[ \t]*#(?!1 ).*", re.MULTILINE)
_JSON = re.compile(r"\{|\[\s*(?:[\[\]{]|$)")
_MARKED_LINE = re.compile(r"[^|]*\|(?:B[A-Z]{1,3}(?::[^|\s]*)?|E[TV]|<)\|")
_VECTOR_LINE = re.compile(r"[-+.0-9eE]+(?:[ \t]+(?:qid:|[0-9]+:)|[ \t]*\n\s*[-+.0-9])")
_ONLY_IN_KELP = re.compile(
    r"""\|(?:B[A-Z]+:[^|\s]*|BDV|BS|BQ|BG|<)\|   # a name, or a kind that SVM-light-TK lacks
      | \|ET\|[ \t]*\|BT\| | \|EV\|[ \t]*\|B[TV]\|   # each one closed on its own
      | \|BV\|[ \t]*(?!qid:)[^\s|0-9][^\s|]*:   # a feature with a name
      | \A(?![-+.0-9eE]+[\s|])   # a label that is no number
    """,
    re.VERBOSE,
)


def detect_format(source: Source) -> str:
    """Whatever is nothing else is a table, whose reader looks for a header."""
    start = re.match(rb"(?:[ \t\n]|#.*){0,10000}", source.data)
    offset = start.end() if start else 0
    sample = _COMMENT.sub("", source.data[offset : offset + _SAMPLED_BYTES].decode(errors="ignore"))
    if sample.startswith("SVM-light Version"):
        raise InputError(f"{source.name} is an SVM-light model, where data is expected")
    if sample.startswith("<"):
        return "xml"
    if _JSON.match(sample):
        return "jsonl"
    if _MARKED_LINE.match(sample.partition("\n")[0]):
        # "1 |BV| 3:1 |EV|" is valid in both, so there the file's name decides.
        is_klp = source.name.lower().removesuffix(".gz").endswith(".klp")
        return "kelp" if is_klp or _ONLY_IN_KELP.search(sample) else "svmlight"
    return "svmlight" if _VECTOR_LINE.match(sample) else "csv"
