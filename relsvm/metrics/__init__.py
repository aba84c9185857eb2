"""Scores of predictions, and folds to make them on."""

from relsvm.metrics.folds import groups_of, make_folds
from relsvm.metrics.scores import (
    classification_metrics,
    ranking_by_group,
    ranking_metrics,
    regression_metrics,
)

__all__ = [
    "classification_metrics",
    "groups_of",
    "make_folds",
    "ranking_by_group",
    "ranking_metrics",
    "regression_metrics",
]
