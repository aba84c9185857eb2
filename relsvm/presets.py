"""The table of presets: for each, the data that it suits, a linker, a kernel and the settings."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING, Any

from relsvm.data.examples import AnyExample, Example, Pair, Raw, Sentence, SentencePair
from relsvm.data.representations import vectors_by_name
from relsvm.data.schema import is_linked
from relsvm.data.spans import SPANS_VECTOR, is_candidate
from relsvm.errors import InputError
from relsvm.kernels import (
    FeatureKernel,
    Kernel,
    LexicalKernel,
    PairKernel,
    PatternKernel,
    RuleKernel,
    Sum,
    TreeKernel,
    VectorKernel,
)
from relsvm.text import linker_class
from relsvm.text.settings import maker_of

if TYPE_CHECKING:
    from relsvm.text import DependencyLinker, Linker, RelationLinker

Examples = Sequence[AnyExample]


class Data(Enum):
    """The kinds of data, in the words of a summary."""

    SENTENCES_FOR_LK = "sentences, under a kernel that reads LK's score"
    SENTENCES = "sentences"
    CANDIDATES = "two spans of a sentence"
    DEPENDENCIES = "linked dependency trees"
    SCORED_PAIRS = "pairs with a linker's scores"
    BARE_PAIRS = "pairs without placeholders"
    OTHER = "ready-made trees and vectors"


@dataclass(frozen=True)
class Preset:
    """Arguments of ``RelationalSVC``, which ``RelationalSVC.from_preset`` passes on.

    ``grouped`` and ``regression`` hold the ``C``, ``class_weight`` or ``epsilon`` that replace
    the others for candidates in groups, and for scores.
    """

    linker: Linker | DependencyLinker | RelationLinker
    kernel: Kernel
    C: float | None = None
    class_weight: str | None = None
    solver: str = "smo"
    landmarks: int | None = None
    grouped: Mapping[str, Any] = field(default_factory=dict)
    regression: Mapping[str, Any] = field(default_factory=dict)
    derived: str | None = None


@dataclass(frozen=True)
class PresetRow:
    """``kernel`` takes the examples and their linker. ``settings`` are a ``Preset``'s others.

    ``preset="auto"`` and the command line take it for the data of ``auto_for``, or ``for_groups``
    in its place for groups of candidates, and ``for_lone_sentences`` for those. Python with no
    preset takes it for ``default_for``.
    """

    linker_type: str | None
    kernel: Callable[[Examples, Any], Kernel]
    settings: Mapping[str, Any] = field(default_factory=dict)
    auto_for: tuple[Data, ...] = ()
    default_for: tuple[Data, ...] = ()
    for_groups: str | None = None
    for_lone_sentences: str | None = None
    # Whether its kernel is the same for any data, so that ``from_preset`` can spell it out.
    is_fixed: bool = False

    def linker(self, examples: Examples) -> Any:
        return self.linker_type and linker_class(self.linker_type).for_data(examples)

    def __call__(self, examples: Examples = ()) -> Preset:
        linker = self.linker(examples)
        return Preset(linker, self.kernel(examples, linker), **self.settings)


def default_kernel(examples: Examples, linker: Any = None) -> Kernel:
    """K_max for pairs, plus LK if they are scored; else SST on trees plus linear on vectors."""
    parsed = [example for example in examples if isinstance(example, Example)]
    if all(isinstance(example, Pair) for example in parsed):
        are_scored = all("lexical" in pair.features for pair in parsed)
        return LexicalKernel() + PairKernel() if are_scored else PairKernel()
    if not any(example.vectors for example in parsed):
        return TreeKernel()
    has_trees = any(example.trees for example in parsed)
    return TreeKernel() + VectorKernel() if has_trees else VectorKernel()


def _paper_kernel(examples: Examples, linker: Any) -> Kernel:
    return LexicalKernel() + PairKernel(aggregate="max", decay=0.4)


def _best_kernel(examples: Examples, linker: Any) -> Kernel:
    return Sum(
        lexical=2 * LexicalKernel(),
        pair=0.5 * PairKernel(aggregate="max", decay=0.4),
        features=0.5 * FeatureKernel(),
        interactions=FeatureKernel(kind="rbf", gamma=0.3),
    )


def _rules_kernel(examples: Examples, linker: Any) -> Kernel:
    """Single sentences, and version 1 of the linker, have neither roles nor vectors."""
    from relsvm.text.dependency.facts import FACT_FEATURES
    from relsvm.text.dependency.role_features import ROLE_FEATURES

    first = examples[0] if examples else SentencePair("", "")
    has_roles = getattr(linker, "version", 1) > 1 and isinstance(first, Pair | SentencePair)
    ours = getattr(linker, "vector_names", ()) if has_roles else ()
    rules, features, interactions = (0.1, 0.5, 3) if has_roles else (0.35, 1, 4)
    scores: dict[str, Any] = {"standardize": True, "names": _scores_to_learn(examples)}
    terms: dict[str, Kernel] = {
        "rules": rules * RuleKernel(paths=has_roles, swaps=has_roles),
        "features": features * FeatureKernel(**scores),
        "interactions": interactions * FeatureKernel(kind="rbf", gamma=0.25, **scores),
    }
    if isinstance(first, Pair):  # which the user may have rebuilt without some parts
        has_roles = has_roles and not first.features.keys().isdisjoint(ROLE_FEATURES)
        ours = ours if {*ours} <= {*vectors_by_name(first)} else ()
    if has_roles:
        facts = [name for name in FACT_FEATURES if name in (first.features or ())]
        terms["roles"] = 2 * FeatureKernel(names=[*ROLE_FEATURES, *facts])
    if ours:
        terms |= {name: 1.5 * VectorKernel("rbf", representation=name) for name in ours}
        terms |= _on_own_vectors(examples, "vectors", *ours)
    elif lone := _vectors_of_a_sentence(first, linker):
        terms |= _on_own_vectors(examples, "vectors", *lone)
    elif any(len(example.vectors) for example in examples):
        terms["vectors"] = VectorKernel(normalize=True)
    return Sum(weight=1.0, **terms)


def _scores_to_learn(examples: Examples) -> list[str] | None:
    """All, but those of a passage only if passages are common in the data.

    Else any passage would lie far from all training examples.
    """
    from relsvm.text.dependency.focus import PASSAGE_FEATURES

    left_out = PASSAGE_FEATURES[0]
    if not examples or left_out not in (names := examples[0].features or {}):
        return None
    passages = sum(bool((example.features or {}).get(left_out)) for example in examples)
    return None if 10 * passages >= len(examples) else sorted(names.keys() - {*PASSAGE_FEATURES})


def _sentences_kernel(examples: Examples, linker: Any) -> Kernel:
    from relsvm.text.dependency.features import SENTENCE_FEATURES
    from relsvm.text.dependency.vectors import MEANING

    first = examples[0] if examples else Sentence("")
    if isinstance(first, Pair | SentencePair):
        raise InputError("the preset sentences is for one text a row, and pairs take rules")
    ours = _vectors_of_a_sentence(first, linker)
    terms: dict[str, Kernel] = {"rules": 0.5 * RuleKernel()}
    for name in ours:
        own = 3 * VectorKernel("rbf") if name == MEANING else 2 * VectorKernel()
        terms[name] = own.set_params(representation=name)
    if theirs := sorted({*(first.features or ())} - {*SENTENCE_FEATURES}):
        terms["features"] = FeatureKernel(names=theirs, standardize=True)
    return Sum(weight=1.0, **terms, **_on_own_vectors(examples, "vectors", *ours))


def _vectors_of_a_sentence(example: AnyExample, linker: Any) -> list[str]:
    """Those from the linker, which a ready-made tree lacks."""
    names = getattr(linker, "sentence_vector_names", ())
    return [n for n in names if isinstance(example, Sentence) or n in vectors_by_name(example)]


def _relations_kernel(examples: Examples, linker: Any) -> Kernel:
    terms: dict[str, Kernel] = {
        "patterns": PatternKernel(),
        "tree": TreeKernel("ptk", representation="subtree"),
    }
    if getattr(linker, "encoder", None):
        terms["vectors"] = 14 * VectorKernel("rbf", gamma=0.7, representation=SPANS_VECTOR)
    if any(example.features for example in examples):
        terms["features"] = FeatureKernel(standardize=True)
    return Sum(weight=1.0, **terms, **_on_own_vectors(examples, "own_vectors", SPANS_VECTOR))


def _on_own_vectors(examples: Examples, name: str, *linkers: str) -> dict[str, Kernel]:
    """A term for each vector that the user gave, beside those of the linker."""
    own = [n for example in examples[:1] for n in vectors_by_name(example) if n not in linkers]
    return {
        f"{name}_{slot + 1}" if slot else name: VectorKernel(normalize=True, representation=vector)
        for slot, vector in enumerate(own)
    }


PRESETS = {
    "paper": PresetRow(
        "constituency", _paper_kernel, default_for=(Data.SENTENCES_FOR_LK,), is_fixed=True
    ),
    "best": PresetRow(
        "constituency",
        _best_kernel,
        {"C": 1.0},
        auto_for=(Data.SENTENCES_FOR_LK, Data.SCORED_PAIRS, Data.BARE_PAIRS),
        for_groups="qa",
        is_fixed=True,
    ),
    # So few candidate answers are right that "best" would miss most of them.
    "qa": PresetRow(
        "constituency", _best_kernel, {"C": 0.5, "class_weight": "balanced"}, is_fixed=True
    ),
    "rules": PresetRow(
        "dependency",
        _rules_kernel,
        {
            "C": 1.0,
            "solver": "auto",
            "landmarks": 500,
            "derived": "auto",
            "grouped": {"C": 0.1, "class_weight": "balanced"},
            "regression": {"C": 0.5, "epsilon": 0.1},
        },
        auto_for=(Data.SENTENCES, Data.DEPENDENCIES),
        default_for=(Data.SENTENCES, Data.DEPENDENCIES),
        for_lone_sentences="sentences",
    ),
    "sentences": PresetRow(
        "dependency",
        _sentences_kernel,
        {"C": 1.0, "solver": "auto", "landmarks": 500, "regression": {"C": 0.5, "epsilon": 0.1}},
    ),
    "relations": PresetRow(
        "relations",
        _relations_kernel,
        {"C": 1.0, "solver": "auto", "landmarks": 500},
        auto_for=(Data.CANDIDATES,),
        default_for=(Data.CANDIDATES,),
    ),
    "none": PresetRow(
        None,
        default_kernel,
        auto_for=(Data.OTHER,),
        default_for=(Data.SCORED_PAIRS, Data.BARE_PAIRS, Data.OTHER),
    ),
}


def preset_row(name: str) -> PresetRow:
    if not isinstance(name, str) or name not in PRESETS:
        raise InputError(f"there is no preset {name!r}; the presets are {', '.join(PRESETS)}")
    return PRESETS[name]


def preset_for(data: Data, *, is_auto: bool = True) -> str:
    """The name of the one that the data takes: with ``preset="auto"``, or else with none."""
    return next(n for n, r in PRESETS.items() if data in (r.auto_for if is_auto else r.default_for))


def get_preset(name: str, examples: Examples | None = None) -> Preset:
    """A configuration by name, made of fresh objects.

    With the examples that it is for, its linker is the one that made them, if one did, and the
    kernel of ``rules`` reads their vectors too.
    """
    return preset_row(name)(examples or ())


def are_lone_sentences(examples: Examples, linker: Any) -> bool:
    """Whether they are single texts to which this linker gives a vector."""
    if not (examples and getattr(linker, "sentence_vector_names", ())):
        return False
    is_linked_alone = maker_of(examples[0]) == "dependency" and not isinstance(examples[0], Pair)
    return is_linked_alone or isinstance(examples[0], Sentence)


def kind_of(examples: Examples) -> Data:
    if any(map(is_candidate, examples)):
        return Data.CANDIDATES
    if any(isinstance(example, Raw) for example in examples):
        return Data.SENTENCES
    if examples and all(maker_of(example) == "dependency" for example in examples):
        return Data.DEPENDENCIES
    pairs = [example for example in examples if isinstance(example, Pair)]
    if len(pairs) < len(examples):
        return Data.OTHER
    if all("lexical" in pair.features for pair in pairs):
        return Data.SCORED_PAIRS
    return Data.OTHER if any(map(is_linked, pairs)) else Data.BARE_PAIRS
