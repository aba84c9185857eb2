"""The cache's place among the sources. It lives beside SMO, which reads its rows in place."""

from relsvm.solvers.cache import CachedSource

__all__ = ["CachedSource"]
