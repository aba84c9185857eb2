"""What a command says of its data: the columns that it took, and the positive class."""

from argparse import Namespace
from typing import Any

from relsvm.cli import output
from relsvm.data.examples import ExampleList
from relsvm.data.labels import BY_ALPHABET, Positive
from relsvm.errors import InputError
from relsvm.formats.options import named_positive
from relsvm.formats.origin import quoted
from relsvm.svm.scoring import positive_among

_TOLD_ROLES = ("text", "hypothesis", "label", "group")


def columns_of(X: ExampleList) -> dict[str, str]:
    """By role. A format such as SVM-light-TK's has none."""
    columns = X.account.get("columns", {})
    return {role: columns[role] for role in _TOLD_ROLES if role in columns}


def positive_of(args: Namespace, X: ExampleList, y: Any) -> Positive | None:
    """The positive class that a model of this data would have."""
    classes = [] if y is None or args.regression or args.rank else [*dict.fromkeys(y.tolist())]
    if args.positive_label is not None and len(classes) != 2:
        raise InputError("--positive-label applies only to a classifier of two classes")
    return positive_among(X, classes, named_positive(X.reading), vars(args).get("none_label"))


def described(positive: Positive) -> str:
    advice = "; --positive-label names the other" if positive.reason == BY_ALPHABET else ""
    return f"{positive.label}: {positive.reason}{advice}"


def tell(args: Namespace, X: ExampleList, positive: Positive | None) -> None:
    """JSON has the same among its keys."""
    if output.table_style(args) == "json":
        return
    if columns := columns_of(X):
        roles = ", ".join(f"{role} {quoted(name)}" for role, name in columns.items())
        output.note(args, f"columns: {roles}")
    if positive:
        output.note(args, f"positive class {described(positive)}")
