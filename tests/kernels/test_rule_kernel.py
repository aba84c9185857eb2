import pickle
import random
import subprocess
import sys

import numpy as np
import pytest
import xxhash
from sklearn.svm import LinearSVC

from generators import random_pairs, random_tree, renamed
from relsvm import Example, Pair, RelationalSVC, read_examples
from relsvm.errors import InputError, LimitError
from relsvm.kernels import PairKernel, kernel_from_dict
from relsvm.kernels.rules import RuleKernel
from relsvm.reference.rules import rule_features

NO_DOG = Pair(
    "(nsubj[1] (det (DET a)) (NOUN[1] dog))",
    "(nsubj[1] (det (DET no)) (amod (ADJ big)) (NOUN[1] dog))",
)
AWKWARD = [
    Pair("", ""),
    Pair("(A[1] x)", ""),
    Pair("(dog)", "( (S[1] (A[1] dog)))"),
    Pair(r"(A[1] (B \() (… …) (C\[X] a\ b))", "(A[1] (B [X]) (… (D ⇒ e)) 犬 (B′ y))"),
    Pair(*["(A[a] " + " ".join(f"(B[p{n}] x)" for n in range(13)) + ")"] * 2),
]


def oracle_matrix(rows, columns, **options):
    ours, theirs = ([rule_features(x, **options) for x in side] for side in (rows, columns))
    return np.array([[sum(v * b.get(f, 0) for f, v in a.items()) for b in theirs] for a in ours])


def test_a_small_pair_has_the_features_worked_out_by_hand():
    assert RuleKernel(fragments=0, edits=False).features(NO_DOG) == pytest.approx(
        {
            "nsubj[X](det NOUN[X]) ⇒ nsubj[X](det amod NOUN[X])": 1 / 2,
            "nsubj[X](det NOUN[X]) ⇒ NOUN[X](dog)": 1 / 2,
            "NOUN[X](dog) ⇒ nsubj[X](det amod NOUN[X])": 1 / 2,
            "NOUN[X](dog) ⇒ NOUN[X](dog)": 1 / 2,
            "only in the text: a": 3**-0.5,
            "only in the hypothesis: big": 3**-0.5,
            "only in the hypothesis: no": 3**-0.5,
        }
    )
    assert set(RuleKernel(0, rules=False, words=False).features(NO_DOG)) == {
        "[X](…) ⇒ [X](… amod)",
        "[X](…) ⇒ [X](… amod(big))",
        "[X](… det) ⇒ [X](… det′)",
        "[X](… det(a)) ⇒ [X](… det(no))",
    }


def test_paths_and_swaps_are_those_worked_out_by_hand():
    pair = Pair(
        "(root (nsubj[1] (NOUN[1] dog)) (VERB chase) (dobj[2] (NOUN[2] cat)))",
        "(root (nsubjpass[2] (NOUN[2] cat)) (VERB hunt) (agent (ADP by) (pobj[1] (NOUN[1] dog))))",
    )
    kernel = RuleKernel(0, False, False, False, paths=True, swaps=True)
    assert kernel.features(pair) == pytest.approx(
        {
            "X ←dobj chase →nsubj Y ⇒ X ←nsubjpass hunt →agent by →pobj Y": 1,
            "chase ⇒ hunt": 3**-0.5,
            "added as root: hunt": 3**-0.5,
            "added as agent: by": 3**-0.5,
        }
    )


def test_paths_and_swaps_of_real_pairs_equal_the_oracles(data):
    options = {"fragments": 0, "rules": False, "edits": False, "paths": True, "swaps": True}
    for pair in read_examples(data / "linked/snli_dev.jsonl.gz")[0][:300]:
        assert RuleKernel(**options).features(pair) == pytest.approx(rule_features(pair, **options))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"fragments": 0, "words": False, "paths": True},
        {"fragments": 1, "rules": False, "swaps": True},
        {"fragments": 4, "paths": True, "swaps": True},
    ],
)
def test_features_equal_the_oracles(options, sample):
    rng = random.Random(1)
    singles = [Example([random_tree(rng, "ab") for _ in range(n % 4)]) for n in range(12)]
    named = Example({"grct": "(A[1] x)", "lct": "(B[1] x)"})
    for example in [*random_pairs(0, 60), *AWKWARD, *singles, named, *sample[0][:5]]:
        found = RuleKernel(**options).features(example)
        assert found == pytest.approx(rule_features(example, **options))


