"""The dependency pipeline as a scikit-learn transformer, which does not import scikit-learn."""

from __future__ import annotations

import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, ClassVar

from relsvm._util.atomic import PathLike
from relsvm._util.parameters import Settable
from relsvm._util.progress import progress
from relsvm.data.dependencies import DEPENDENCY, DependencyParse
from relsvm.data.examples import AnyExample, Example, Pair, Sentence, SentencePair, name_of
from relsvm.data.spacy_docs import parse_of
from relsvm.errors import DataWarning, InputError, LimitError, placed
from relsvm.formats.frames import examples_from
from relsvm.text.base import JOBS, NAME, BaseLinker, Check
from relsvm.text.dependency import pipelines, provenance
from relsvm.text.dependency.distributed import link_on_cluster
from relsvm.text.dependency.encoder_files import DEFAULT, DEFAULT_REPOSITORY, encoder_version
from relsvm.text.dependency.features import COSINE, PAIR_FEATURES, SENTENCE_FEATURES
from relsvm.text.dependency.linking import Numbered, link, with_features
from relsvm.text.english import warn_if_foreign
from relsvm.text.settings import SETTINGS_COLUMN, SIDES, settings_of, texts_of

MAX_CHARACTERS = 100_000


@dataclass(eq=False)
class DependencyLinker(BaseLinker, Settable):
    """Parses sentences with spaCy, links the words of each pair, and scores the pair.

    It learns nothing from data, so it needs no ``fit``, and no example's output depends on another.

    Parameters
    ----------
    language : str
        A language's code. Its smallest installed pipeline parses, unless ``model`` names one.
    model : str or path, optional
        The name or folder of a spaCy pipeline, which then decides the language.
    embeddings : str, path or None
        The encoder whose word vectors link words of different lemmas: a Hugging Face repository
        or a folder. ``"default"`` is a small English one, and none for another language.
    n_jobs : int, optional
        The number of threads for the encoder. By default one for each core.
    """

    language: str = "en"
    model: PathLike | None = None
    embeddings: PathLike | None = DEFAULT
    _: KW_ONLY
    n_jobs: int | None = None

    preset: ClassVar[str | None] = "rules"
    _CHECKS: ClassVar[dict[str, Check]] = {
        "language": (lambda code: isinstance(code, str) and code.isalpha(), "a code such as 'de'"),
        "model": NAME,
        "embeddings": NAME,
        "n_jobs": JOBS,
    }

    def __post_init__(self) -> None:
        # The settings under which the training examples were linked, once they are known.
        self._trained: dict[str, Any] | None = None

    def fit(self, X: Any = None, y: Any = None) -> DependencyLinker:
        """Note which parser and encoder link X, so as to warn when later examples get others."""
        self._check_parameters()
        self._remember_folders(self.model, self.embeddings)
        if X is not None and (examples := examples_from(X)):
            self._trained = None
            raw = self._unlinked(examples, warn=False)
            made = None if raw else settings_of(examples[0])
            is_unknown = not raw and made is None and not _is_bare(examples[0])
            self._trained = made or (None if is_unknown else self._settings(raw))
        return self

    def transform(self, X: Any) -> list[Example]:
        """A linked, scored ``Pair`` for each pair of sentences, and an ``Example`` for each one.

        A sentence is a string, a spaCy ``Doc`` or a ``DependencyParse``. Ids, groups, features,
        vectors and columns are kept. What this linker has made is returned as it is.
        """
        return list(self.stream(X))

    def fit_transform(self, X: Any, y: Any = None) -> list[Example]:
        examples = examples_from(X)
        return self.fit(examples).transform(examples)

    def stream(self, X: Any, *, client: Any = None) -> Iterator[Example]:
        """As ``transform``, one example at a time; on a Dask cluster if given its client."""
        self._check_parameters()
        examples = examples_from(X)
        raw = self._unlinked(examples, warn=True)
        linked: Iterator[Example] = iter(())
        if raw:
            settings = self._settings(raw)
            self._compare(settings)
            if settings["language"] == "en":
                texts = ((name_of(e, at), t) for at, e in raw for t in texts_of(e))
                warn_if_foreign(texts, 'give its language, as --language de or language="de"')
            if client is None:
                linked = link(raw, settings, self._workers())
            else:
                linked = link_on_cluster(raw, settings, client)
        positions, language = {position for position, _ in raw}, self._choices()["language"]
        with progress("parsing and linking", len(raw), "examples") as advance:
            for position, example in enumerate(examples):
                if position in positions:
                    yield next(linked)
                    advance(1)
                else:
                    assert isinstance(example, Example)
                    yield with_features(example, language) if _is_bare(example) else example

    @property
    def encoder(self) -> str | None:
        """The name or folder of the encoder that links its words, if one does."""
        return provenance.encoder_of(self._choices())

    @property
    def feature_names(self) -> tuple[str, ...]:
        """The features that it gives a pair. A single sentence gets two of them."""
        return (*PAIR_FEATURES, COSINE) if self.encoder else PAIR_FEATURES

    def summary(self) -> str:
        """A few words on its parser and encoder."""
        settings = self.to_dict()
        parser = "the given parses"
        if settings["pipeline"]:
            parser = f"{settings['pipeline']} {settings['pipeline_version']}"
        if settings["encoder_version"]:
            name = DEFAULT_REPOSITORY if self.encoder == DEFAULT else self.encoder
            return f"{parser}, word vectors from {name}"
        if self.encoder:
            return parser
        reason = ", since the default encoder is English" if self.embeddings == DEFAULT else ""
        return f"{parser}, lemmas alone{reason}"

    def to_dict(self) -> dict[str, Any]:
        """The settings that decide the output, as plain JSON values."""
        self._check_parameters()
        if self._trained and self._links_as(self._trained):
            return self._in_full(self._trained) | {"embeddings": self._choices()["embeddings"]}
        return self._settings([(0, SentencePair("", ""))])

    @classmethod
    def from_dict(cls, settings: Any) -> DependencyLinker:
        """The linker that ``to_dict`` described."""
        provenance.check(settings)
        linker = cls(*(settings[name] for name in provenance.PARAMETERS)).fit()
        linker._trained = dict(settings)
        return linker

    def _located(self, name: PathLike | None) -> str | None:
        # As with spaCy, an installed pipeline comes before a folder of the same name.
        folder = super()._located(name)
        is_taken = folder != name and str(name) in (DEFAULT, *pipelines.installed_pipelines())
        return str(name) if is_taken else folder

    def _in_full(self, settings: dict[str, Any]) -> dict[str, Any]:
        """With full paths, where version 0.2 wrote a folder as it was typed."""
        named = settings.keys() & {"model", "pipeline", "embeddings"}
        return settings | {key: self._located(settings[key]) for key in named}

    def _choices(self) -> dict[str, Any]:
        """The parameters that decide the output, as the settings hold them."""
        own = self._in_full({name: getattr(self, name) for name in provenance.PARAMETERS})
        stated = own["model"] and pipelines.language_of(own["model"])
        return own | {"language": stated or self.language.lower()}

    def _links_as(self, settings: dict[str, Any]) -> bool:
        own, theirs = self._choices(), self._in_full(settings)
        return (
            own["language"] == theirs["language"]
            and own["model"] in (None, theirs["model"], theirs["pipeline"])
            and self._has_encoder(provenance.encoder_of(theirs), theirs["encoder_version"])
        )

    def _has_encoder(self, name: str | None, version: str | None) -> bool:
        """An encoder that has moved is known by its version, which single sentences lack."""
        own, trained = self.encoder, self._in_full(self._trained or {})
        if own is None or name is None or version is None or own == name:
            return (own is None) == (name is None)
        # Examples that are linked already need no encoder at hand.
        recorded = own == trained.get("embeddings") and trained["encoder_version"]
        return version == (recorded or encoder_version(own))

    def _settings(self, raw: Sequence[Numbered]) -> dict[str, Any]:
        """With the parser and encoder that these examples call for."""
        own: dict[str, Any] = self._choices() | dict.fromkeys(provenance.PROVENANCE)
        if any(isinstance(text, str) for _, example in raw for text in texts_of(example)):
            trained = self._trained["pipeline"] if self._trained else None
            own["pipeline"] = own["model"] or pipelines.pipeline_for(own["language"], trained)
            own["pipeline_version"] = pipelines.version_of(own["pipeline"])
        if (encoder := self.encoder) and any(isinstance(e, SentencePair) for _, e in raw):
            own["encoder_version"] = encoder_version(encoder)
        return {"type": provenance.TYPE, "version": provenance.FORMAT_VERSION, **own}

    def _compare(self, settings: dict[str, Any]) -> None:
        if self._trained:
            provenance.warn_of_differences(self._in_full(self._trained), self._in_full(settings))

    def _unlinked(self, examples: Sequence[AnyExample], warn: bool) -> list[Numbered]:
        """The examples that have yet to be linked, each text a string or a ``DependencyParse``."""
        raw: list[Numbered] = []
        accepted: deque[Any] = deque(maxlen=8)  # examples carry few different settings
        relinked, language = 0, self._choices()["language"]
        names = set(self.feature_names)
        for position, example in enumerate(examples):
            try:
                if isinstance(example, Example):
                    settings = settings_of(example)
                    if settings in accepted:
                        continue
                    if settings and self._has_made(settings):
                        accepted.append(settings)
                        if warn:
                            self._compare(settings)
                        continue
                    # Such as a pair that the user rebuilt without its columns.
                    if settings is None and (_has_features(example, names) or _is_bare(example)):
                        continue
                    example, relinked = _as_raw(example), relinked + 1
                raw.append((position, _checked(example, language)))
            except InputError as error:
                raise placed(name_of(example, position), error) from None
        if relinked and warn:
            warnings.warn(
                f"{relinked:,} example(s) have trees from another parser or linker, so their "
                "sentences are parsed again",
                DataWarning,
                stacklevel=2,
            )
        return raw

    def _has_made(self, settings: dict[str, Any]) -> bool:
        if settings.get("type") != provenance.TYPE:
            return False
        provenance.check(settings)
        return self._links_as(settings)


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
    made, names = _made_features(example), example.vector_names
    features = {name: value for name, value in example.features.items() if name not in made}
    vectors = example.vectors if names is None else dict(zip(names, example.vectors, strict=True))
    riders: dict[str, Any] = {"features": features, "vectors": vectors, "columns": columns}
    return kind(*texts, id=example.id, group=example.group, **riders)


