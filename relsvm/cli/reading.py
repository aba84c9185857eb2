"""From the command line's arguments to examples."""

from argparse import Namespace
from typing import Any

from relsvm.cli.arguments.reading import READING_OPTIONS
from relsvm.data.examples import AnyExample
from relsvm.errors import InputError
from relsvm.formats import read_examples


def read(args: Namespace, path: str, **how: Any) -> tuple[list[AnyExample], Any]:
    return read_examples(path, **{name: getattr(args, name) for name in READING_OPTIONS}, **how)


def read_labelled(
    args: Namespace, path: str, *, regression: bool = False
) -> tuple[list[AnyExample], Any]:
    X, y = read(args, path, regression=regression)
    if y is None:
        raise InputError(
            f"{path} has no labels; if they are in a column, name it with --label-column"
        )
    return X, y
