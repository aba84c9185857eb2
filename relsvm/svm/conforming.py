"""Examples for prediction: parsed, linked and checked as the training examples were."""

import warnings
from collections.abc import Sequence
from typing import Any

from relsvm.data.examples import AnyExample, Example, Pair, Raw, name_of
from relsvm.data.schema import Schema
from relsvm.data.survey import Survey
from relsvm.errors import DataWarning
from relsvm.kernels import Kernel
from relsvm.kernels.axis import Axis
from relsvm.kernels.base import reads_of
from relsvm.svm.prepare import choose


def conformed(
    given: list[AnyExample], linker: Any, kernel: Kernel, schema: Schema, survey: Survey
) -> list[Example]:
    schema.check_kind(given, survey)
    if linker is None and any(isinstance(example, Raw) for example in given):
        warnings.warn(
            "this model was trained on ready-made trees, so the default linker may prepare "
            "these sentences differently",
            DataWarning,
            stacklevel=4,
        )
        linker = _default_linker(given, schema)
    given = schema.spans.conform(given) if schema.spans else given
    examples = Axis(given if linker is None else linker.transform(given)).examples
    reads = reads_of(kernel)
    if reads.trees != ():
        _warn_of_empty_sides(examples)
    if reads.placeholders:
        ready = [ours for ours, theirs in zip(examples, given, strict=True) if ours is theirs]
        schema.check_links(ready, survey, has_linker=linker is not None)
    examples = schema.conform(examples, reads, survey)
    return _scored(examples, schema) if schema.inferred and reads.lexical else examples


def _warn_of_empty_sides(examples: Sequence[Example]) -> None:
    if empty := [at for at, example in enumerate(examples) if example.is_empty]:
        warnings.warn(
            f"{len(empty):,} example(s) have an empty text or hypothesis, so their predictions "
            f"mean nothing; the first is {name_of(examples[empty[0]], empty[0])}",
            DataWarning,
            stacklevel=5,
        )


def _default_linker(examples: list[Any], like: Schema) -> Any:
    if like.inferred or "lexical" in like.features:
        from relsvm.text import Linker

        return Linker(version=1) if like.inferred else Linker()  # format 1 keeps its decisions
    if "kept_edges" in like.features:
        from relsvm.text import DependencyLinker

        return DependencyLinker.for_features(like.features)
    return choose(examples, "classification").linker


def _scored(examples: list[Example], like: Schema) -> list[Example]:
    """For a model of format 1: with the lexical score that its version gave a pair without one."""
    unscored = [
        at for at, e in enumerate(examples) if isinstance(e, Pair) and "lexical" not in e.features
    ]
    if not unscored:
        return examples
    examples = list(examples)
    linked = _default_linker(examples, like).transform([examples[at] for at in unscored])
    for at, pair in zip(unscored, linked, strict=True):
        features = examples[at].features | {"lexical": pair.features["lexical"]}
        examples[at] = examples[at].replace(features=features)
    return examples
