"""The readers of trees and of data files, and the engine on whatever they accept."""

import gzip

import numpy as np

from fuzz import scratch
from relsvm import Example, Pair, Tree, read_examples, write_examples
from relsvm.kernels import PairKernel, TreeKernel, VectorKernel

_TREE = r"(S (NP[1] (DT the) (NN[1] dog)) (VP[é] (V (barks)) (X\[y] 1\/2 a\ b) ( (# #))))"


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
    write_examples(scratch.FILE, X, y)
    assert read_examples(scratch.FILE, unlabelled="keep")[0] == X
    parsed = [example for example in X if isinstance(example, Example)]
    if parsed:
        (TreeKernel(slots="preference") + VectorKernel("rbf", slots="all"))(parsed)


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
    ]
    plain = [text.encode() for text in files]
    return [*plain, files[3].encode("utf-16"), gzip.compress(plain[0], mtime=0)]
