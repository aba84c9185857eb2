"""Each kernel in plain Python: its specification, and the tests' oracle."""

from relsvm.reference.pairs import (
    correspondences,
    delta,
    nodes,
    pair_kernel,
    projection,
    same_production,
    same_symbol,
    tree_kernel,
)
from relsvm.reference.rules import rule_features

__all__ = [
    "correspondences",
    "delta",
    "nodes",
    "pair_kernel",
    "projection",
    "rule_features",
    "same_production",
    "same_symbol",
    "tree_kernel",
]
