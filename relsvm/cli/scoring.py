"""A fitted model's figures on labelled examples."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from relsvm import metrics
from relsvm._util.arrays import Floats
from relsvm.data.examples import AnyExample
from relsvm.data.labels import match_labels, positive_label
from relsvm.svm import Classifier, Regressor

AnyModel = Classifier | Regressor


def positive_scores(model: Classifier, values: Floats) -> Floats:
    """For two classes: above 0 for the positive one, wherever its name sorts."""
    return values[:, 0] if positive_label(model.classes_) == model.classes_[1] else -values[:, 0]


def score(model: AnyModel, X: Sequence[AnyExample], y: Any, client: Any = None) -> dict[str, Any]:
    if isinstance(model, Regressor):
        predicted = model.predict(X, client=client)
        return {"examples": len(X), **metrics.regression_metrics(np.asarray(y, float), predicted)}
    gold = match_labels(y, model.classes_)
    values, _ = model.decide(X, client=client)
    classes = model.classes_.tolist()
    figures = metrics.classification_metrics(
        gold.tolist(), model.labels_for(values).tolist(), classes
    )
    groups = metrics.groups_of(X)
    if groups and len(classes) == 2:
        relevant = gold == positive_label(classes)
        figures |= metrics.ranking_metrics(relevant, positive_scores(model, values), groups)
    return {"examples": len(X), **figures}
