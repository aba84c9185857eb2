"""From the command line's arguments to examples."""

from argparse import Namespace
from collections.abc import Mapping
from typing import Any

from relsvm.cli.arguments.reading import READING_OPTIONS
from relsvm.data.examples import ExampleList
from relsvm.errors import InputError
from relsvm.formats import read_examples

Remembered = Mapping[str, Any] | None


def read(
    args: Namespace, path: str, *, remembered: Remembered = None, **how: Any
) -> tuple[ExampleList, Any]:
    """``remembered`` is how a model's training data was read; flags override it."""
    return read_examples(path, **(_options(args, remembered) | how))


def read_labelled(
    args: Namespace, path: str, *, regression: bool = False, remembered: Remembered = None
) -> tuple[ExampleList, Any]:
    X, y = read(args, path, regression=regression, remembered=remembered)
    if y is None:
        raise InputError(
            f"{path} has no labels; if they are in a column, name it with --label-column"
        )
    return X, y


def _options(args: Namespace, remembered: Remembered) -> dict[str, Any]:
    flags = {name: getattr(args, name, None) for name in READING_OPTIONS}
    given = {name: value for name, value in flags.items() if value is not None}
    kept = {name: value for name, value in (remembered or {}).items() if name not in given}
    return given | {"remembered": kept}
