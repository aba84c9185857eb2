"""What a command says of its data: the columns that it took, and the positive class."""

from argparse import Namespace
from typing import Any, NamedTuple

from relsvm.cli import output
from relsvm.data.examples import ExampleList
from relsvm.data.labels import BY_ALPHABET, Positive
from relsvm.errors import InputError
from relsvm.formats.options import named_positive
from relsvm.formats.origin import quoted
from relsvm.svm.scoring import positive_among

_TOLD_ROLES = ("text", "hypothesis", "label", "group")


class Account(NamedTuple):
    """``columns`` are by role. A format such as SVM-light-TK's has none."""

    columns: dict[str, str]
    positive: Positive | None

    @classmethod
    def of(cls, X: ExampleList, positive: Positive | None) -> "Account":
        columns = X.account.get("columns", {})
        return cls({role: columns[role] for role in _TOLD_ROLES if role in columns}, positive)

    def tell(self, args: Namespace) -> None:
        if self.columns:
            roles = ", ".join(f"{role} {quoted(name)}" for role, name in self.columns.items())
            output.note(args, f"columns: {roles}")
        if self.positive:
            output.note(args, f"positive class {described(self.positive)}")


def positive_of(args: Namespace, X: ExampleList, y: Any) -> Positive | None:
    """The positive class that a model of this data would have."""
    classes = [] if y is None or args.regression or args.rank else [*dict.fromkeys(y.tolist())]
    if args.positive_label is not None and len(classes) != 2:
        raise InputError("--positive-label applies only to a classifier of two classes")
    return positive_among(X, classes, named_positive(X.reading), vars(args).get("none_label"))


def described(positive: Positive) -> str:
    advice = "; --positive-label names the other" if positive.reason == BY_ALPHABET else ""
    return f"{positive.label}: {positive.reason}{advice}"
