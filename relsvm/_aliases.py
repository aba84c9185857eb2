"""Modules of versions 0.1 and 0.2 that have moved. Programs and pickles use the old names."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_CONSTITUENCY = """anchors charniak downloading features heads lexicon linker parsing phrases
    placeholders polarity questions resources sentences similarity spelling structure syntax
    treebank wordnet"""
# Where each one's content is now; the first home that has a name gives it.
_MOVED = {
    "drawing": ["data.drawing"],
    "estimators": ["svm.estimators"],
    "examples": ["data.examples", "data.coercion"],
    "gram": ["compute.gram"],
    "kernels.matrix": ["kernels.axis"],
    "labels": ["data.labels"],
    "machine": ["compute.machine"],
    "models": ["svm", "svm.loading"],
    "models.classifier": ["svm.classifier"],
    "models.regressor": ["svm.regressor"],
    "presets": ["svm.presets"],
    "svmlight.commands": ["cli.svmlight"],
    "trees": ["data.trees"],
    "vectors": ["data.vectors"],
    "work": ["kernels.context"],
    "text.word_cache": ["text.dependency.encoder"],
    **{f"text.{n}": [f"text.constituency.{n}"] for n in _CONSTITUENCY.split()},
    **{f"text.{n}": [f"text.dependency.{n}"] for n in ("encoder", "encoder_files", "pipelines")},
}
# Only pickled models name these, in a part that is rebuilt as they load.
_RENAMED = {"kernels.matrix": {"Side": "Axis", "_name": "name_of"}}


class MovedModules:
    """An import hook, since a file for each would bury the folders that matter."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if not name.startswith("relsvm.") or name.removeprefix("relsvm.") not in _MOVED:
            return None
        return ModuleSpec(name, self, is_package=name == "relsvm.models")  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        old, names = module.__name__.removeprefix("relsvm."), vars(module)
        for home in reversed(_MOVED[old]):
            found = vars(import_module(f"relsvm.{home}"))
            names.update({n: v for n, v in found.items() if n == "__all__" or n[:2] != "__"})
        names.update({was: names[now] for was, now in _RENAMED.get(old, {}).items()})


def install() -> None:
    # First, or a folder left by an older install would pass for a namespace package.
    sys.meta_path.insert(0, MovedModules())
