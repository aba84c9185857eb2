"""The readers of trees and of data files, and the engine on whatever they accept."""

import bz2
import gzip
import io
import json
import lzma
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from fuzz import scratch
from relsvm import (
    Example,
    Pair,
    SpanPair,
    Tree,
    read_documents,
    read_examples,
    write_documents,
    write_examples,
)
from relsvm.formats import from_record, iter_examples, to_record
from relsvm.formats.annotated.candidates import labelled_candidates
from relsvm.kernels import PairKernel, TreeKernel, VectorKernel

_TREE = r"(S (NP[1] (DT the) (NN[1] dog)) (VP[é] (V (barks)) (X\[y] 1\/2 a\ b) ( (# #))))"
_WORDS = (
    "1-2\tcan't\t_\t_\t_\t_\t_\t_\t_\t_\n1\tca\tcan\tAUX\t_\t_\t0\troot\t_\t_\n"
    "2\tn't\tnot\tPART\t_\tPolarity=Neg\t1\tadvmod\t_\tSpaceAfter=No\n\n"
)
_ANNOTATED = [
    '[{"id": 1, "data": {"text": "Al 🎉 met Bo."}, "annotations": [{"result": [{"id": "a", '
    '"value": {"start": 0, "end": 2, "text": "Al", "labels": ["P"]}}, {"id": "b", "value": '
    '{"start": 10, "end": 12, "text": "Bo", "labels": ["P"]}}, {"from_id": "a", "to_id": "b", '
    '"direction": "left", "labels": ["r"]}]}]}]',
    '{"text": "Al met Bo.", "entities": [{"id": 1, "label": "P", "start_offset": 0, "end_offset": '
    '2}, {"id": 2, "start_offset": 7, "end_offset": 9}], "relations": [{"from_id": 1, "to_id": 2, '
    '"type": "r"}]}',
    '{"text": "Al met Bo.", "answer": "accept", "spans": [{"start": 0, "end": 2, "label": "P"}], '
    '"relations": [{"head_span": {"start": 0, "end": 2}, "child_span": {"start": 7, "end": 9}, '
    '"label": "r"}]}',
    '{"tokens": ["a", "b"], "tags": ["B-P", "B-P"], "relations": [{"head": 0, "tail": 1, "type": '
    '"r"}]}\n{"sentences": [["a"], ["b", "c"]], "ner": [[[0, 0, "P"]], [[1, 1, "P"]]], '
    '"relations": [[], [[1, 1, 2, 2, "r"]]]}',
    "1|t|Al met Bo.\n1|a|Bo left.\n1\t0\t2\tAl\tP\tD1\n1\t7\t9\tBo\tP\tD2|D3\n1\tr\tD1\tD2\n",
    "#FORMAT=WebAnno TSV 3.3\n#T_SP=custom.S|label\n#T_RL=custom.R|label|BT_custom.S\n\n"
    "#Text=Al Bo\n1-1\t0-2\tAl\tP[1]|Q[2]\t_\t_\n1-2\t3-5\tBo\tP[1]\t_\t_\n"
    "1-2.1\t4-5\to\tP\tr\t1-1[2_0]\n",
    '{"token": ["a", "b"], "h": {"pos": [0, 1]}, "t": {"pos": [1, 2]}, "relation": "r"}',
    "sentence,head,tail,label\nAl met Bo,\"{'word': 'Al', 'start_idx': 0}\",Bo,r\n",
    "[[ Al ]] met << Bo >>.\tr\n@P$ met @Q$.\tnone\n",
]
_OPTIONS: list[dict[str, Any]] = [
    {"on_bad_row": "skip"},
    {"header": False, "on_bad_row": "skip"},
    {"label_at_root": True},
    {"label_names": {0: "a", "yes": 1}, "no_label": [-1], "literal_labels": True},
    {"feature_columns": ["score"], "content": "sentences"},
    {"regression": True, "encoding": "latin-1"},
    {"format": "conllu", "on_bad_row": "skip"},
    {"header": False, "text_column": 1, "hypothesis_column": 2, "label_column": 3},
    {"label_column": "similarity", "positive_label": 1},
]


def read_tree(data: bytes) -> None:
    text = data[1:].decode(errors="surrogateescape")
    dialect = data[0] % 3 if data else 0
    tree = Tree.from_svmlight(text) if dialect == 2 else Tree(text, literal_labels=dialect == 1)
    assert Tree(str(tree)) == tree
    root = tree.to_node()
    assert root is None or Tree(root) == tree

    pairs = [Pair(tree, _TREE), Pair(tree, tree)]
    for kernel in (PairKernel(), PairKernel("mean"), TreeKernel("ptk"), TreeKernel("st")):
        np.testing.assert_allclose(kernel(pairs).diagonal(), kernel.diag(pairs), rtol=1e-9)


