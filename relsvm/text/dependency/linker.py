"""The linker of pairs of sentences, and of single ones, by their dependency parses."""

import warnings
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, ClassVar

from relsvm._util.atomic import PathLike
from relsvm.data.dependencies import DEPENDENCY, NEEDS_UNIVERSAL_TAGS, DependencyParse
from relsvm.data.examples import AnyExample, Example, Pair, Sentence, SentencePair, name_of
from relsvm.data.passages import READ_COLUMN, sentences_read
from relsvm.data.representations import vectors_by_name
from relsvm.data.sentences import Span, may_be_a_passage
from relsvm.data.spacy_docs import is_parse, parse_of
from relsvm.data.spans import SpanPair, has_marks, is_candidate
from relsvm.errors import DataWarning, InputError, placed
from relsvm.formats.tables.frames import examples_from
from relsvm.text.base import Check
from relsvm.text.dependency.base import ParsingLinker, check_length
from relsvm.text.dependency.facts import FACT_FEATURES
from relsvm.text.dependency.features import COSINE, PAIR_FEATURES, SENTENCE_FEATURES
from relsvm.text.dependency.focus import PASSAGE_FEATURES, Focus, focused
from relsvm.text.dependency.language import language_named
from relsvm.text.dependency.linking import link, with_features
from relsvm.text.dependency.negations import LANGUAGES
from relsvm.text.dependency.role_features import ROLE_FEATURES
from relsvm.text.dependency.vectors import CHANGES, MEANING, SENTENCES, WORDS
from relsvm.text.encoder_files import DEFAULT
from relsvm.text.settings import (
    SETTINGS_COLUMN,
    SIDES,
    Linked,
    Numbered,
    Settings,
    settings_of,
    texts_of,
)

_OUR_VECTORS = CHANGES, SENTENCES, MEANING, WORDS


