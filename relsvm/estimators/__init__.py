"""The scikit-learn estimators."""

from relsvm.estimators.classifier import RelationalSVC
from relsvm.estimators.loading import load
from relsvm.estimators.regressor import RelationalSVR

__all__ = ["RelationalSVC", "RelationalSVR", "load"]