def tree_seeds() -> list[bytes]:
    return [bytes([dialect]) + _TREE.encode() for dialect in range(3)]


def read_data(data: bytes) -> None:
    X, y = read_examples(scratch.holding(data), unlabelled="keep")
    for example in X:
        assert from_record(json.loads(json.dumps(to_record(example), default=str))) == example
    write_examples(scratch.FILE, X, y)
    content: Any = "sentences" if not any(isinstance(x, Example) for x in X) else None
    assert read_examples(scratch.FILE, unlabelled="keep", content=content)[0] == X
    parsed = [example for example in X if isinstance(example, Example)]
    if parsed:
        (TreeKernel(slots="preference") + VectorKernel("rbf", slots="all"))(parsed)


def _distinct(X: list[Any]) -> list[Any]:
    """A candidate with two labels is read once for training, and twice for a model."""
    first: dict[Any, Any] = {}
    for at, own in enumerate(X):
        is_candidate = isinstance(own, SpanPair)
        first.setdefault((own.text, own.ends, own.group) if is_candidate else at, own)
    return list(first.values())


def read_with_options(data: bytes) -> None:
    """The first byte picks options. Batches must add up to the whole file."""
    options = _OPTIONS[data[0] % len(_OPTIONS) if data else 0]
    path = scratch.holding(data[1:])
    X, y = read_examples(path, **options)
    batches = list(iter_examples(path, 2, **options))
    assert [example for part, _ in batches for example in part] == X
    labels = [label for _, part in batches if part is not None for label in part]
    assert y is None or labels == list(y)
    assert _distinct(read_examples(path, remembered=X.reading, **options)[0]) == _distinct(X)


def read_brat(data: bytes) -> None:
    """A zero byte parts the text from its annotations."""
    text, _, annotations = data.partition(b"\0")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.txt").write_bytes(text)
        Path(folder, "a.ann").write_bytes(annotations)
        X, _ = read_examples(folder, on_bad_row="skip")
    assert [from_record(to_record(example)) for example in X] == X


def brat_seeds() -> list[bytes]:
    return [
        b"Aa and b c.\r\nDr. Dd e.\0T1\tX 0 2\tAa\nT2\tY 3 6;9 10\tand c\nT3\tX 17 19\tDd\n"
        b"T4\tV 20 21\te\nR1\tr Arg1:T2 Arg2:T1\n*\tEquiv T1 T3\nE1\tV:T4 A:T3\nA1\tNeg E1\n"
    ]


def read_annotations(data: bytes) -> None:
    """What is read can be written for Label Studio, and comes back the same."""
    documents = read_documents(scratch.holding(data), on_bad_row="skip")
    labelled_candidates(documents)
    write_documents(scratch.FILE, documents, format="label-studio")
    again = read_documents(scratch.FILE)
    assert [len(own.relations) for own in again] == [len(own.relations) for own in documents]


def annotation_seeds() -> list[bytes]:
    return [text.encode() for text in _ANNOTATED]


def option_seeds() -> list[bytes]:
    return [bytes([at]) + seed for at in range(len(_OPTIONS)) for seed in data_seeds()]


