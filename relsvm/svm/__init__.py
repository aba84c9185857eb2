"""The classifier and the regressor, free of scikit-learn, which takes seconds to import.

The command line uses them as they are, and ``relsvm.svm.estimators`` adds scikit-learn's contract.
"""

from relsvm.svm.classifier import Classifier
from relsvm.svm.loading import load_as
from relsvm.svm.regressor import Regressor

__all__ = ["Classifier", "Regressor", "load_as"]
