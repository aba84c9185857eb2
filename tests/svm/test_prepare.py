import pytest
from numpy.testing import assert_array_equal

from relsvm import InputError, Linker, Pair, RelationalSVC, RelationalSVR, Tree, load
from relsvm.cli import main
from relsvm.kernels import FeatureKernel, LexicalKernel, PairKernel, TreeKernel
from relsvm.sample import sample_path


def bare(pairs, **more):
    return [Pair(*(tree.without_placeholders() for tree in p.trees), **more) for p in pairs]


def test_python_and_the_command_line_keep_their_defaults(sample, held_out, tmp_path):
    assert main(["train", str(sample_path("train.jsonl")), str(tmp_path / "m.h5")]) == 0
    automatic = RelationalSVC(preset="auto").fit(*sample)
    assert automatic.kernel_ == RelationalSVC.from_preset("best").kernel
    assert_array_equal(
        automatic.decision_function(held_out[0]),
        load(tmp_path / "m.h5").decision_function(held_out[0]),
    )
    assert RelationalSVC().plan(sample[0]).kernel == LexicalKernel() + PairKernel()


def test_the_table_of_defaults(sample):
    own = [Pair(*pair.trees) for pair in sample[0]]
    grouped = [pair.replace(group="q") for pair in sample[0]]
    for X, preset in [(sample[0], "best"), (grouped, "qa"), (own, "none"), (["(A a)"], "none")]:
        assert RelationalSVC(preset="auto").plan(X).preset == preset
        assert RelationalSVC().plan(X).preset == "none"
    assert RelationalSVC().plan(own).kernel == PairKernel()
    assert RelationalSVC().plan(["(A a)"]).kernel == TreeKernel()


def test_regression_on_pairs_takes_the_mean(sample):
    assert RelationalSVR().plan(sample[0]).kernel == LexicalKernel() + PairKernel("mean")
    assert RelationalSVR(preset="auto").plan(sample[0]).kernel.parts["pair"].aggregate == "mean"
    assert RelationalSVR(PairKernel()).plan(sample[0]).kernel.aggregate == "max"


@pytest.mark.usefixtures("wordnet_files")
@pytest.mark.parametrize("scores", [LexicalKernel(), FeatureKernel(names=["lexical", "mine"])])
def test_an_unrelated_feature_leaves_linking_on(sample, scores):
    plan = RelationalSVC(scores + PairKernel()).plan(bare(sample[0][:4], features={"mine": 1}))
    assert isinstance(plan.linker, Linker)
    assert any(pair.placeholders for pair in plan.examples)
    assert all(pair.features["mine"] == 1 for pair in plan.examples)


@pytest.mark.parametrize("tree", ["(S (NP (NN dogs)) (VP (VB bark)))", Tree("(NN dogs)")])
def test_a_tree_with_a_sentence_is_refused(tree):
    with pytest.raises(InputError, match="the text is a tree and the hypothesis is a sentence"):
        RelationalSVC().fit([(tree, "Dogs bark.")] * 2, [0, 1])
