"""From sentences to pairs of linked trees."""

import importlib
from typing import TYPE_CHECKING, Any

from relsvm.errors import InputError
from relsvm.text.settings import type_of
from relsvm.text.warm import fork_waits

if TYPE_CHECKING:
    from relsvm.text.constituency.downloading import download_resources
    from relsvm.text.constituency.linker import Linker
    from relsvm.text.dependency.linker import DependencyLinker
    from relsvm.text.relations.linker import RelationLinker

__all__ = ["DependencyLinker", "Linker", "RelationLinker", "download_resources", "linker_from_dict"]
# By the type in its settings, which is also its folder.
LINKERS = {
    "constituency": "Linker",
    "dependency": "DependencyLinker",
    "relations": "RelationLinker",
}
_MODULES = {name: f"{folder}.linker" for folder, name in LINKERS.items()}
_MODULES["download_resources"] = "constituency.downloading"


def __getattr__(name: str) -> Any:
    # Late, so that no linker, nor a parser's process, imports what only another needs.
    if name in _MODULES:
        with fork_waits():
            return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def linker_class(linker_type: str) -> Any:
    if linker_type not in LINKERS:
        raise InputError(f"there is no linker of the type {linker_type!r}: upgrade relsvm")
    return __getattr__(LINKERS[linker_type])


def linker_from_dict(settings: Any) -> Any:
    """The linker, of whichever class, whose ``to_dict`` gave these settings."""
    return linker_class(type_of(settings)).from_dict(settings)
