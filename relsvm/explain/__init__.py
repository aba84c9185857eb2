"""Why a model decided as it did."""

from relsvm.explain.analysis import explain
from relsvm.explain.evidence import Instance, RuleRecord
from relsvm.explain.excerpts import Excerpt
from relsvm.explain.explanation import Explanation
from relsvm.explain.parts import Fragment, Link, Reason, Share, Support
from relsvm.explain.rules import Rule, heaviest_rules, top_rules

__all__ = [
    "Excerpt",
    "Explanation",
    "Fragment",
    "Instance",
    "Link",
    "Reason",
    "Rule",
    "RuleRecord",
    "Share",
    "Support",
    "explain",
    "heaviest_rules",
    "top_rules",
]
