"""From the command line's arguments to examples."""

from argparse import Namespace
from typing import Any

from relsvm.data.examples import ExampleList
from relsvm.data.labels import identity
from relsvm.errors import InputError
from relsvm.formats import read_examples
from relsvm.formats.options import OptionValues


def read(args: Namespace, path: str, **how: Any) -> tuple[ExampleList, Any]:
    """``how`` holds further arguments of ``read_examples``, such as ``remembered``."""
    return read_examples(path, **(given(args) | how))


def of(model: Any) -> dict[str, Any]:
    """How to read data for it."""
    reads_rows = model.schema_.spans is None
    reads_lines = reads_rows and model.schema_.kind == "trees" and model.linker_ is not None
    return {**model.schema_.reading, "reads_rows": reads_rows, "reads_lines": reads_lines}


def read_labelled(args: Namespace, path: str, **how: Any) -> tuple[ExampleList, Any]:
    X, y = read(args, path, **how)
    if y is None:
        raise InputError(
            f"{path} has no labels; if they are in a column, name it with --label-column"
        )
    return X, y


def read_for_training(args: Namespace) -> tuple[ExampleList, Any]:
    X, y = read_labelled(args, args.data, regression=args.regression)
    classes_of(args, y)
    return X, y


def classes_of(args: Namespace, y: Any) -> list[Any]:
    """Those that a model of these labels would have."""
    classes = [] if y is None or args.regression or args.rank else [*dict.fromkeys(y.tolist())]
    if args.positive_label is not None and len(classes) != 2:
        raise InputError("--positive-label applies only to a classifier of two classes")
    return classes


def given(args: Namespace) -> dict[str, Any]:
    """The reading options that have a flag on the command line."""
    flags = {name: getattr(args, name, None) for name in vars(OptionValues())}
    positive, none = flags["positive_label"], getattr(args, "none_label", None)
    if positive and none and identity(positive) == identity(none):
        raise InputError(f"{positive} cannot be both --positive-label and --none-label")
    if pipeline := vars(args).get("pipeline"):
        from relsvm.text.dependency.pipelines import language_of

        # As for the linker, the pipeline decides. Documents are split by its language's rules.
        flags["language"] = language_of(pipeline) or flags["language"]
    if flags["label_names"] is not None:
        flags["label_names"] = dict(flags["label_names"])
    return {name: value for name, value in flags.items() if value is not None}
