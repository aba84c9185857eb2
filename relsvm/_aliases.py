"""Modules that have moved, under the names by which earlier versions' pickles know them."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_MOVED = {
    "estimators": "svm.estimators",
    "examples": "data.examples",
    "formats.keyed": "formats.tables.keyed",
    "kernels.matrix": "kernels.axis",
    "machine": "compute.machine",
    "svm.presets": "presets",
    "text.linker": "text.constituency.linker",
    "trees": "data.trees",
    "vectors": "data.vectors",
    "work": "kernels.context",
}
# In a part of a model that is rebuilt as it loads.
_RENAMED = {"kernels.matrix": {"Side": "Axis", "_name": "name_of"}}


class MovedModules:
    """An import hook, since a file for each would bury the folders that matter."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if not name.startswith("relsvm.") or name.removeprefix("relsvm.") not in _MOVED:
            return None
        return ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        old, names = module.__name__.removeprefix("relsvm."), vars(module)
        found = vars(import_module(f"relsvm.{_MOVED[old]}"))
        names.update({name: value for name, value in found.items() if not name.startswith("__")})
        names.update({was: names[now] for was, now in _RENAMED.get(old, {}).items()})


def install() -> None:
    # First, or a folder left by an older install would pass for a namespace package.
    sys.meta_path.insert(0, MovedModules())
