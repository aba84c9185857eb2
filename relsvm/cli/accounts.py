"""What a command says of its work: the choices, the columns, and the positive class."""

from argparse import Namespace
from typing import Any

from relsvm.cli import output
from relsvm.data.examples import ExampleList
from relsvm.data.labels import BY_ALPHABET, Positive
from relsvm.formats.origin import quoted
from relsvm.svm.prepare import Choices

_TOLD_ROLES = ("text", "hypothesis", "label", "group")


def tell_choices(
    args: Namespace, choices: Choices, X: ExampleList, positive: Positive | None
) -> dict[str, Any]:
    """Say what was chosen and why, and return the same for JSON."""
    if output.table_style(args) != "json":
        output.note(args, str(choices))
        tell_reading(args, X, positive)
    told = {"columns": _columns(X), "positive": positive and positive.label}
    return choices.values | {"reasons": choices.reasons} | told


def tell_reading(args: Namespace, X: ExampleList, positive: Positive | None) -> None:
    if columns := _columns(X):
        roles = ", ".join(f"{role} {quoted(name)}" for role, name in columns.items())
        output.note(args, f"columns: {roles}")
    if positive:
        output.note(args, f"positive class {described(positive)}")


def described(positive: Positive) -> str:
    advice = "; --positive-label names the other" if positive.reason == BY_ALPHABET else ""
    return f"{positive.label}: {positive.reason}{advice}"


def _columns(X: ExampleList) -> dict[str, str]:
    """By role. A format such as SVM-light-TK's has none."""
    columns = X.account.get("columns", {})
    return {role: columns[role] for role in _TOLD_ROLES if role in columns}