@dataclass(eq=False)
class DependencyLinker(ParsingLinker):
    """Parses sentences with spaCy, links the words of each pair, and scores the pair.

    ``transform`` gives a ``Pair`` for two sentences and an ``Example`` for one. A sentence is a
    string, a spaCy ``Doc`` or a ``DependencyParse``. It learns nothing from data, so it needs no
    ``fit``, and no example's output depends on another.

    Parameters
    ----------
    language : str, optional
        A language's code. Its smallest installed pipeline parses, unless ``model`` names one.
        By default English, and ``fit`` refuses text that is clearly not.
    model : str or path, optional
        The name or folder of a spaCy pipeline, which then decides the language.
    embeddings : str, path or None
        The encoder whose word vectors link words of different lemmas: a Hugging Face repository
        or a folder. ``"default"`` is a small English one, and none for another language.
        ``"static"`` gives it each distinct word once, which is faster for a large corpus.
    n_jobs : int, optional
        The cores to use, by threads and in a large job by processes. By default all.
    version : int
        Of the linking rules. A model or a prepared file keeps the one that made it.
        docs/upgrading.md says how they differ.
    focus : bool
        Of a text of several sentences, read those that bear on the hypothesis.
    """

    language: str | None = None
    model: PathLike | None = None
    embeddings: PathLike | None = DEFAULT
    _: KW_ONLY
    n_jobs: int | None = None
    version: int = 3
    focus: bool = True

    preset: ClassVar[str | None] = "rules"
    _TYPE: ClassVar[str] = "dependency"
    _NEWEST: ClassVar[int] = 3
    _SAVED: ClassVar[tuple[str, ...]] = (*ParsingLinker._SAVED, "version", "focus")
    _CHECKS: ClassVar[dict[str, Check]] = ParsingLinker._CHECKS | {
        "version": (lambda version: type(version) is int and 1 <= version <= 3, "1, 2 or 3"),
        "focus": (lambda focus: type(focus) is bool, "True or False"),
    }
    _link = link

    @classmethod
    def _saved_in(cls, settings: Any) -> tuple[str, ...]:
        is_earlier = isinstance(settings, dict) and settings.get("version") in (1, 2)
        return cls._SAVED[:-1] if is_earlier else cls._SAVED

    @classmethod
    def _default_for(cls, examples: Sequence[AnyExample]) -> "DependencyLinker":
        return cls().suited_to(examples)

    @classmethod
    def for_features(cls, features: Collection[str]) -> "DependencyLinker":
        """For a saved model that knows no more of its training data's linker than these."""
        if FACT_FEATURES[0] in features:
            return cls()
        return cls(version=1 if _are_of_version_1(features) else 2)

    def suited_to(self, examples: Sequence[AnyExample]) -> "DependencyLinker":
        linker, first = super().suited_to(examples), next(iter(examples), None)
        is_ours = (settings_of(first) or {}).get("type") == self._TYPE if first else False
        if isinstance(first, Example) and not is_ours and _are_of_version_1(first.features):
            linker.version = 1
        return linker

    def obstacle_to_deriving(self, examples: Sequence[Example]) -> str | None:
        """Why no derived pairs can be made from these, if they cannot."""
        if self.version == 1 or not (examples and all(isinstance(e, Pair) for e in examples)):
            return "they need pairs from version 2 of DependencyLinker, or a later one"
        settings, first = self.to_dict(), examples[0]
        if settings["language"] != "en":
            return "they are made for English alone"
        if settings["pipeline"] is None:
            return "they would need the parser that made these parses"
        ours = {*self.feature_names}, [*self.vector_names]
        if ({*first.features}, [*vectors_by_name(first)]) != ours:
            return "they would have other features or vectors than your pairs"
        return None

    @property
    def feature_names(self) -> tuple[str, ...]:
        """The features that it gives a pair. A single sentence gets two of them."""
        cosine = [COSINE] if self.encoder else []
        return (*PAIR_FEATURES, *cosine, *_later_features(self.version))

    @property
    def vector_names(self) -> tuple[str, ...]:
        """The vectors that it gives a pair."""
        return (CHANGES, SENTENCES) if self.encoder and self.version > 1 else ()

    @property
    def sentence_vector_names(self) -> tuple[str, ...]:
        """The vectors that it gives a single sentence."""
        return (MEANING if self.encoder else WORDS,) if self.version > 2 else ()

    def evidence(self, X: Any) -> list[list[Span] | None]:
        """For each pair, the (start, end) of the sentences of its text that are read.

        It is None where the text is one sentence. Nothing is parsed for this.
        """
        examples = examples_from(X, self._reading)
        found = self._focused(self._unlinked(examples, warn=False))
        return [
            found[at].spans if at in found else [*sentences_read(example)] or None
            for at, example in enumerate(examples)
        ]

    def _focused(self, raw: Sequence[Numbered]) -> dict[int, Focus]:
        if self.version < 3 or not self.focus:
            return {}
        return focused(raw, language_named(self._choices()["language"], self.version))

    def _linked(
        self, link: Callable[[Sequence[Numbered]], Linked], raw: list[Numbered], settings: Settings
    ) -> Linked:
        found = self._focused(raw)
        short = [(at, replace(own, text=found[at].text) if at in found else own) for at, own in raw]
        for at, example in short:
            try:
                _check_lengths(example)
            except InputError as error:
                raise placed(name_of(example, at), error) from None
        with closing(super()._linked(link, short, settings)) as linked:
            for (at, whole), made in zip(raw, linked, strict=False):
                if focus := found.get(at):
                    made.features |= focus.features
                    read = {"text": str(whole.text), READ_COLUMN: [*map(list, focus.spans)]}
                    made.columns = {**(made.columns or {}), **read}
                elif READ_COLUMN in (columns := made.columns or {}):
                    made.columns = {n: own for n, own in columns.items() if n != READ_COLUMN}
                yield made

    def _converter(self) -> Callable[[AnyExample], Any]:
        language = self._choices()["language"]
        names = {*self.feature_names} - {*_later_features(self.version)}
        # A model of raw sentences reads their vectors, which a tree alone does not give.
        needs_text = self.version > 2 and bool(self._trained and self._trained["pipeline"])

        def as_raw(example: AnyExample) -> Sentence | SentencePair | None:
            if isinstance(example, SpanPair):
                example = Sentence(example.marked or example.text, **example.riders())
            elif isinstance(example, Example):
                # Such as a pair that the user rebuilt without its columns.
                is_bare = _is_bare(example) and not (
                    needs_text and "text" in (example.columns or ())
                )
                is_ready = _has_features(example, names) or is_bare
                if is_ready and settings_of(example) is None:
                    return None
                example = _as_raw(example)
            return _checked(example, language, self.version > 2 and self.focus)

        return as_raw

    def _completer(self) -> Callable[[Example], Example]:
        language = self._choices()["language"]
        return lambda example: (
            with_features(example, language, self.version) if _is_bare(example) else example
        )

    def _learnt(self, examples: Sequence[AnyExample], raw: list[Numbered]) -> Settings | None:
        bare = self._settings(raw) if not raw and _is_bare(examples[0]) else None
        return super()._learnt(examples, raw) or bare

    def _embeds(self, raw: Sequence[Numbered]) -> bool:
        return any(self.version > 2 or isinstance(example, SentencePair) for _, example in raw)

    def _warn_of(self, examples: Sequence[AnyExample], raw: list[Numbered]) -> None:
        causes = {
            "have trees from another parser or linker, so their sentences are parsed again": sum(
                isinstance(examples[at], Example) for at, _ in raw
            ),
            "mark spans, which only a model of the preset relations reads as such": sum(
                is_candidate(examples[at]) or has_marks(own.text) for at, own in raw
            ),
        }
        if self.version > 1 and (language := self._choices()["language"]) not in LANGUAGES:
            causes[
                f"are in the language {language!r}, whose negations relsvm does not know: it "
                "counts each word that the parse marks as negative, maybe too few or too many"
            ] = len(raw) + sum(map(_is_bare, examples))
        for cause, count in causes.items():
            if count:
                warnings.warn(f"{count:,} example(s) {cause}", DataWarning, stacklevel=2)


