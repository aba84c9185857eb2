import random
import sys

import numpy as np
import pytest

from experiments.benchmark.oversized import OVERSIZED, train_within_cap
from relsvm import DataWarning, LimitError, Linker, Pair, RelationalSVC, Tree, read_examples
from relsvm.kernels import PairKernel, TreeKernel

TOO_DEEP = "(A " * 10_001 + "x" + ")" * 10_001


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
@pytest.mark.parametrize("name", OVERSIZED)
def test_a_file_past_a_limit_is_refused_in_one_line(name, tmp_path):
    data = tmp_path / "data"
    data.write_bytes(OVERSIZED[name].content())
    done = train_within_cap(data)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert OVERSIZED[name].message in line
    assert list(tmp_path.iterdir()) == [data]


@pytest.mark.parametrize(
    "use", [Tree, lambda tree: Pair("(A a)", tree), lambda tree: TreeKernel()([tree])]
)
def test_a_tree_past_a_limit_is_a_limit_error(use):
    with pytest.raises(LimitError, match="column 30001: the tree is deeper"):
        use(TOO_DEEP)


@pytest.mark.parametrize("layout", ["1 |BT| {} |ET|", "tree,label\n{},1", "A |BT:t| {} |ET|"])
def test_and_stays_one_in_a_file(layout, tmp_path):
    (tmp_path / "data").write_text(layout.format(TOO_DEEP))
    with pytest.raises(LimitError, match=r"line \d.*deeper"):
        read_examples(tmp_path / "data")


def program(seed, statements=2200):
    """Shaped like the syntax tree of a source file, of over 20,000 nodes."""
    rng = random.Random(seed)

    def expression(depth):
        if depth == 0 or rng.random() < 0.3:
            return f"(Name v{rng.randrange(300)})"
        return f"({rng.choice(['Call', 'Add', 'Index'])} {expression(depth - 1)} {expression(0)})"

    lines = [f"(Assign {expression(0)} {expression(4)})" for _ in range(statements)]
    bodies = (" ".join(lines[at : at + 10]) for at in range(0, statements, 10))
    return Tree(f"(Module {' '.join(f'(Function {body})' for body in bodies)})")


@pytest.mark.parametrize("kind", ["sst", "st", "ptk"])
def test_the_tree_of_a_source_file_is_ordinary(kind):
    trees = [program(0), program(1)]
    assert len(list(trees[0].to_node().walk())) > 20_000
    model = RelationalSVC(TreeKernel(kind, decay=0.05)).fit(trees, ["a", "b"])
    assert model.predict(trees).tolist() == ["a", "b"]


def test_an_explanation_says_when_it_leaves_fragments_out():
    model = RelationalSVC(TreeKernel(decay=0.05)).fit([program(0), "(A a)"], [1, -1])
    with pytest.warns(DataWarning, match="lists no fragments of the tree 0"):
        explanation = model.explain(program(0), top=1)
    assert explanation.score == pytest.approx(model.decision_function([program(0)])[0])


def test_a_text_of_fifty_sentences_is_ordinary(sample):
    def joined(trees):
        return f"(ROOT {' '.join(str(tree.without_placeholders()) for tree in trees)})"

    X = sample[0]
    long = [
        Pair(joined(p.text for p in X[at : at + 50]), joined(p.hypothesis for p in X[at : at + 10]))
        for at in (0, 1, 50, 100)
    ]
    pairs = Linker("stem", prune=False).transform(long)
    assert min(len(pair.placeholders) for pair in pairs) > 16
    exact = PairKernel()(pairs)
    np.testing.assert_allclose(exact, exact.T)
    assert (PairKernel(method="beam")(pairs) <= exact * (1 + 1e-12)).all()
