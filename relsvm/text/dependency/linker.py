"""The dependency pipeline as a scikit-learn transformer, which does not import scikit-learn."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, fields, replace
from numbers import Integral
from typing import Any

from relsvm._util.atomic import PathLike
from relsvm._util.progress import progress
from relsvm.data.dependencies import DEPENDENCY, DependencyParse
from relsvm.data.examples import AnyExample, Example, Pair, Sentence, SentencePair, name_of
from relsvm.data.spacy_docs import parse_of
from relsvm.errors import DataWarning, InputError, LimitError, placed
from relsvm.formats.frames import examples_from
from relsvm.text.dependency import pipelines, provenance
from relsvm.text.dependency.distributed import link_on_cluster
from relsvm.text.dependency.encoder import load_encoder
from relsvm.text.dependency.encoder_files import DEFAULT, DEFAULT_REPOSITORY, DEFAULT_REVISION
from relsvm.text.dependency.features import COSINE, PAIR_FEATURES, SENTENCE_FEATURES
from relsvm.text.dependency.linking import Linking, Numbered, texts_of, with_features
from relsvm.text.english import warn_if_foreign
from relsvm.text.settings import SETTINGS_COLUMN, settings_of

MAX_CHARACTERS = 100_000


@dataclass(eq=False)
class DependencyLinker:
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

    def __post_init__(self) -> None:
        # The settings under which the training examples were linked, once they are known.
        self._trained: dict[str, Any] | None = None

    def fit(self, X: Any = None, y: Any = None) -> DependencyLinker:
        """Note which parser and encoder link X, so as to warn when later examples get others."""
        self._check_parameters()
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
            linking = Linking(settings, self._threads())
            linked = linking.link(raw) if client is None else link_on_cluster(client, linking, raw)
        positions = {position for position, _ in raw}
        with progress("parsing and linking", len(raw), "examples") as advance:
            for position, example in enumerate(examples):
                if position in positions:
                    yield next(linked)
                    advance(1)
                else:
                    assert isinstance(example, Example)
                    yield with_features(example, self._language()) if _is_bare(example) else example

    @property
    def feature_names(self) -> tuple[str, ...]:
        """The features that it gives a pair. A single sentence gets two of them."""
        return (*PAIR_FEATURES, COSINE) if self._encoder() else PAIR_FEATURES

    def summary(self) -> str:
        """A few words on its parser and encoder."""
        settings = self.to_dict()
        parser = "the given parses"
        if settings["pipeline"]:
            parser = f"{settings['pipeline']} {settings['pipeline_version']}"
        if settings["encoder_version"]:
            name = DEFAULT_REPOSITORY if self._encoder() == DEFAULT else self._encoder()
            return f"{parser}, word vectors from {name}"
        if self._encoder():
            return parser
        reason = ", since the default encoder is English" if self.embeddings == DEFAULT else ""
        return f"{parser}, lemmas alone{reason}"

    def to_dict(self) -> dict[str, Any]:
        """The settings that decide the output, as plain JSON values."""
        self._check_parameters()
        if self._trained and self._links_as(self._trained):
            return dict(self._trained)
        return self._settings([(0, SentencePair("", ""))])

    @classmethod
    def from_dict(cls, settings: Any) -> DependencyLinker:
        """The linker that ``to_dict`` described."""
        if not isinstance(settings, dict) or type(settings.get("version")) is not int:
            raise InputError("the linker's settings are not an object with a version")
        provenance.check_settings(settings)
        linker = cls(*(settings[name] for name in provenance.PARAMETERS)).fit()
        linker._trained = dict(settings)
        return linker

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {own.name: getattr(self, own.name) for own in fields(self)}

    def set_params(self, **params: Any) -> DependencyLinker:
        known = self.get_params()
        if unknown := params.keys() - known.keys():
            raise InputError(
                f"DependencyLinker has no parameter {min(unknown)!r}; it has {', '.join(known)}"
            )
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags, TransformerTags

        return Tags(None, TargetTags(required=False), TransformerTags(), requires_fit=False)

    def _check_parameters(self) -> None:
        jobs, language, names = self.n_jobs, self.language, str | os.PathLike | None
        checks = {
            "language": (isinstance(language, str) and language.isalpha(), "a code such as 'de'"),
            "model": (isinstance(self.model, names), "a spaCy pipeline's name or folder, or None"),
            "embeddings": (isinstance(self.embeddings, names), "an encoder's name, or None"),
            "n_jobs": (isinstance(jobs, Integral | None) and jobs != 0, "a non-zero integer"),
        }
        for name, (valid, wanted) in checks.items():
            if not valid:
                got = repr(getattr(self, name))[:60]
                raise InputError(f"the linker's {name} must be {wanted}, not {got}")

    def _threads(self) -> int:
        jobs = int(self.n_jobs or -1)
        if jobs > 0:
            return jobs
        from joblib import effective_n_jobs

        return effective_n_jobs(jobs)

    def _language(self) -> str:
        return (
            self.model and pipelines.language_of(os.fspath(self.model))
        ) or self.language.lower()

    def _encoder(self) -> str | None:
        if self.embeddings is None or (self.embeddings == DEFAULT and self._language() != "en"):
            return None
        return os.fspath(self.embeddings)

    def _parameters(self) -> dict[str, str | None]:
        return {
            "language": self._language(),
            "model": os.fspath(self.model) if self.model else None,
            "embeddings": os.fspath(self.embeddings) if self.embeddings else None,
        }

    def _links_as(self, settings: dict[str, Any]) -> bool:
        own = self._parameters()
        encoder = settings["embeddings"]
        if encoder == DEFAULT and settings["language"] != "en":
            encoder = None
        return (settings["language"], encoder) == (own["language"], self._encoder()) and own[
            "model"
        ] in (None, settings["model"], settings["pipeline"])

    def _settings(self, raw: Sequence[Numbered]) -> dict[str, Any]:
        """With the parser and encoder that these examples call for."""
        name = version = encoder_version = None
        if any(isinstance(text, str) for _, example in raw for text in texts_of(example)):
            trained = self._trained["pipeline"] if self._trained else None
            name = self._parameters()["model"] or pipelines.pipeline_for(self._language(), trained)
            version = pipelines.version_of(name)
        if (encoder := self._encoder()) and any(isinstance(e, SentencePair) for _, e in raw):
            encoder_version = (
                DEFAULT_REVISION if encoder == DEFAULT else load_encoder(encoder).version
            )
        return {
            "type": provenance.TYPE,
            "version": provenance.FORMAT_VERSION,
            **self._parameters(),
            "pipeline": name,
            "pipeline_version": version,
            "encoder_version": encoder_version,
        }

    def _compare(self, settings: dict[str, Any]) -> None:
        if self._trained:
            provenance.warn_of_differences(self._trained, settings)

    def _unlinked(self, examples: Sequence[AnyExample], warn: bool) -> list[Numbered]:
        """The examples that have yet to be linked, each text a string or a ``DependencyParse``."""
        raw: list[Numbered] = []
        verdicts: list[tuple[Any, bool]] = []  # for each of the few settings that examples carry
        relinked, language = 0, self._language()
        for position, example in enumerate(examples):
            try:
                if isinstance(example, Example):
                    settings = settings_of(example)
                    if self._is_linked(settings, verdicts, warn):
                        continue
                    # Such as a pair that the user rebuilt without its columns.
                    if settings is None and (self._has_features(example) or _is_bare(example)):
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

    def _has_features(self, example: Example) -> bool:
        if not isinstance(example, Pair):
            return example.features.keys() >= set(SENTENCE_FEATURES)
        return example.features.keys() >= set(self.feature_names)

    def _is_linked(self, settings: Any, verdicts: list[tuple[Any, bool]], warn: bool) -> bool:
        for seen, verdict in verdicts:
            if seen == settings:
                return verdict
        verdict = settings is not None and settings.get("type") == provenance.TYPE
        if verdict:
            provenance.check_settings(settings)
            verdict = self._links_as(settings)
        if verdict and warn:
            self._compare(settings)
        verdicts[:] = [(settings, verdict), *verdicts[:7]]
        return verdict


def _is_bare(example: AnyExample) -> bool:
    """One dependency tree, as a CoNLL-U file gives, which lacks only the features."""
    if not isinstance(example, Example):
        return False
    return example.tree_names == (DEPENDENCY,) and SENTENCE_FEATURES[0] not in example.features


def _as_raw(example: Example) -> Sentence | SentencePair:
    """The sentences that an example's trees were made from, without another linker's features."""
    columns = dict(example.columns or {})
    roles = ("text", "hypothesis") if isinstance(example, Pair) else ("text",)
    texts = [columns.pop(role, None) for role in roles]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(
            "DependencyLinker needs sentences, and this example has only trees or vectors: give "
            "it the sentences, or train on the trees as they are with --preset none"
        )
    columns.pop(SETTINGS_COLUMN, None)
    made, names = _made_features(example), example.vector_names
    return (SentencePair if isinstance(example, Pair) else Sentence)(
        *texts,
        id=example.id,
        group=example.group,
        features={name: value for name, value in example.features.items() if name not in made},
        vectors=example.vectors
        if names is None
        else dict(zip(names, example.vectors, strict=True)),
        columns=columns,
    )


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
    return replace(example, **dict(zip(("text", "hypothesis"), plain, strict=False)))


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
