"""Kernels on pairs of trees, single trees and vectors, which compose with ``+`` and ``*``."""

from relsvm.kernels.base import Kernel
from relsvm.kernels.composite import Product, Sum
from relsvm.kernels.function import FunctionKernel
from relsvm.kernels.lexical import FeatureKernel, LexicalKernel
from relsvm.kernels.pair import PairKernel
from relsvm.kernels.patterns import PatternKernel
from relsvm.kernels.registry import kernel_from_dict
from relsvm.kernels.rules import RuleKernel
from relsvm.kernels.strings import StringKernel
from relsvm.kernels.tree import TreeKernel
from relsvm.kernels.vector import VectorKernel

__all__ = [
    "FeatureKernel",
    "FunctionKernel",
    "Kernel",
    "LexicalKernel",
    "PairKernel",
    "PatternKernel",
    "Product",
    "RuleKernel",
    "StringKernel",
    "Sum",
    "TreeKernel",
    "VectorKernel",
    "kernel_from_dict",
]
