"""Plain text, as passages without labels, for ``relsvm extract``."""

import re
from collections.abc import Iterator

from relsvm.data.coercion import looks_like_tree
from relsvm.data.examples import Sentence
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Row
from relsvm.formats.source import Source
from relsvm.formats.tables.names import named_roles

_ENDING = r"[.!?…。！？][\"'”’»)\]]*"
_ENDS_A_SENTENCE = re.compile(rf"{_ENDING}$")
# A passage that passes this many characters is cut at a sentence's end, or else at a line's.
_LONG = 10_000
_FIRST_PART = re.compile(rf".{{1,{_LONG}}}{_ENDING}(?:\s|(?<=[。！？]))")


def recognises(source: Source, options: ReadingOptions) -> bool:
    """Of a file that would else be taken for a table or trees: whether nothing shows that."""
    first = source.sample.partition("\n")[0].strip()
    names = [*dict.fromkeys(name.strip('" ') for name in re.split("[,;]", first)[:100])]
    has_header = any(named_roles([name], options).text for name in names)
    is_named = re.search(r"\.[ct]sv(\.\w+)?$", source.name, re.I)
    is_tree = first.startswith("(") and looks_like_tree(first)
    return not ("\t" in first or is_tree or has_header or is_named or options.columns.names())


def rows(source: Source, options: ReadingOptions) -> Iterator[Row]:
    for line, passage in _passages(source):
        yield line, Sentence(passage, id=f"line {line}", group=source.title), None


def _passages(source: Source) -> Iterator[tuple[int, str]]:
    """Lines are joined up to a blank one, or one that ends a sentence."""
    passage, start = "", 0
    for number, line in source.lines():
        words, done = line.strip(), 0
        passage, start = (f"{passage} {words}".rstrip(), start) if passage else (words, number)
        while len(passage) - done > _LONG and (part := _FIRST_PART.match(passage, done)):
            yield start, part[0]
            start, done = number, part.end()
        passage = passage[done:]
        if passage and (not words or _ENDS_A_SENTENCE.search(words[-9:]) or len(passage) > _LONG):
            yield start, passage
            passage = ""
    if passage:
        yield start, passage