def test_values_are_the_oracles_dot_products_and_valid():
    pairs, others = random_pairs(1, 40) + AWKWARD, random_pairs(2, 15)
    gram = RuleKernel()(pairs)
    assert gram == pytest.approx(oracle_matrix(pairs, pairs))
    assert RuleKernel()(others, pairs) == pytest.approx(oracle_matrix(others, pairs))
    assert RuleKernel().diag(pairs) == pytest.approx(gram.diagonal())
    assert np.array_equal(gram, gram.T)
    assert np.array_equal(gram[5:9], RuleKernel()(pairs[5:9], pairs))
    assert np.linalg.eigvalsh(gram).min() > -1e-10


def test_renaming_placeholders_and_adding_threads_change_nothing():
    pairs = random_pairs(3, 400)
    others = [renamed(pair, seed) for seed, pair in enumerate(pairs)]
    assert np.array_equal(RuleKernel().vocabulary(pairs), RuleKernel().vocabulary(others, n_jobs=3))
    assert (RuleKernel().transform(pairs) != RuleKernel().transform(others, n_jobs=3)).nnz == 0


def test_a_key_is_the_xxh64_of_its_spelling_in_any_process():
    for pair in [*random_pairs(4, 20), *AWKWARD]:
        keys = [xxhash.xxh64_intdigest(s.encode(), 1) for s in RuleKernel().features(pair)]
        assert RuleKernel().vocabulary([pair]).tolist() == keys
    code = (
        "from relsvm import Pair; from relsvm.kernels.rules import RuleKernel; "
        f"print(RuleKernel().vocabulary([{NO_DOG!r}]).tolist())"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert printed == f"{RuleKernel().vocabulary([NO_DOG]).tolist()}\n"


def test_transform_gives_the_same_columns_for_training_and_test(sample, held_out):
    (X, y), kernel = sample, 2 * RuleKernel()
    vocabulary, exact = kernel.vocabulary(X), kernel(held_out[0], X)
    train, test = (kernel.transform(part, vocabulary) for part in (X, held_out[0]))
    assert train.shape == (len(X), len(vocabulary))
    assert (test @ train.T).toarray() == pytest.approx(exact)

    train, test = kernel.transform(X), kernel.transform(held_out[0])
    assert np.abs(test @ train.T - exact).mean() < 1e-3
    assert LinearSVC(dual=True).fit(train, y).score(train, y) > 0.95
    assert kernel.transform([]).shape == (0, 2**22)
    assert kernel.transform(X, n_features=7).sum() == pytest.approx(train.sum())


def test_it_composes_trains_and_is_stored_like_any_kernel(sample, held_out, tmp_path):
    kernel = RuleKernel(words=False) * PairKernel("mean") + 0.5 * RuleKernel()
    assert kernel_from_dict(kernel.to_dict()) == kernel
    first, second = (RelationalSVC(kernel, store=tmp_path).fit(*sample) for _ in range(2))
    assert second.stats_.kernel_evaluations == 0
    expected = kernel(held_out[0], first.support_vectors_) @ first.dual_coef_[0] + first.intercept_
    assert pickle.loads(pickle.dumps(second)).decision_function(held_out[0]) == pytest.approx(
        expected
    )


def test_a_representation_chooses_the_tree():
    example = Example({"grct": "(A x)", "lct": "(B y)"})
    assert RuleKernel(representation="lct").features(example) == {"B(y)": 1}
    with pytest.raises(InputError, match=r"example 0.*no tree named 'loct'"):
        RuleKernel(representation="loct")([example])


def test_a_deep_chain_works_and_an_explosion_is_refused_by_name():
    assert len(RuleKernel().features("(A " * 5000 + "x" + ")" * 5000)) == 4
    wide = Pair("(A " + "(B x) " * 300 + ")", "(A x)", id="wide")
    with pytest.raises(LimitError, match=r"example 200 \(id wide\) is past a limit"):
        RuleKernel(fragments=6).transform([NO_DOG] * 200 + [wide], n_jobs=2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fragments": -1}, "fragments must be a whole number"),
        ({"fragments": 9}, "at most 8"),
        ({"words": "no"}, "words must be True or False"),
        ({"fragments": 0, "rules": False, "edits": False, "words": False}, "at least one of"),
    ],
)
def test_bad_parameters_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        RuleKernel(**options).transform([NO_DOG])
