"""The paper's figures and tables, and the benchmarks. Run each with ``python -m``."""
