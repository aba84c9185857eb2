from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from relsvm import InputError, SentencePair
from relsvm.metrics import classification_metrics, make_folds, ranking_metrics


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
