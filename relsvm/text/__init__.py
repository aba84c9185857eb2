"""From sentences to pairs of linked trees."""

import importlib
from typing import TYPE_CHECKING, Any

from relsvm.text.constituency.resources import charniak_is_installed
from relsvm.text.warm import fork_waits

if TYPE_CHECKING:
    from relsvm.text.constituency.downloading import download_resources
    from relsvm.text.constituency.linker import Linker
    from relsvm.text.dependency.linker import DependencyLinker
    from relsvm.text.relations.linker import RelationLinker

__all__ = [
    "DependencyLinker",
    "Linker",
    "RelationLinker",
    "charniak_is_installed",
    "download_resources",
    "linker_from_dict",
]
_MODULES = {
    "Linker": "constituency.linker",
    "DependencyLinker": "dependency.linker",
    "RelationLinker": "relations.linker",
    "download_resources": "constituency.downloading",
}


def __getattr__(name: str) -> Any:
    # Late, so that no linker, nor a parser's process, imports what only another needs.
    if name in _MODULES:
        with fork_waits():
            return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def linker_from_dict(settings: Any) -> Any:
    """The linker, of whichever class, whose ``to_dict`` gave these settings."""
    kind = str(settings.get("type")) if isinstance(settings, dict) else ""
    names = {"dependency": "DependencyLinker", "relations": "RelationLinker"}
    return __getattr__(names.get(kind, "Linker")).from_dict(settings)
