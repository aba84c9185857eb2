"""Why a model decided as it did."""

from relsvm.explain.analysis import explain
from relsvm.explain.explanation import Explanation
from relsvm.explain.parts import Fragment, Link, Share, Support
from relsvm.explain.rules import Rule, heaviest_rules, top_rules

__all__ = [
    "Explanation",
    "Fragment",
    "Link",
    "Rule",
    "Share",
    "Support",
    "explain",
    "heaviest_rules",
    "top_rules",
]
