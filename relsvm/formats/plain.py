"""Plain text: one document without annotations."""

import re
from collections.abc import Iterator

from relsvm.data.coercion import looks_like_tree
from relsvm.data.documents import Document
from relsvm.data.examples import Sentence
from relsvm.data.sentences import LineCounter, passages
from relsvm.formats.annotated.drafts import Placed
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import Row
from relsvm.formats.source import Source
from relsvm.formats.tables.names import named_roles


def recognises(source: Source, options: ReadingOptions) -> bool:
    """Of a file that would else be taken for a table or trees: whether nothing shows that."""
    first, _, rest = source.sample.partition("\n")
    if options.columns.names() or re.search(r"\.[ct]sv(\.\w+)?$", source.name, re.I):
        return False
    if (first := first.strip()).startswith("(") and looks_like_tree(first):
        return False
    separator = next((own for own in "\t,;" if own in first), None)
    if separator is None:  # one column of sentences reads as well as text
        return True
    if not all(separator in line for line in rest.split("\n", 3)[:1] if line.strip()):
        return True
    names = [*dict.fromkeys(name.strip('" ') for name in first.split(separator)[:100])]
    is_prose = separator != "\t" and not re.search(rf"{separator}[^\s0-9]", source.sample[:2000])
    is_prose &= f"{separator} " in first
    has_header = not is_prose and any(named_roles([name], options).text for name in names)
    return not (has_header or separator == "\t")


def only_looks_like(source: Source, format: str) -> bool:
    """Whether a file that is named as a text was taken for that format by its first character."""
    if not source.name.lower().endswith((".txt", ".md")):
        return False
    is_json = format == "jsonl" and re.match(r'[\s\[]*\{\s*"', source.sample)
    return format in ("xml", "jsonl", "svmlight", "kelp") and not is_json


def documents(source: Source, options: ReadingOptions) -> Iterator[Placed]:
    text = source.as_written().removeprefix("\ufeff")
    yield Placed(1, Document(text, id=source.title), {})


def rows(source: Source, options: ReadingOptions) -> Iterator[Row]:
    ((_, document, _),) = documents(source, options)
    lines = LineCounter(document.text)
    for start, end in passages(document.text):
        line, words = lines.at(start), re.sub(r"\s*[\r\n]\s*", " ", document.text[start:end])
        yield line, Sentence(words, id=f"line {line}", group=source.title), None
