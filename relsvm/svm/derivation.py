"""Whether training adds derived pairs, and their labels."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from relsvm._util.checks import check_choice
from relsvm.data.examples import Example
from relsvm.data.labels import entailment_classes
from relsvm.errors import InputError, MissingExtraError, MissingResourceError


class DerivedPair(NamedTuple):
    """``source`` is the position of the example that it was made from."""

    source: int
    pair: Example
    label: Any


def derived_pairs(
    wanted: Any, examples: Sequence[Example], labels: Any, linker: Any
) -> tuple[list[DerivedPair], str | None]:
    """With what keeps it from making any, if something does."""
    check_choice("derived", wanted, ("auto", True, False))
    if not wanted:
        return [], None
    classes = entailment_classes(labels or (), by_polarity=wanted is True)
    obstacle = "the linker makes none"
    if hasattr(linker, "obstacle_to_deriving"):
        obstacle = linker.obstacle_to_deriving(examples)
    if labels is None:
        obstacle = obstacle or "the labels were not given"
    if obstacle or not classes:
        obstacle = obstacle or "the labels are not plainly those of entailment"
        if wanted is True:
            raise InputError(f"derived pairs cannot be made, since {obstacle}")
        return [], obstacle
    from relsvm.text.dependency.derived import derive

    try:
        made = derive(examples, linker)
    except (MissingExtraError, MissingResourceError) as error:
        raise type(error)(f"{error}; or train with derived=False (--set derived=false)") from None
    return [DerivedPair(source, pair, classes[not holds]) for source, pair, holds in made], None
