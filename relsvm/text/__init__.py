"""From sentences to pairs of linked trees."""

import importlib
from typing import TYPE_CHECKING, Any

from relsvm.text.constituency.resources import charniak_is_installed
from relsvm.text.warm import fork_waits

if TYPE_CHECKING:
    from relsvm.text.constituency.downloading import download_resources
    from relsvm.text.constituency.linker import Linker
    from relsvm.text.dependency.linker import DependencyLinker

__all__ = [
    "DependencyLinker",
    "Linker",
    "charniak_is_installed",
    "download_resources",
    "linker_from_dict",
]
_MODULES = {
    "Linker": "constituency.linker",
    "DependencyLinker": "dependency.linker",
    "download_resources": "constituency.downloading",
}


def __getattr__(name: str) -> Any:
    # Late, so that neither linker, nor a parser's process, imports what only the other needs.
    if name in _MODULES:
        with fork_waits():
            return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def linker_from_dict(settings: Any) -> "Linker | DependencyLinker":
    """The linker, of either class, whose ``to_dict`` gave these settings."""
    is_dependency = isinstance(settings, dict) and settings.get("type") == "dependency"
    return __getattr__("DependencyLinker" if is_dependency else "Linker").from_dict(settings)
