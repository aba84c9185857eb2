"""The text pipeline as a scikit-learn transformer."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

from sklearn.base import BaseEstimator, TransformerMixin

from relsvm._util.atomic import PathLike
from relsvm._util.progress import progress
from relsvm.data.examples import AnyExample, Example, Pair, SentencePair, name_of
from relsvm.data.trees import Tree
from relsvm.errors import InputError, placed
from relsvm.formats.tables.frames import examples_from
from relsvm.text.base import JOBS, NAME, BaseLinker, Check
from relsvm.text.constituency.anchors import find_anchors
from relsvm.text.constituency.features import FEATURE_NAMES, pair_features
from relsvm.text.constituency.lexicon import Lexicon, load_lexicon
from relsvm.text.constituency.parsing import Parser, parse_texts
from relsvm.text.constituency.placeholders import linked_trees
from relsvm.text.constituency.resources import WORDNET, WORDNET_COUNTS, find_resource
from relsvm.text.constituency.syntax import Syntax
from relsvm.text.english import check_english, reads_as_foreign, warn_if_foreign
from relsvm.text.settings import SETTINGS_COLUMN, check_settings, texts_of, with_sentences
from relsvm.text.warm import fork_waits

# A saved model depends on the trees and features that a pair gets. A change to those takes a new
# version, and keeps the old behaviour for the old one.
FORMAT_VERSION = 2
_LATIN = re.compile("[a-zA-Z0-9]")


@dataclass(eq=False, repr=False)
class Linker(BaseLinker, TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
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
    version : {2, 1}
        Of the linking rules. A model or a prepared file keeps the one that made it.
    language : {None, "en"}
        Charniak's parser is English. ``fit`` refuses other text for it, unless this is "en".
    """

    similarity: str = "wordnet"
    _: KW_ONLY
    prune: bool = True
    parser: Parser | None = None
    resources: PathLike | None = None
    n_jobs: int | None = None
    version: int = FORMAT_VERSION
    language: str | None = None

    _TYPE: ClassVar[str] = "constituency"
    _CHECKS: ClassVar[dict[str, Check]] = {
        "similarity": (lambda name: name in ("wordnet", "stem"), "'wordnet' or 'stem'"),
        "prune": (lambda prune: isinstance(prune, bool), "True or False"),
        "parser": (lambda parser: parser is None or callable(parser), "a callable or None"),
        "resources": NAME,
        "n_jobs": JOBS,
        "version": (lambda version: type(version) is int and version in (1, 2), "1 or 2"),
        "language": (lambda code: code in (None, "en"), "'en' (the preset rules takes others)"),
    }

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({"version": 1, **state})  # as a pickle of relsvm 0.1 has none

    @classmethod
    def _default_for(cls, examples: Sequence[AnyExample]) -> Linker:
        trees = (
            tree for example in examples if isinstance(example, Pair) for tree in example.trees
        )
        # WordNet has nothing to say about trees in another language.
        return cls(
            "stem" if reads_as_foreign(" ".join(tree.words()) for tree in trees) else "wordnet"
        )

    def suited_to(self, examples: Sequence[AnyExample]) -> Linker:
        """One at its defaults, as ``from_preset`` gives, is set as the data's own would be."""
        if type(self) is not Linker or self.to_dict() != Linker().to_dict():
            return super().suited_to(examples)
        unsaved = {"resources": self.resources, "n_jobs": self.n_jobs, "language": self.language}
        return self.for_data(examples).set_params(**unsaved)

    def fit(self, X: Any = None, y: Any = None) -> Linker:
        """Check the parameters, and that sentences for Charniak's parser are English."""
        self._check_parameters()
        self._remember_folders(self.resources)
        examples = self._training_examples(X)
        if self.parser is None and self.language is None:
            raw = [example for example in examples if isinstance(example, SentencePair)]
            remedy = "the preset rules takes any language, as --language {code}"
            check_english([text for pair in raw for text in texts_of(pair)], remedy)
        return self

    def transform(self, X: Any) -> list[Pair]:
        """Make linked, scored pairs, with the ids, groups, vectors and columns of the input.

        Sentences are parsed, and trees without placeholders are linked and pruned. A pair with
        placeholders keeps its trees and gains the features that it lacks. A pair that has all of
        the linker's features is returned as it is.
        """
        self._check_parameters()
        examples = [
            _checked(example, i) for i, example in enumerate(examples_from(X, self._reading))
        ]
        unfinished = [(at, e) for at, e in enumerate(examples) if not _is_finished(e)]
        texts = [(name_of(e, at), text) for at, e in unfinished for text in texts_of(e)]
        sentences = [(place, text) for place, text in texts if isinstance(text, str)]
        if self.parser is None and not self._insists_on_english():
            warn_if_foreign(sentences, "the preset rules takes any language, as --language zh")
        # Before the parser, so that a missing WordNet wastes no time.
        lexicon = self._lexicon(text for _, text in texts)
        trees, settings = self._parse(sentences), self.to_dict()
        pairs = [
            e if isinstance(e, Pair) else Pair(*map(trees.get, texts_of(e)), **with_sentences(e))
            for e in examples
        ]
        with progress("linking", len(unfinished), "pairs") as advance:
            for position, _ in unfinished:
                if not _is_finished(pairs[position]):
                    pairs[position] = self._link(pairs[position], lexicon, settings)
                pairs[position].reading = examples[position].reading
                advance(1)
        return pairs

    @property
    def feature_names(self) -> tuple[str, ...]:
        """The features that it gives a pair."""
        return FEATURE_NAMES

    def summary(self) -> str:
        """A few words on its parser and on how it compares words."""
        parser = "Charniak's trees" if self.parser is None else "a custom parser's trees"
        return (
            f"{parser}, words compared by {'spelling' if self.similarity == 'stem' else 'WordNet'}"
        )

    def to_dict(self) -> dict[str, Any]:
        """The settings that decide the output, as plain JSON values."""
        self._check_parameters()
        return {
            "version": self.version,
            "similarity": self.similarity,
            "prune": self.prune,
            "parser": "charniak" if self.parser is None else "custom",
        }

    @classmethod
    def from_dict(cls, settings: Any) -> Linker:
        """The linker that ``to_dict`` described. A custom parser has to be set again."""
        check_settings(settings, FORMAT_VERSION, cls().to_dict())
        if settings["parser"] not in ("charniak", "custom"):
            raise InputError("the linker's parser must be 'charniak' or 'custom'")
        parser = _UnsavedParser() if settings["parser"] == "custom" else None
        return cls(**settings | {"parser": parser}).fit()

    @fork_waits()
    def _lexicon(self, texts: Iterable[str | Tree]) -> Lexicon:
        words = (text if isinstance(text, str) else " ".join(text.words()) for text in texts)
        # WordNet knows no word without a Latin letter or a digit, so it would change nothing.
        needs_wordnet = self.similarity == "wordnet" and any(map(_LATIN.search, words))
        parts = (WORDNET, WORDNET_COUNTS) if needs_wordnet else ()
        files = [find_resource(part, self._located(self.resources)) for part in parts]
        return load_lexicon(*files, exact_numbers=self.version > 1)

    def _parse(self, sentences: list[tuple[str, str]]) -> dict[str, Tree]:
        places: dict[str, str] = {}
        for place, text in sentences:
            places.setdefault(text, place)
        if places and isinstance(self.parser, _UnsavedParser):
            self.parser("")
        resources = self._located(self.resources)
        return parse_texts(places, self.parser, resources, self._workers(), self.version > 1)

    @fork_waits()  # its first call imports NLTK and wordfreq
    def _link(self, pair: Pair, lexicon: Lexicon, settings: dict[str, Any]) -> Pair:
        anchoring = find_anchors(Syntax(pair.text), Syntax(pair.hypothesis), lexicon)
        features = pair_features(anchoring) | pair.features
        trees = pair.trees if pair.placeholders else linked_trees(anchoring, self.prune)
        columns = {**(pair.columns or {}), SETTINGS_COLUMN: settings}
        return pair.replace(trees=tuple(trees), features=features, columns=columns)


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
    if isinstance(example, SentencePair):
        others = [text for text in texts_of(example) if not isinstance(text, str)]
        if not others:
            return example
        cause = f"a sentence is a string, not {type(others[0]).__name__}"
    elif isinstance(example, Example):
        parts = f"{len(example.trees)} tree(s) and {len(example.vectors)} vector(s)"
        cause = f"the linker needs a text and a hypothesis, not {parts}"
    else:
        cause = (
            "Linker needs a text and a hypothesis; DependencyLinker, of the preset rules, takes "
            "single sentences"
        )
    raise placed(name_of(example, position), cause)


def _is_finished(example: Pair | SentencePair) -> bool:
    return isinstance(example, Pair) and all(name in example.features for name in FEATURE_NAMES)
