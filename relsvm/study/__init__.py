"""Timing studies of the four methods: the paper's Figures 3 and 4, and three beyond them."""

from relsvm.study.plan import Plan
from relsvm.study.report import write_report
from relsvm.study.results import Results, read_results
from relsvm.study.running import run_study

__all__ = ["Plan", "Results", "read_results", "run_study", "write_report"]
