"""The text pipeline as a scikit-learn transformer."""

from __future__ import annotations

import os
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from joblib import effective_n_jobs
from sklearn.base import BaseEstimator, TransformerMixin

from relsvm._util.atomic import PathLike
from relsvm._util.progress import progress
from relsvm.data.coercion import as_examples
from relsvm.data.examples import AnyExample, Pair, SentencePair, name_of
from relsvm.errors import InputError
from relsvm.text.anchors import align
from relsvm.text.features import FEATURE_NAMES, pair_features
from relsvm.text.lexicon import STEM_LEXICON, Lexicon, load_lexicon
from relsvm.text.parsing import Parser, parse_texts
from relsvm.text.placeholders import linked_trees
from relsvm.text.resources import WORDNET, WORDNET_COUNTS, find_resource
from relsvm.text.syntax import Syntax

# A saved model depends on the trees and features that a pair gets. A change to those takes a new
# version, and keeps the old behaviour for the old one.
FORMAT_VERSION = 1
SIMILARITIES = ("wordnet", "stem")


class Linker(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Parses sentences, links the words of each pair by placeholders, and scores the pair.

    It learns nothing from data, so it needs no ``fit``, and no pair's output depends on another.

    Parameters
    ----------
    similarity : {"wordnet", "stem"}
        How words are compared. ``"stem"`` goes by spelling alone, and needs no WordNet.
    prune : bool
        Cut the text's tree down to what is linked to the hypothesis.
    parser : callable, optional
        From one sentence to its tree (a bracketed string, an ``nltk.Tree`` or a ``Tree``).
        By default Charniak's parser.
    resources : path, optional
        The folder that ``relsvm download --to`` filled. By default NLTK's data folders.
    n_jobs : int, optional
        The number of processes for Charniak's parser. By default one for each core.
    """

    def __init__(
        self,
        similarity: str = "wordnet",
        *,
        prune: bool = True,
        parser: Parser | None = None,
        resources: PathLike | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.similarity = similarity
        self.prune = prune
        self.parser = parser
        self.resources = resources
        self.n_jobs = n_jobs

    def fit(self, X: Any = None, y: Any = None) -> Linker:
        """Check the parameters."""
        self._check_parameters()
        return self

    def transform(self, X: Any) -> list[Pair]:
        """Make linked, scored pairs, with the ids, groups and vectors of the input.

        Sentences are parsed, and trees without placeholders are linked and pruned. A pair with
        placeholders keeps its trees and gains the features that it lacks. A pair that has all of
        the linker's features is returned as it is.
        """
        self._check_parameters()
        examples = [_checked(example, i) for i, example in enumerate(as_examples(X))]
        if all(map(_is_finished, examples)):
            return self._parse(examples)
        lexicon = self._lexicon()  # before the parser, so that a missing WordNet wastes no time
        pairs = self._parse(examples)
        with progress("linking", len(pairs), "pairs") as advance:
            for position, pair in enumerate(pairs):
                if not _is_finished(pair):
                    pairs[position] = self._link(pair, lexicon)
                advance(1)
        return pairs

    def to_dict(self) -> dict[str, Any]:
        """The settings that decide the output, as plain JSON values."""
        self._check_parameters()
        return {
            "version": FORMAT_VERSION,
            "similarity": self.similarity,
            "prune": self.prune,
            "parser": "charniak" if self.parser is None else "custom",
        }

    @classmethod
    def from_dict(cls, settings: Any) -> Linker:
        """The linker that ``to_dict`` described. A custom parser has to be set again."""
        if not isinstance(settings, dict) or type(settings.get("version")) is not int:
            raise InputError("the linker's settings are not an object with a version")
        if settings["version"] != FORMAT_VERSION:
            raise InputError(
                f"the linker's settings have version {settings['version']}, and this relsvm "
                f"reads version {FORMAT_VERSION}: upgrade relsvm"
            )
        expected = cls().to_dict().keys()
        if settings.keys() != expected:
            raise InputError(f"the linker's settings must be exactly {', '.join(expected)}")
        if settings["parser"] not in ("charniak", "custom"):
            raise InputError("the linker's parser must be 'charniak' or 'custom'")
        parser = _UnsavedParser() if settings["parser"] == "custom" else None
        return cls(settings["similarity"], prune=settings["prune"], parser=parser).fit()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags

    def _check_parameters(self) -> None:
        jobs = self.n_jobs
        checks = {
            "similarity": (
                isinstance(self.similarity, str) and self.similarity in SIMILARITIES,
                " or ".join(map(repr, SIMILARITIES)),
            ),
            "prune": (isinstance(self.prune, bool), "True or False"),
            "parser": (self.parser is None or callable(self.parser), "a callable or None"),
            "resources": (isinstance(self.resources, str | os.PathLike | None), "a folder or None"),
            "n_jobs": (isinstance(jobs, Integral | None) and jobs != 0, "a non-zero integer"),
        }
        for name, (valid, wanted) in checks.items():
            if not valid:
                got = repr(getattr(self, name))[:60]
                raise InputError(f"the linker's {name} must be {wanted}, not {got}")

    def _lexicon(self) -> Lexicon:
        if self.similarity == "stem":
            return STEM_LEXICON
        return load_lexicon(*(find_resource(r, self.resources) for r in (WORDNET, WORDNET_COUNTS)))

    def _parse(self, examples: list[Pair | SentencePair]) -> list[Pair]:
        places: dict[str, str] = {}
        for position, example in enumerate(examples):
            if isinstance(example, SentencePair):
                for text in (example.text, example.hypothesis):
                    places.setdefault(text, name_of(example, position))
        if places and isinstance(self.parser, _UnsavedParser):
            self.parser("")
        trees = parse_texts(
            places, self.parser, self.resources, effective_n_jobs(self.n_jobs or -1)
        )
        return [
            Pair(trees[e.text], trees[e.hypothesis], id=e.id, group=e.group)
            if isinstance(e, SentencePair)
            else e
            for e in examples
        ]

    def _link(self, pair: Pair, lexicon: Lexicon) -> Pair:
        alignment = align(Syntax(pair.text), Syntax(pair.hypothesis), lexicon)
        features = pair_features(alignment) | pair.features
        trees = pair.trees if pair.placeholders else linked_trees(alignment, self.prune)
        return Pair(*trees, features=features, vectors=pair.vectors, id=pair.id, group=pair.group)


@dataclass(frozen=True)
class _UnsavedParser:
    """Stands where a restored linker had a parser of the user's own."""

    def __call__(self, sentence: str) -> None:
        raise InputError(
            "this model was trained with a custom parser, which a model file cannot hold: "
            "give it trees, or give its linker that parser with set_params(parser=...)"
        )


def _checked(example: AnyExample, position: int) -> Pair | SentencePair:
    if isinstance(example, Pair):
        return example
    if not isinstance(example, SentencePair):
        raise InputError(
            f"{name_of(example, position)}: the linker needs a text and a hypothesis, "
            f"not {len(example.trees)} tree(s) and {len(example.vectors)} vector(s)"
        )
    for side in (example.text, example.hypothesis):
        if not isinstance(side, str):
            raise InputError(
                f"{name_of(example, position)}: a sentence is a string, not {type(side).__name__}"
            )
    return example


def _is_finished(example: Pair | SentencePair) -> bool:
    return isinstance(example, Pair) and all(name in example.features for name in FEATURE_NAMES)
