"""The classifier, the regressor and the ranker, free of scikit-learn, which is slow to import.

The command line uses them as they are, and ``estimators`` adds scikit-learn's contract.
"""

from relsvm.svm.classifier import Classifier
from relsvm.svm.loading import load_as
from relsvm.svm.ranker import Ranker
from relsvm.svm.regressor import Regressor

AnyModel = Classifier | Regressor | Ranker

__all__ = ["AnyModel", "Classifier", "Ranker", "Regressor", "load_as"]
