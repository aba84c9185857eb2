"""The classifier and the regressor, free of scikit-learn, which takes seconds to import.

The command line uses them as they are, and ``relsvm.estimators`` adds scikit-learn's contract.
"""

from relsvm.models.classifier import Classifier
from relsvm.models.loading import load_as
from relsvm.models.regressor import Regressor

__all__ = ["Classifier", "Regressor", "load_as"]
