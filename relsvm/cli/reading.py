"""From the command line's arguments to examples."""

from argparse import Namespace
from collections.abc import Iterator, Mapping
from typing import Any

from relsvm.cli.arguments.reading import INPUT_FORMATS, READING_OPTIONS
from relsvm.data.examples import ExampleList
from relsvm.errors import InputError
from relsvm.formats import iter_examples, read_examples

Remembered = Mapping[str, Any] | None


def read(
    args: Namespace, path: str, *, remembered: Remembered = None, **how: Any
) -> tuple[ExampleList, Any]:
    """``remembered`` is how a model's training data was read; flags override it."""
    return read_examples(path, **(_options(args, remembered) | how))


def batches(
    args: Namespace, path: str, *, remembered: Remembered = None, **how: Any
) -> Iterator[tuple[ExampleList, Any]]:
    """``read``, in bounded memory; ``how`` may hold ``batch_size`` and ``labels``."""
    return iter_examples(path, **(_options(args, remembered) | how))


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
    if given.get("format") not in INPUT_FORMATS:  # a format of the output
        given.pop("format", None)
    if "label_names" in given:
        given["label_names"] = dict(given["label_names"])
    kept = {name: value for name, value in (remembered or {}).items() if name not in given}
    return given | {"remembered": kept}
