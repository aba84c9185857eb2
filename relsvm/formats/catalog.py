"""Every format. Detection, flags, help and messages all come from this table.

It names the readers and imports none, so that ``--help`` starts at once.
"""

from typing import NamedTuple


class Format(NamedTuple):
    """``reader`` is a module below this folder. Its ``recognises`` takes a source and options, and
    so does its ``rows``, or its ``documents`` for a format of annotations. One whose documents are
    ``in_records``, of JSON or Parquet, has ``holds`` and ``fill`` for a record instead.

    ``takes`` names the options that only some formats have; ``columns`` is all that name a column.
    A binary format is recognised by the ``magic`` that it starts with instead. One that
    ``may_be_empty`` is recognised before its content is checked.
    """

    title: str
    reader: str
    takes: tuple[str, ...] = ()
    magic: bytes | None = None
    may_be_empty: bool = False
    in_records: bool = False


# The first to recognise a text reads it, so the particular comes before the general.
TABLE = {
    "brat": Format("brat", "annotated.brat", may_be_empty=True),
    "unified": Format("the unified XML of interactions", "annotated.unified"),
    "webanno": Format("WebAnno TSV", "annotated.webanno"),
    "pubtator": Format("PubTator", "annotated.pubtator"),
    "label-studio": Format("Label Studio", "annotated.label_studio", ("columns",), in_records=True),
    "prodigy": Format("Prodigy", "annotated.prodigy", in_records=True),
    "doccano": Format("doccano", "annotated.doccano", in_records=True),
    "spert": Format("SpERT's or DyGIE's JSON", "annotated.tokenised", in_records=True),
    "xml": Format("RTE or AVE XML", "tables.corpus_xml", ("columns",)),
    "jsonl": Format("JSON Lines", "tables.jsonl", ("columns",)),
    "conllu": Format("CoNLL-U", "trees.conllu", ("columns",)),
    "kelp": Format("KeLP", "trees.kelp"),
    "svmlight": Format("SVM-light-TK", "trees.svmlight", ("zero_based",)),
    "marked": Format("SemEval-2010 or other marked sentences", "tables.marked", ("header",)),
    "trees": Format("bracketed trees", "trees.treebank", ("label_at_root",)),
    "csv": Format("CSV", "tables.delimited", ("columns", "header")),
    "tsv": Format("TSV", "tables.delimited", ("columns", "header")),
    "text": Format("plain text", "plain"),
    "lines": Format("a text on each line", "lines"),
    "parquet": Format("Parquet", "tables.parquet", ("columns",), magic=b"PAR1\x15"),
    "arrow": Format("Arrow", "tables.parquet", ("columns",), magic=b"\xff\xff\xff\xff"),
    "xlsx": Format("Excel", "tables.spreadsheet", ("columns", "header"), magic=b"PK\x03\x04"),
}
FORMATS = tuple(TABLE)
TITLES = ", ".join(format.title for format in TABLE.values())
