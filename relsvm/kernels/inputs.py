"""What a kernel needs from outside when a user calls it directly, and no estimator has prepared.

Readers and linkers are imported only here, and only for such input.
"""

from typing import Any

from relsvm.data.coercion import as_examples
from relsvm.data.examples import AnyExample, Pair


def examples_of(X: Any) -> list[AnyExample]:
    if not hasattr(type(X), "columns"):
        return as_examples(X)
    from relsvm.formats.tables.frames import examples_from

    return examples_from(X)


def scored(pairs: list[Pair]) -> list[Pair]:
    """With LK's score."""
    from relsvm.text import Linker

    return Linker().transform(pairs)
