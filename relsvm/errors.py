"""What relsvm raises when the fault is not its own."""

import importlib
from types import ModuleType


class InputError(ValueError):
    """Bad data, a bad parameter or a bad file. The message names the place and the cause."""


class TreeSyntaxError(InputError):
    """Malformed brackets. ``line`` and ``column`` count from 1 within the tree's own text."""

    def __init__(self, cause: str, line: int, column: int, tree: str = "tree") -> None:
        super().__init__(cause, line, column, tree)
        self.cause, self.line, self.column, self.tree = cause, line, column, tree

    def __str__(self) -> str:
        line = f"line {self.line}, " if self.line > 1 else ""
        return f"{self.tree}, {line}column {self.column}: {self.cause}"


class LimitError(InputError):
    """Input or work past one of the stated limits."""


class TreeLimitError(TreeSyntaxError, LimitError):
    """A tree that is too deep or too large, with the place where it passes the limit."""


class MissingResourceError(InputError):
    """A model or corpus that has to be downloaded first."""


class MissingExtraError(ImportError):
    """The extra nlp, text, dask or parquet is not installed."""


class DataWarning(UserWarning):
    """Something in the data was skipped, repaired or recomputed."""


class IndefiniteKernelWarning(UserWarning):
    """A kernel that is not positive semi-definite has spoilt a fit."""


class SearchLimitWarning(UserWarning):
    """Some values of K_max are the best found within the search limit, not proven maxima."""


def placed(place: str, cause: str | InputError) -> InputError:
    """An error that says where ``cause`` was met. One about a limit stays a ``LimitError``."""
    kind = LimitError if isinstance(cause, LimitError) else InputError
    separator = ", " if str(cause).startswith("column ") else ": "
    return kind(f"{place}{separator}{cause}")


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"{purpose} needs the extra relsvm[{extra}]: "
            f'run pip install ".[{extra}]" in a relsvm checkout ({error})'
        ) from error
