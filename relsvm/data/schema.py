"""What a model's training data looked like, and the check of other data against it."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from relsvm.data.coercion import with_features_from_columns
from relsvm.data.examples import AnyExample, Example, Pair, SentencePair, name_of
from relsvm.data.slots import Slots
from relsvm.data.span_types import SpanTypes
from relsvm.data.survey import Survey
from relsvm.data.wording import words_of_all
from relsvm.errors import DataWarning, InputError

# Enough pairs to tell what share of them is linked.
_LINK_SAMPLE = 200
# Of so many pairs from linked data, some would have a placeholder.
_SURELY_UNLINKED = 10
_IMPROBABLE = 0.01
_SURELY_DENSE = 5


@dataclass(frozen=True)
class Reads:
    """What a kernel looks at: names, or None for all of them.

    ``lexical`` is LK's score, which a linker adds to a pair that lacks it.
    """

    trees: Collection[str] | None = ()
    vectors: Collection[str] | None = ()
    features: Collection[str] | None = ()
    placeholders: bool = False
    lexical: bool = False

    @property
    def only_scores(self) -> bool:
        return self.trees == self.vectors == ()

    def __or__(self, other: Reads) -> Reads:
        def union(ours: Any, theirs: Any) -> Any:
            if isinstance(ours, bool):
                return ours or theirs
            return None if ours is None or theirs is None else (*dict.fromkeys([*ours, *theirs]),)

        return Reads(*map(union, vars(self).values(), vars(other).values()))


@dataclass(frozen=True)
class Schema:
    """The shape of a model's training data, as its kernel saw it.

    Attributes
    ----------
    kind : {"pairs", "trees", "vectors", "any"}
    trees, vectors : Slots
        Their numbers, names and widths.
    features : tuple of str
        The features that every example had.
    linked : float
        The share of the pairs that had placeholders.
    reading : dict
        The options that the file was read with.
    inferred : bool
        Whether it comes from the support vectors of a model of format 1 or of SVM-light-TK.
    spans : SpanTypes or None
        For relations.
    linker : dict or None
        The settings of the linker that made the examples, if they carried them.
    dependencies : bool or None
        Whether the trees were a ``DependencyLinker``'s in shape; None if that was not noted.
    words_of_all : tuple of str
        The words that every text had, or every hypothesis, and that so explain nothing.
    """

    kind: Literal["pairs", "trees", "vectors", "any"] = "any"
    trees: Slots = field(default_factory=Slots)
    vectors: Slots = field(default_factory=Slots)
    features: tuple[str, ...] = ()
    linked: float = 0.0
    reading: dict[str, Any] = field(default_factory=dict)
    inferred: bool = False
    spans: SpanTypes | None = None
    linker: dict[str, Any] | None = None
    dependencies: bool | None = None
    words_of_all: tuple[str, ...] = ()

    @classmethod
    def of(cls, examples: Sequence[Example], reading: dict[str, Any] | None = None) -> Schema:
        if not examples:
            return cls()
        trees, vectors = Slots.of(examples, "trees"), Slots.of(examples, "vectors")
        sample = examples[:: 1 + len(examples) // _LINK_SAMPLE]
        names = {frozenset(example.features) for example in examples}
        kind: Any = "any"
        if all(isinstance(example, Pair) for example in examples):
            kind = "pairs"
        elif trees.most:
            kind = "trees"
        elif vectors.most:
            kind = "vectors"
        made = (examples[0].columns or {}).get("linker")
        return cls(
            kind,
            trees,
            vectors,
            tuple(sorted(frozenset.intersection(*names))),
            sum(map(is_linked, sample)) / len(sample),
            dict(reading or {}),
            spans=SpanTypes.of(examples),
            linker=made if isinstance(made, dict) and "version" in made else None,
            dependencies=any(map(has_dependency_trees, sample)),
            words_of_all=tuple(words_of_all(sample)) if made else (),
        )

    @classmethod
    def shown_by(cls, support: Sequence[Example]) -> Schema:
        """For a model without one. Vectors that all fill the same places were dense."""
        schema = cls.of(support)
        widths = []
        for slot in range(schema.vectors.least):
            vectors = [example.vectors[slot].indices for example in support]
            width = len(vectors[0])
            filled = all(len(own) == width > 0 and own[-1] == width - 1 for own in vectors)
            widths.append(width if filled and len(vectors) >= _SURELY_DENSE else None)
        return replace(schema, vectors=replace(schema.vectors, widths=tuple(widths)), inferred=True)

    def kind_only(self) -> Schema:
        return Schema(
            self.kind, Slots(-1, self.trees.most), Slots(-1, self.vectors.most), inferred=True
        )

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Schema:
        """The inverse of ``to_dict``. The description may come from anywhere."""
        features = tuple(saved["features"])
        if not all(isinstance(name, str) for name in features):
            raise InputError("its schema's features are not names")
        trees, vectors = (Slots.from_dict(saved[name]) for name in ("trees", "vectors"))
        linked, reading = float(saved["linked"]), dict(saved["reading"])
        inferred, spans = bool(saved["inferred"]), SpanTypes.from_dict(saved.get("spans"))
        made = saved.get("linker"), saved.get("dependencies"), (*saved.get("words_of_all", ()),)
        return cls(saved["kind"], trees, vectors, features, linked, reading, inferred, spans, *made)

    def check_kind(self, examples: Sequence[AnyExample], survey: Survey) -> None:
        """Refuse data of another kind, before any time goes into parsing it."""
        if not examples:
            return
        has_trees = any(not isinstance(e, Example) or e.trees for e in examples)
        if self.kind in ("pairs", "trees") and not survey.has_shown("any tree", has_trees):
            raise InputError("the model was trained on trees, but the examples have none")
        has_vectors = self.kind != "vectors" or any(e.vectors for e in examples)
        if not survey.has_shown("any vector", has_vectors) and has_trees:
            raise InputError("the model was trained on vectors, but the examples have none")
        if self.trees.most == 1 and isinstance(examples[0], Pair | SentencePair):
            raise InputError("the model was trained on single trees, but the examples are pairs")

    def conform(self, examples: list[Example], reads: Reads, survey: Survey) -> list[Example]:
        """The examples as training would have seen them, or an error that says how they differ."""
        if self.kind == "any" and not self.features:
            return examples
        examples = self.trees.conform(examples, "trees", reads.trees, survey)
        examples = self.vectors.conform(examples, "vectors", reads.vectors, survey)
        return self._conform_features(examples, reads.features)

    def check_links(self, examples: Sequence[Example], survey: Survey, *, has_linker: bool) -> None:
        """For a kernel that reads placeholders, on pairs that came ready-made."""
        if self.kind != "pairs" or not examples or 0 < self.linked < 0.5:
            return
        are_linked = survey.has_shown("placeholders", any(map(is_linked, examples)))
        count = survey.ready_pairs = survey.ready_pairs + len(examples)
        if are_linked and not self.linked:
            _warn("the model was trained on pairs without placeholders, but these have some")
        elif self.linked and not are_linked:
            found = (
                f"{self.linked:.0%} of the model's training pairs had placeholders, but none of "
                f"these {count:,} has: link them as the training data was"
            )
            if count >= _SURELY_UNLINKED:
                survey.refuse_without("placeholders", found)
            elif not has_linker and (1 - self.linked) ** count < _IMPROBABLE:
                _warn(found)

    def _conform_features(
        self, examples: list[Example], read: Collection[str] | None
    ) -> list[Example]:
        known = set(self.features)
        odd = [at for at, example in enumerate(examples) if example.features.keys() != known]
        if not odd:
            return examples
        wanted = known if read is None else known.intersection(read)
        examples = [with_features_from_columns(example, wanted) for example in examples]
        extra = set().union(*(examples[at].features for at in odd)) - known
        missing = set().union(*(known - examples[at].features.keys() for at in odd))
        if needed := missing & wanted:
            at = next(at for at in odd if not needed <= examples[at].features.keys())
            raise InputError(
                f"{name_of(examples[at], at)} lacks features that the model was trained on: "
                + _listed(needed - examples[at].features.keys())
                + (f"; it has {_listed(extra)} instead" if extra else "")
            )
        if missing:
            _warn(f"the examples lack the features {_listed(missing)}, which training had")
        if not extra or not known:
            return examples
        _warn(f"the features {_listed(extra)} are ignored, since training did not have them")
        return [
            example.replace(features={n: v for n, v in example.features.items() if n in known})
            for example in examples
        ]


def aligned(examples: Sequence[AnyExample], like: Sequence[AnyExample]) -> list[AnyExample]:
    """The examples, with their named trees and vectors in the order that ``like`` has them."""
    parsed = [example for example in examples if isinstance(example, Example)]
    if len(parsed) < len(examples) or not like or not isinstance(like[0], Example):
        return list(examples)
    for part, names in (("trees", like[0].tree_names), ("vectors", like[0].vector_names)):
        parsed = Slots(names=names).reorder(parsed, part, keep_others=True)  # type: ignore[arg-type]
    return list(parsed)


def is_linked(example: Example) -> bool:
    """Whether it is a pair with a placeholder; quicker than listing them."""
    return isinstance(example, Pair) and any(
        "[" in tree.brackets and tree.without_placeholders() != tree for tree in example.trees
    )


def has_dependency_trees(example: Example) -> bool:
    return any(tree.brackets.startswith("(ROOT (root") for tree in example.trees)


def _listed(names: Collection[str]) -> str:
    return ", ".join(map(repr, sorted(names)[:8])) + ("…" if len(names) > 8 else "")


def _warn(message: str) -> None:
    warnings.warn(message, DataWarning, stacklevel=6)
