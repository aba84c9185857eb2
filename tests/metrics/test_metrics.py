from itertools import permutations

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sklearn
from sklearn.metrics import average_precision_score

from relsvm import InputError, SentencePair
from relsvm.errors import DataWarning
from relsvm.metrics import (
    classification_metrics,
    confusion_matrix,
    make_folds,
    metrics_by_class,
    ranking_by_group,
    ranking_metrics,
    regression_metrics,
)


def test_precision_and_recall_are_the_positive_class():
    yes, no = "entailment", "not_entailment"
    figures = classification_metrics([yes, yes, no, no], [yes, yes, yes, no], [yes, no])
    assert figures == pytest.approx({"accuracy": 0.75, "precision": 2 / 3, "recall": 1, "f1": 0.8})


@pytest.mark.parametrize("seed", range(8))
def test_ranking_is_the_mean_over_all_ways_of_breaking_ties(seed):
    rng = np.random.default_rng(seed)
    relevant, scores = rng.permutation([1, 1, 0, 0, rng.integers(2)]), rng.integers(2, size=5)
    broken = [scores + np.array(order) / 10 for order in permutations(range(5))]
    figures = ranking_metrics(relevant, scores, ["q"] * 5)
    assert figures["map"] == pytest.approx(
        np.mean([average_precision_score(relevant, s) for s in broken])
    )
    assert figures["mrr"] == pytest.approx(
        np.mean([1 / (1 + relevant[np.argsort(-s)].argmax()) for s in broken])
    )


def test_only_groups_with_both_labels_are_ranked():
    figures = ranking_metrics([1, 0, 1, 1, 0], [0, 1, 2, 3, 4], "aabbc")
    assert figures == {"map": 0.5, "mrr": 0.5, "groups": 1}


def test_folds_keep_groups_together():
    X = [SentencePair("a", "b", group=str(n // 4)) for n in range(40)]
    folds = make_folds(X, np.arange(40) % 2)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(40))
    assert all(set(train // 4).isdisjoint(test // 4) for train, test in folds)
    with pytest.raises(InputError, match="11 folds from 10 groups"):
        make_folds(X, None, 11)


def test_a_class_of_one_member_is_held_out_once_with_a_warning():
    X = [SentencePair(f"a{n}", "b") for n in range(11)]
    with pytest.warns(DataWarning, match="the class 'rare' .1 of 11 examples") as caught:
        folds = make_folds(X, ["a", "b"] * 5 + ["rare"])
    assert len(caught) == 1
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(11))


def test_leave_one_out():
    folds = make_folds([SentencePair("a", "b")] * 6, [0, 1] * 3, 6)
    assert sorted(test.tolist() for _, test in folds) == [[at] for at in range(6)]


@pytest.mark.parametrize("seed", range(4))
def test_class_figures_are_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    gold, predicted = rng.choice(list("abc"), 30).tolist(), rng.choice(list("bcd"), 30).tolist()
    classes = list("edcba")
    expected = sklearn.confusion_matrix(gold, predicted, labels=classes)
    assert confusion_matrix(gold, predicted, classes).tolist() == expected.tolist()
    each = sklearn.precision_recall_fscore_support(gold, predicted, labels=classes, zero_division=0)
    found = [list(row.values()) for row in metrics_by_class(gold, predicted, classes).values()]
    assert np.transpose(found) == pytest.approx(np.array(each))
    means = sklearn.precision_recall_fscore_support(
        gold, predicted, average="macro", zero_division=0
    )
    assert list(classification_metrics(gold, predicted, classes).values()) == pytest.approx(
        [sklearn.accuracy_score(gold, predicted), *means[:3]]
    )


def test_regression_figures_are_scipys():
    gold, predicted = np.random.default_rng(0).integers(6, size=(2, 40)).astype(float)
    assert regression_metrics(gold, predicted) == pytest.approx(
        {
            "mse": sklearn.mean_squared_error(gold, predicted),
            "pearson": stats.pearsonr(gold, predicted).statistic,
            "spearman": stats.spearmanr(gold, predicted).statistic,
        }
    )
    assert regression_metrics([1, 2], [1, 1]) == {"mse": 0.5}


def test_bad_columns_are_refused():
    with pytest.raises(InputError, match=r"lengths are \[2, 1"):
        classification_metrics([0, 1], [0], [0, 1])
    with pytest.raises(InputError, match="the label 2 is none of"):
        classification_metrics([0, 2], [0, 1], [0, 1])
    with pytest.raises(InputError, match="finite"):
        regression_metrics([0, 1], [0, np.nan])


def test_minus_one_is_not_relevant():
    assert ranking_metrics([1, -1], [0, 1], "aa") == {"map": 0.5, "mrr": 0.5, "groups": 1}


def trec_eval(relevant, scores, groups, names):
    pytrec_eval = pytest.importorskip("pytrec_eval")
    judged, run = {}, {}
    for hit, score, group, name in zip(relevant, scores, groups, names, strict=True):
        judged.setdefault(group, {})[str(name)] = int(hit)
        run.setdefault(group, {})[str(name)] = float(score)
    found = pytrec_eval.RelevanceEvaluator(judged, {"map", "recip_rank"}).evaluate(run)
    return {group: (figures["map"], figures["recip_rank"]) for group, figures in found.items()}


def test_map_and_mrr_are_trec_evals():
    rng = np.random.default_rng(0)
    relevant, scores = rng.random(300) < 0.4, rng.permutation(300)
    groups = rng.integers(90, size=300).astype(str)
    expected = trec_eval(relevant, scores, groups.tolist(), range(300))
    share = {group: relevant[groups == group].mean() for group in expected}
    assert {0, 1} < set(share.values())
    counted = {
        "all": list(share),
        "answered": [group for group in share if share[group] > 0],
        "mixed": [group for group in share if 0 < share[group] < 1],
    }
    for ranked, names in counted.items():
        found = ranking_by_group(relevant, scores, groups, ranked=ranked)
        assert found == {group: pytest.approx(expected[group]) for group in names}


def test_ties_give_trec_evals_mean_over_all_namings_of_the_candidates():
    relevant, scores, groups = [0, 1, 0, 1, 1], [2, 1, 1, 1, 0], ["q"] * 5
    named = [trec_eval(relevant, scores, groups, names)["q"] for names in permutations(range(5))]
    assert len(set(named)) > 1
    assert ranking_by_group(relevant, scores, groups)["q"] == pytest.approx(np.mean(named, axis=0))
