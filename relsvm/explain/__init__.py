"""Why a model decided as it did."""

from relsvm.explain.analysis import explain
from relsvm.explain.explanation import Explanation
from relsvm.explain.parts import Fragment, Link, Support

__all__ = ["Explanation", "Fragment", "Link", "Support", "explain"]
