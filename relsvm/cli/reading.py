"""From the command line's arguments to examples."""

from argparse import Namespace
from typing import Any

from relsvm.data.examples import ExampleList
from relsvm.data.labels import identity
from relsvm.errors import InputError
from relsvm.formats import FORMATS, read_examples
from relsvm.formats.options import OptionValues


def read(args: Namespace, path: str, **how: Any) -> tuple[ExampleList, Any]:
    """``how`` holds further arguments of ``read_examples``, such as ``remembered``."""
    return read_examples(path, **(given(args) | how))


def read_labelled(args: Namespace, path: str, **how: Any) -> tuple[ExampleList, Any]:
    X, y = read(args, path, **how)
    if y is None:
        raise InputError(
            f"{path} has no labels; if they are in a column, name it with --label-column"
        )
    return X, y


def given(args: Namespace) -> dict[str, Any]:
    """The reading options that have a flag on the command line."""
    flags = {name: getattr(args, name, None) for name in vars(OptionValues())}
    if flags["format"] not in FORMATS:  # a format of the output
        flags["format"] = None
    positive, none = flags["positive_label"], getattr(args, "none_label", None)
    if positive and none and identity(positive) == identity(none):
        raise InputError(f"{positive} cannot be both --positive-label and --none-label")
    if flags["label_names"] is not None:
        flags["label_names"] = dict(flags["label_names"])
    return {name: value for name, value in flags.items() if value is not None}
