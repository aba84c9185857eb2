import json
import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from relsvm.data.examples import Pair, SentencePair
from relsvm.data.trees import Node, Tree
from relsvm.errors import InputError
from relsvm.sample import sample_path
from relsvm.text import Linker

TEXT = (
    "(ROOT (S (NP (DT All) (NNS farms)) (VP (VBP do) (RB not) (VP (VB keep) "
    "(NP (JJ old) (NNS records)) (PP (IN of) (NP (NN rainfall))))) (. .)))"
)
HYPOTHESIS = (
    "(ROOT (S (NP (JJ Small) (NNS farms)) (VP (VBP keep) (NP (JJ old) (NNS records))) (. .)))"
)
PAIR = Pair(TEXT, HYPOTHESIS, id="7", group="q", vectors=[{1: 2.0}])


def link(text, hypothesis, **settings):
    pair = Linker("stem", **settings).transform([Pair(text, hypothesis)])[0]
    return str(pair.text), str(pair.hypothesis)


def flat_parser(sentence):
    return Node("S", [Node("NN", [Node(word)]) for word in sentence.split()])


def unlinked_sample():
    records = map(json.loads, sample_path("test.jsonl").read_text().splitlines())
    return [
        Pair(*(Tree(r[side]).without_placeholders() for side in ("text_tree", "hypothesis_tree")))
        for r in records
    ]


def test_chunks_share_a_name_that_climbs_along_heads_and_the_rest_is_pruned():
    assert link(TEXT, HYPOTHESIS) == (
        "(ROOT (S[2] (NP[1] (DT All) (NNS[1] farms)) (VP[2] (VBP do) (RB not) "
        "(VP[2] (VB[2] keep) (NP[3] (JJ[3] old) (NNS[3] records)))) (. .)))",
        "(ROOT (S[2] (NP[1] (JJ Small) (NNS[1] farms)) "
        "(VP[2] (VBP[2] keep) (NP[3] (JJ[3] old) (NNS[3] records))) (. .)))",
    )
    assert "rainfall" in link(TEXT, HYPOTHESIS, prune=False)[0]


def test_an_ambiguous_anchor_leaves_the_fewest_placeholders():
    text = "(S (NP (JJ red) (NN van)) (NP (JJ red) (NN barn)) (NP (JJ red) (NN hat)))"
    linked, _ = link(text, "(S (NP (JJ red) (NN barn)))")
    assert linked == "(S (NP[1] (JJ[1] red) (NN[1] barn)))"


def test_a_name_links_to_its_acronym_but_not_to_a_name_with_its_initials():
    bank = "(NP (NNP European) (NNP Central) (NNP Bank))"
    assert Tree(link(bank, "(NP (NNP ECB))")[1]).placeholders == ("1",)
    assert Tree(link("(NP (NNP E.C.B.))", bank)[1]).placeholders == ("1",)
    assert not Tree(link(bank, "(NP (NNP English) (NNP Cricket) (NNP Board))")[1]).placeholders


def test_wordnet_links_compounds(wordnet_files):
    pair = Pair("(VP (VBD gave) (PRT (RP up)))", "(VP (VBD forfeited))")
    assert Linker().transform([pair])[0].features["lexical"] == 1


def test_what_comes_with_a_pair_is_kept():
    linker = Linker("stem")
    marked = Pair("(S (NN[x] cat) (NP (NN dog)))", "(S (NN dog))", features={"lexical": 0.25})
    linked, scored = linker.transform([PAIR, marked])
    assert (linked.id, linked.group, linked.vectors) == ("7", "q", PAIR.vectors)
    assert PAIR.features == {} and not PAIR.placeholders
    assert scored.trees == marked.trees
    assert (scored.features["lexical"], scored.features["same_words"]) == (0.25, 1)
    # A finished pair needs no resources.
    assert Linker(resources="nowhere").transform([linked])[0] is linked


def test_sentences_and_trees_mix():
    linker = Linker("stem", parser=flat_parser)
    first, second, _ = linker.transform([("a b", "b"), SentencePair("a b", "b", id="s"), PAIR])
    assert first == second and second.id == "s"
    assert str(first.text) == "(ROOT (S (NN a) (NN[1] b)))"


def test_it_is_a_scikit_learn_transformer():
    linker = Linker("stem", prune=False, parser=flat_parser)
    expected = linker.transform([PAIR])
    assert make_pipeline(clone(linker)).fit([PAIR]).transform([PAIR]) == expected
    assert pickle.loads(pickle.dumps(linker)).fit_transform([PAIR]) == expected
    assert linker.transform([]) == []


def test_output_is_the_same_alone_in_threads_and_after_a_fork(wordnet_files):
    pairs, linker = unlinked_sample(), Linker()
    with ThreadPoolExecutor(4) as threads:
        alone = [batch[0] for batch in threads.map(linker.transform, [[pair] for pair in pairs])]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        forked = pool.apply(linker.transform, [pairs])
    assert alone == forked == linker.transform(pairs[::-1])[::-1]


@pytest.mark.parametrize(
    "tree",
    [
        "(NP (NN a) " * 9_990 + ")" * 9_990,
        "(S " + "".join(f"(NP (NN w{i}x) (VBN same))" for i in range(5_000)) + ")",
    ],
    ids=["deep", "wide"],
)
def test_huge_trees(tree):
    assert Linker("stem").transform([Pair(tree, tree)])[0].features["same_words"] == 1


@pytest.mark.parametrize("tree", ["( (NN dog))", "(S dog (NN cat) dog)", "(NN hot dog)", "(dog)"])
def test_trees_of_unusual_shape_keep_their_words(tree):
    assert [Tree(t).without_placeholders() for t in link(tree, tree)] == [Tree(tree)] * 2


def test_settings_survive_json_without_machine_paths():
    settings = Linker("stem", prune=False, resources="/mine", n_jobs=3).to_dict()
    restored = Linker.from_dict(json.loads(json.dumps(settings)))
    assert restored.get_params() == Linker("stem", prune=False).get_params()


def test_a_restored_linker_asks_for_its_custom_parser():
    settings = Linker("stem", parser=flat_parser).to_dict()
    restored = clone(pickle.loads(pickle.dumps(Linker.from_dict(settings))))
    assert restored.to_dict() == settings
    assert restored.transform([PAIR])[0].placeholders
    with pytest.raises(InputError, match=r"custom parser.*set_params\(parser=\.\.\.\)"):
        restored.transform([("a b", "b")])
    assert restored.set_params(parser=flat_parser).transform([("a b", "b")])[0].placeholders


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "version 3"),
        ({"version": True}, "with a version"),
        ({"similarity": ["stem"]}, "similarity must be"),
        ({"prune": "no"}, "prune must be"),
        ({"parser": "os.system"}, "parser must be"),
        ({"resources": "/etc"}, "must be exactly"),
    ],
)
def test_untrusted_settings_are_checked(change, message):
    with pytest.raises(InputError, match=message):
        Linker.from_dict(Linker().to_dict() | change)


@pytest.mark.parametrize("setting", [{"n_jobs": 0}, {"parser": "stanza"}, {"resources": 3}])
def test_bad_parameters(setting):
    with pytest.raises(InputError, match=f"the linker's {next(iter(setting))} must be"):
        Linker(**setting).transform([PAIR])


@pytest.mark.parametrize("example", ["(S (NN dog))", {1: 0.5}, SentencePair("a", None)])
def test_what_is_not_a_pair_is_refused_by_position(example):
    with pytest.raises(InputError, match=r"^example 1: "):
        Linker("stem").transform([PAIR, example])
