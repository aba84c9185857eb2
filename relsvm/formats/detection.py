"""Telling a file's format from its content."""

from __future__ import annotations

import re
from itertools import dropwhile, islice

from relsvm.errors import InputError
from relsvm.formats.source import Source

_SAMPLED_CHARACTERS = 2**16
_LINES_TRIED = 3  # so that a stray first line gets its own format's message
_JSON = re.compile(r"\{|\[\s*(?:[\[\]{]|$)")
_JSON_LINE = re.compile(r'\{\s*"[^"]*"\s*:')
_MARKED_LINE = re.compile(r"[^|]*\|(?:B(?:[TVSG]|DV|SQ)(?::[^|\s]*)?|E[TV]|<)\|")
_TOKEN_LINE = re.compile(r"(?:1|1-[0-9]+|0\.1)(?:\t[^\t\n]*){5}\t(?:[0-9]+|_)(?:\t[^\t\n]*){3}\s*$")
# What follows a tree in a row of a table.
_NEXT_CELL = re.compile(r'\)"?(?:\t *[^\s()]|[,;|])')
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
_KLP = re.compile(r".*\.klp(?:\.(?:gz|bz2|xz|zst))?", re.IGNORECASE)


def is_remark(line: str) -> bool:
    """Blank, a comment, or the Penn Treebank's notice."""
    return line.isspace() or line.lstrip().startswith(("#", "*x*"))


def detect_format(source: Source, remembered: str | None = None) -> str:
    """Whatever is nothing else is a table, whose reader looks for a header."""
    lines, size = [], 0
    for line in dropwhile(is_remark, (line for _, line in islice(source.lines(), 10_000))):
        lines.append(line[: _SAMPLED_CHARACTERS - size])
        size += len(line)
        if size >= _SAMPLED_CHARACTERS:
            break
    sample = "".join(lines).lstrip()
    if sample.startswith("SVM-light Version"):
        raise InputError(f"{source.name} is an SVM-light model, where data is expected")
    if sample.startswith("<"):
        return "xml"
    if _JSON.match(sample):
        return "jsonl"
    for line in lines[:_LINES_TRIED]:
        if _JSON_LINE.match(line):
            return "jsonl"
        if _TOKEN_LINE.match(line) and line is lines[0]:
            return "conllu"
        if _MARKED_LINE.match(line):
            # "1 |BV| 3:1 |EV|" is valid in both, so there the file's name decides, or the model.
            is_klp = _KLP.fullmatch(source.name) or (remembered == "kelp" and "|BT|" not in sample)
            return "kelp" if is_klp or _ONLY_IN_KELP.search(sample) else "svmlight"
    if sample.startswith("(") and not _NEXT_CELL.search(lines[0]):
        # A title in brackets is one line, and a header follows it.
        following = next((line for line in lines[1:] if not is_remark(line)), "(")
        if following.lstrip().startswith("(") or lines[0].count("(") != lines[0].count(")"):
            return "trees"
    return "svmlight" if _VECTOR_LINES.match(sample) else "csv"
