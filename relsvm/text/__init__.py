"""From sentences to pairs of linked trees."""

import importlib
from typing import TYPE_CHECKING, Any

from relsvm.text.resources import download_resources

if TYPE_CHECKING:
    from relsvm.text.linker import Linker

__all__ = ["Linker", "download_resources"]


def __getattr__(name: str) -> Any:
    # Late, so that the parser's worker processes do not import scikit-learn.
    if name == "Linker":
        return importlib.import_module("relsvm.text.linker").Linker
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
