"""Examples for prediction: parsed, linked and checked as the training examples were."""

import warnings
from collections.abc import Sequence
from typing import Any

from relsvm.data.examples import AnyExample, Example, Pair, Raw, name_of
from relsvm.data.schema import Schema, has_dependency_trees
from relsvm.data.survey import Survey
from relsvm.errors import DataWarning, InputError
from relsvm.kernels.axis import Axis
from relsvm.kernels.base import reads_of


def conformed(
    given: list[AnyExample], linker: Any, machine: Any, schema: Schema, survey: Survey
) -> list[Example]:
    schema.check_kind(given, survey)
    if linker is None and any(isinstance(example, Raw) for example in given):
        linker = linker_like(schema, machine.support)
    given = schema.spans.conform(given) if schema.spans else given
    examples = Axis(given if linker is None else linker.transform(given)).examples
    reads = reads_of(machine.kernel)
    if reads.trees != ():
        _warn_of_empty_sides(examples)
    if reads.placeholders:
        ready = [ours for ours, theirs in zip(examples, given, strict=True) if ours is theirs]
        schema.check_links(ready, survey, has_linker=linker is not None)
    examples = schema.conform(examples, reads, survey)
    return _scored(examples) if schema.inferred and reads.lexical else examples


def _warn_of_empty_sides(examples: Sequence[Example]) -> None:
    if empty := [at for at, example in enumerate(examples) if example.is_empty]:
        warnings.warn(
            f"{len(empty):,} example(s) have an empty text or hypothesis, so their predictions "
            f"mean nothing; the first is {name_of(examples[empty[0]], empty[0])}",
            DataWarning,
            stacklevel=5,
        )


def linker_like(schema: Schema, support: Sequence[Example]) -> Any:
    """For sentences, where the model was trained on ready-made trees."""
    from relsvm import text

    if schema.linker:
        return text.linker_from_dict(schema.linker)
    are_dependencies = schema.dependencies
    if are_dependencies is None:  # in an earlier version's model
        are_dependencies = not support or any(map(has_dependency_trees, support[:10]))
    linker: Any
    if schema.inferred or "lexical" in schema.features:
        linker = text.Linker(version=1) if schema.inferred else text.Linker()
    elif schema.spans:
        linker = text.RelationLinker(version=1)
    elif are_dependencies or "kept_edges" in schema.features:
        linker = text.DependencyLinker.for_features(schema.features)
    elif schema.kind == "pairs":
        linker = text.Linker()
    else:
        raise InputError(
            "the model was trained on ready-made trees, which no linker of relsvm makes of a "
            "sentence: parse these as the training data was parsed"
        )
    warnings.warn(
        "this model was trained on ready-made trees, so the default linker may prepare these "
        "sentences differently",
        DataWarning,
        stacklevel=5,
    )
    return linker


def _scored(examples: list[Example]) -> list[Example]:
    """For a model of format 1: with the lexical score that its version gave a pair without one."""
    unscored = [
        at for at, e in enumerate(examples) if isinstance(e, Pair) and "lexical" not in e.features
    ]
    if not unscored:
        return examples
    from relsvm.text import Linker

    examples = list(examples)
    linked = Linker(version=1).transform([examples[at] for at in unscored])
    for at, pair in zip(unscored, linked, strict=True):
        features = examples[at].features | {"lexical": pair.features["lexical"]}
        examples[at] = examples[at].replace(features=features)
    return examples