def _made_features(example: Example) -> tuple[str, ...]:
    settings = settings_of(example)
    if settings is None:
        return ()
    if settings.get("type") == provenance.TYPE:
        return (*PAIR_FEATURES, COSINE)
    from relsvm.text.constituency.features import FEATURE_NAMES  # late, since it imports NLTK

    return FEATURE_NAMES


def _checked(example: Sentence | SentencePair, language: str) -> Sentence | SentencePair:
    texts = texts_of(example)
    plain: list[Any] = [_plain(text, language) for text in texts]
    if all(new is old for new, old in zip(plain, texts, strict=True)):
        return example
    return replace(example, **dict(zip(SIDES, plain, strict=False)))


def _plain(text: Any, language: str) -> str | DependencyParse:
    if isinstance(text, str) and len(text) > MAX_CHARACTERS:
        raise LimitError(
            f"a text of {len(text):,} characters passes the limit of {MAX_CHARACTERS:,}"
        )
    if isinstance(text, str | DependencyParse):
        return text
    if not hasattr(text, "has_annotation"):
        raise InputError(
            f"a sentence is a string, a spaCy Doc or a DependencyParse, not {type(text).__name__}"
        )
    if text.lang_ not in (language, "xx", ""):
        raise InputError(
            f"a Doc's language is {text.lang_!r} and the linker's {language!r}: "
            f"use DependencyLinker(language={text.lang_!r})"
        )
    return parse_of(text)
