"""Scores of predictions, comparisons of two systems, and folds to make them on."""

from relsvm.metrics.comparison import (
    Comparison,
    Resampling,
    compare_auc,
    compare_classification,
    compare_means,
    compare_ranking,
    compare_regression,
)
from relsvm.metrics.extraction import extraction_metrics
from relsvm.metrics.folds import make_folds
from relsvm.metrics.groups import groups_of
from relsvm.metrics.ranking import ranking_by_group, ranking_metrics
from relsvm.metrics.scores import (
    auc,
    classification_metrics,
    confusion_matrix,
    metrics_by_class,
    regression_metrics,
)
from relsvm.metrics.tables import Spread, Table

__all__ = [
    "Comparison",
    "Resampling",
    "Spread",
    "Table",
    "auc",
    "classification_metrics",
    "compare_auc",
    "compare_classification",
    "compare_means",
    "compare_ranking",
    "compare_regression",
    "confusion_matrix",
    "extraction_metrics",
    "groups_of",
    "make_folds",
    "metrics_by_class",
    "ranking_by_group",
    "ranking_metrics",
    "regression_metrics",
]
