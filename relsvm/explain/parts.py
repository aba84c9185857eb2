"""What an explanation consists of."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from relsvm.data import representations as chosen
from relsvm.data.examples import Example, Pair
from relsvm.data.passages import sentences_read
from relsvm.data.sentences import Span
from relsvm.data.spans import is_candidate, span_pair_of
from relsvm.data.trees import Tree
from relsvm.explain.excerpts import Excerpt, linked_and_changed


@dataclass(frozen=True)
class Link:
    """One pair of the winning correspondence. Fragments call it ``name``."""

    name: str
    placeholder: str
    support_placeholder: str
    words: str
    support_words: str

    def __str__(self) -> str:
        return f"{self.words} ↔ {self.support_words}"


@dataclass(frozen=True)
class Fragment:
    """A largest piece that two trees share.

    ``weight`` is what it and all the pieces within it add to those trees' kernel.
    """

    brackets: str
    tree: str
    weight: float

    def __str__(self) -> str:
        return self.brackets


@dataclass(frozen=True)
class Support:
    """A support vector, number ``index`` of the model's, and what it shares with the example."""

    index: int
    example: Example
    coefficient: float
    kernel_value: float
    links: list[Link]
    fragments: list[Fragment]
    label: Any = None

    @property
    def contribution(self) -> float:
        return self.coefficient * self.kernel_value

    @property
    def name(self) -> str:
        name = f"support {self.index}" if self.example.id is None else f"id {self.example.id}"
        return name if self.label is None else f"{name}, labelled {self.label},"


@dataclass(frozen=True)
class Share:
    """What the rule or feature ``name``, of this ``value``, adds through the kernel's ``term``."""

    term: str
    name: str
    value: float | None
    contribution: float


@dataclass(frozen=True)
class Reason:
    """What a rule, a feature or a whole term adds through all terms, with a ``phrase`` for it."""

    name: str
    phrase: str
    value: float | None
    contribution: float

    def __str__(self) -> str:
        # A rule's spelling would only repeat its phrase.
        is_told = not self.name.isidentifier() or self.name in self.phrase
        return self.phrase if is_told else f"{self.phrase}  ({self.name})"


@dataclass(frozen=True)
class Findings:
    """``components`` and ``bias`` add up to ``score``, which speaks for ``label`` when above 0.

    A regressor has neither a ``label`` nor a ``predicted`` class. Text and pages show the first
    ``shares_shown`` of the ``reasons``, and the trees of ``representations``, or else all.
    """

    example: Example
    score: float
    bias: float
    components: dict[str, float]
    supports: list[Support]
    label: Any
    predicted: Any
    shares: list[Share] = field(default_factory=list)
    shares_shown: int = 0
    representations: tuple[str, ...] = ()
    reasons: list[Reason] = field(default_factory=list)
    note: str = ""

    @property
    def headline(self) -> str:
        if self.label is None:
            return f"score {self.score:+.4f}"
        return f"predicted {self.predicted}: score {self.score:+.4f} for {self.label}"

    @property
    def evidence(self) -> dict[Span, str]:
        """Of a passage, the sentences that were read, by their (start, end) in it."""
        return sentences_read(self.example)

    @property
    def parts(self) -> list[tuple[str, float]]:
        return [*self.components.items(), ("bias", self.bias)]

    @property
    def heaviest_reasons(self) -> list[Reason]:
        """Those to show, the others' sum and the bias. None if they only repeat the parts."""
        shown, others = self.reasons[: self.shares_shown], self.reasons[self.shares_shown : -1]
        if len(others) < 2:
            return self.reasons if self.shares else []
        total = sum(reason.contribution for reason in others)
        return [
            *shown,
            Reason("", f"{len(others):,} lesser reasons", None, total),
            self.reasons[-1],
        ]


def named_trees(example: Example, representations: Sequence[str] = ()) -> dict[str, Tree]:
    """The trees of those representations, or else all, by their captions."""
    if is_candidate(example):  # whose other trees are lists of words
        representations = ["subtree"]
    if representations:
        return {
            name if len(trees) == 1 else f"{name} {slot}": tree
            for name in representations
            for trees in [chosen.named_trees(example, name)]
            for slot, tree in enumerate(trees)
        }
    if isinstance(example, Pair):
        return {"text": example.text, "hypothesis": example.hypothesis}
    return {f"tree {slot}": tree for slot, tree in enumerate(example.trees)}


def named_texts(example: Example, representations: Sequence[str] = ()) -> dict[str, Excerpt]:
    """The example's sentences, or else its trees' words, by their captions."""
    if isinstance(example, Pair):
        return linked_and_changed(example)
    if not is_candidate(example):
        if isinstance(sentence := (example.columns or {}).get("text"), str):
            return {"text": Excerpt(sentence)}
        trees = named_trees(example, representations)
        return {name: Excerpt(" ".join(tree.words())) for name, tree in trees.items()}
    words, path = (chosen.named_trees(example, name)[0].parts() for name in ("words", "path"))
    marks = {"X": "<e1>{}</e1>", "Y": "<e2>{}</e2>"}
    excerpt = " ".join(marks.get(part, "{}").format(" ".join(own)) for part, own in words)
    pair = span_pair_of(example)
    return {
        "sentence": Excerpt(pair.with_marks() if pair else f"… {excerpt} …"),
        "path": Excerpt(" ".join(own[0] for _, own in path)),
    }