def _later_features(version: int) -> tuple[str, ...]:
    return {1: (), 2: ROLE_FEATURES}.get(
        version, (*ROLE_FEATURES, *FACT_FEATURES, *PASSAGE_FEATURES)
    )


def _are_of_version_1(features: Collection[str]) -> bool:
    return "kept_edges" in features and ROLE_FEATURES[0] not in features


def _has_features(example: Example, of_pairs: set[str]) -> bool:
    wanted = of_pairs if isinstance(example, Pair) else set(SENTENCE_FEATURES)
    return example.features.keys() >= wanted


def _is_bare(example: AnyExample) -> bool:
    """One dependency tree, as a CoNLL-U file gives, which lacks only the features."""
    if not isinstance(example, Example):
        return False
    return example.tree_names == (DEPENDENCY,) and SENTENCE_FEATURES[0] not in example.features


def _as_raw(example: Example) -> Sentence | SentencePair:
    """The sentences that an example's trees were made from, without another linker's features."""
    columns = dict(example.columns or {})
    kind, sides = (SentencePair, SIDES) if isinstance(example, Pair) else (Sentence, SIDES[:1])
    texts = [columns.pop(side, None) for side in sides]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(
            "DependencyLinker needs sentences, and this example has only trees or vectors: give "
            "it the sentences, or train on the trees as they are with --preset none"
        )
    columns.pop(SETTINGS_COLUMN, None)
    columns.pop(READ_COLUMN, None)
    made, names = _made_features(example), example.vector_names
    features = {name: value for name, value in example.features.items() if name not in made}
    vectors: Any = (
        example.vectors if names is None else dict(zip(names, example.vectors, strict=True))
    )
    if names and ROLE_FEATURES[0] in made:
        vectors = {n: v for n, v in dict(vectors).items() if n not in _OUR_VECTORS} or ()
    riders: dict[str, Any] = {"features": features, "vectors": vectors, "columns": columns}
    return kind(*texts, id=example.id, group=example.group, **riders)


def _made_features(example: Example) -> tuple[str, ...]:
    settings = settings_of(example)
    if settings is None:
        return ()
    if settings.get("type") == DependencyLinker._TYPE:
        return (*PAIR_FEATURES, COSINE, *_later_features(settings["version"]))
    from relsvm.text.constituency.features import FEATURE_NAMES  # late, since it imports NLTK

    return FEATURE_NAMES


def _checked(
    example: Sentence | SentencePair, language: str, focus: bool
) -> Sentence | SentencePair:
    texts = texts_of(example)
    if not (focus and len(texts) == 2 and may_be_a_passage(str(texts[0]))):
        _check_lengths(example)  # a passage's is checked once it is cut
    plain: list[Any] = [_plain(text, language, is_paired=len(texts) == 2) for text in texts]
    if all(new is old for new, old in zip(plain, texts, strict=True)):
        return example
    return replace(example, **dict(zip(SIDES, plain, strict=False)))


def _check_lengths(example: Sentence | SentencePair) -> None:
    for text in texts_of(example):
        if isinstance(text, str):
            check_length(text)


def _plain(text: Any, language: str, *, is_paired: bool) -> str | DependencyParse:
    if isinstance(text, str | DependencyParse):
        return text
    if not is_parse(text):
        raise InputError(
            f"a sentence is a string, a spaCy Doc or Span, or a DependencyParse, "
            f"not {type(text).__name__}"
        )
    if (own := text.doc.lang_) not in (language, "xx", ""):
        raise InputError(
            f"a Doc's language is {own!r} and the linker's {language!r}: "
            f"use DependencyLinker(language={own!r})"
        )
    parse = parse_of(text)
    if is_paired and len(text) and not text.doc.has_annotation("POS"):
        raise InputError(f"the words of this spaCy Doc have {NEEDS_UNIVERSAL_TAGS}")
    return parse