def data_seeds() -> list[bytes]:
    files = [
        "1 qid:3 |BT| (S (NN hot dog)) |BT| (S (NN(snow))) |ET| 1:0.5 4:1 |BV| 2:1 |EV| # note\n"
        "-1 |BT| |ET| |BV| 7:1e-3 |EV|\n0 3:1\n",
        "LOC |BT:grct| (S(NN(rain))) |ET| |BV:bow| _rain:1.0 |EV| |BDV:space| 0.1,0.2 |EDV|\n"
        "NUM |<| |BT:a| (A(b)) |ET| |,| |BT:a| (A(c)) |ET| |>|\n",
        '{"id": 7, "label": 1, "text_tree": "(S (N[1] a))", "hypothesis_tree": "(N[1] a)", '
        '"features": {"lexical": 0.5}}\n'
        '{"label": "no", "group": "q", "trees": ["(N a)"], "vectors": [{"0": 0.5}, [0.1, 2]]}\n',
        'A title\nid;premise;hypothesis;gold_label\n1;"It ""rains"".";Wet.;YES\n2;Sun.;Dry.;-\n',
        "tree\tlabel\n(S (N a))\t1,5\n(S (N b))\t2\n",
        '<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE c SYSTEM "c.dtd"><c>'
        '<pair id="1" value="TRUE"><t>Caf&eacute;.</t><h>Tea.</h></pair></c>',
        '<ave><q id="1"><q_str>Who?</q_str><a id="1_1" value="VALIDATED"><a_str>She</a_str>'
        "<t_str>She did.</t_str></a></q></ave>",
        "It rains.\tThe road is wet.\tyes\nSun is out.\tIt is dark.\tNA\n",
        "sentence,score,label\nA fine film.,0.5,0\n(laughs),1,-1\n",
        "*x* notice\n( (S\n  (NP (NN Rain))\n  (. .)))\n(3 (2 a) (3 b))\n",
        "# label = a\n"
        + _WORDS
        + "# pair_id = 1\n# label = b\n"
        + _WORDS
        + "# pair_id = 1\n"
        + _WORDS,
        '{"text": {"tokens": [["a", "a", "X", -1, "root", "", true]]}, "hypothesis": "b", '
        '"vectors": {"v": {"1": 2, "width": 3}}, "columns": {"label": 1}}\n'
        '{"trees": ["(A a)", "(B b)"], "tree_names": ["t", "t"]}\n',
        '{"label": "NA", "text_tree": "", "hypothesis_tree": "", "text": "?", "hypothesis": "!", '
        '"linker": {}, "read_with": {"no_label": [], "label_names": {"0": "NA"}}}\n',
        "1 0:1 2:1\n",
        '1\t"A <e1>b</e1> c <e2>d</e2>."\nOther\nComment:\n\n2\t"<e2>e</e2> <e1>f</e1>"\n',
        "[E1]a[/E1] b [E2]c[/E2].\tNA\n<e1>a</e1> b <e2>c</e2>.\tr\n",
        "text,e1_start,e1_end,e1,e2_start,e2_end,e2_type,relation\na b c,0,0,a,2,3,T,r\n",
        '[{"token": ["a", "-LRB-", "c"], "subj_start": 0, "subj_end": 1, "obj_start": 2, '
        '"obj_end": 2, "subj_type": "T", "docid": "d", "relation": "r"}]',
        '{"text": "a b c", "spans": [[[0, 1], [4, 5]], [2, 3]], "types": ["T", null], '
        '"mentions": [[[[0, 1]], "T"]], "marked": "a"}\n',
        '<document id="d"><sentence id="s" text="a b c"><entity id="x" charOffset="0-0;4-4" '
        'text="a c"/><entity id="y" charOffset="2-3" text="b" type="T"/><pair e1="y" e2="x" '
        'ddi="true" type="r"/><interaction e1="x" e2="x" directed="True"/></sentence></document>',
        "a |BDV:d| 1;2 |EDV| |BV:s| x:1 x:2 |EV|\n",
        '{"id": 1, "query": "Who?", "pos": "a b", "neg": ["c", {"docid": 2, "text": "d"}]}\n',
        "anchor,positive,negative_1\nWho?,a b,c d\n",
        "# global.columns = ID FORM UPOS HEAD DEPREL NE\n1\tdogs\tNOUN\t0\troot\tO\n",
        "Who is it?;It is me.;1,5\nWho is it?;A dog.;1.200,5;a note\n",
        '{"claim": "It is wet now.", "evidence": "Rain fell on it.", "label": "SUPPORTS"}\n',
        '<c><pair similarity="1" t="x"><t>a</t><h>b</h></pair></c>',
        "(A a) (B\n b)(C c)\n",
    ]
    plain = [text.encode() for text in (*files, *_ANNOTATED)]
    packed = [gzip.compress(plain[0], mtime=0), bz2.compress(plain[0]), lzma.compress(plain[0])]
    return [*plain, files[3].encode("utf-16"), *packed, *_binary_tables()]


def _binary_tables() -> list[bytes]:
    """In Parquet, in Arrow, and in a spreadsheet that is not packed."""
    import openpyxl
    import pyarrow.parquet

    classes = {"info": {"features": {"label": {"names": ["yes", "no"]}}}}
    columns = {"text": ["a", "b"], "hypothesis": ["c", "d"], "label": [0, -1]}
    parquet, arrow, packed, sheet = (io.BytesIO() for _ in range(4))
    table = pyarrow.table(columns, metadata={"huggingface": json.dumps(classes)})
    pyarrow.parquet.write_table(table, parquet, compression="none", store_schema=True)
    with pyarrow.ipc.new_stream(arrow, table.schema) as stream:
        stream.write_table(table)
    book = openpyxl.Workbook()
    for row in (list(columns), ["a", "c", 1]):
        book.active.append(row)
    book.save(packed)
    with zipfile.ZipFile(packed) as parts, zipfile.ZipFile(sheet, "w") as stored:
        for name in parts.namelist():
            stored.writestr(name, parts.read(name))
    return [own.getvalue() for own in (parquet, arrow, sheet)]
