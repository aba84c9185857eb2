"""Whether training adds derived pairs, and their labels."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from relsvm._util.checks import check_choice
from relsvm.data.examples import Example, Pair
from relsvm.data.labels import entailment_classes
from relsvm.data.representations import vectors_by_name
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
    obstacle = _obstacle(examples, linker)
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


def _obstacle(examples: Sequence[Example], linker: Any) -> str | None:
    is_able = getattr(linker, "preset", None) == "rules" and linker.version > 1
    if not (is_able and examples and all(isinstance(example, Pair) for example in examples)):
        return "they need pairs from version 2 of DependencyLinker"
    settings, first = linker.to_dict(), examples[0]
    if settings["language"] != "en":
        return "they are made for English alone"
    if settings["pipeline"] is None:
        return "they would need the parser that made these parses"
    ours = {*linker.feature_names}, [*linker.vector_names]
    if ({*first.features}, [*vectors_by_name(first)]) != ours:
        return "they would have other features or vectors than your pairs"
    return None
