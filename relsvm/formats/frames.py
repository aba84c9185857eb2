"""Data that a program holds, with a table read by its column names as a file is."""

from typing import Any

from relsvm.data.coercion import as_examples
from relsvm.data.examples import AnyExample


def examples_from(X: Any) -> list[AnyExample]:
    return as_examples(X)
