"""What the linkers on spaCy's parses share. They are scikit-learn transformers, without it."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import Any, ClassVar, TypeVar

from relsvm._util.atomic import PathLike
from relsvm._util.parameters import Settable
from relsvm._util.progress import progress
from relsvm.data.dependencies import DEPENDENCY
from relsvm.data.examples import AnyExample, Example, SentencePair, name_of
from relsvm.errors import InputError, LimitError, placed
from relsvm.formats.tables.frames import examples_from
from relsvm.text.base import JOBS, NAME, BaseLinker, Check
from relsvm.text.dependency import pipelines, provenance
from relsvm.text.dependency.distributed import link_on_cluster, link_on_cores
from relsvm.text.dependency.remembering import link_remembering
from relsvm.text.encoder_files import (
    DEFAULT,
    DEFAULT_REPOSITORY,
    STATIC,
    encoder_version,
)
from relsvm.text.english import check_english, warn_if_foreign
from relsvm.text.settings import Link, Linked, Numbered, Settings, settings_of, texts_of

Self = TypeVar("Self", bound="ParsingLinker")

MAX_CHARACTERS = 100_000


class ParsingLinker(BaseLinker, Settable):
    """Subclasses are dataclasses of their parameters."""

    # A saved model depends on the trees and features that an example gets. A change to those takes
    # a new version, and keeps the old behaviour for the old one.
    _NEWEST: ClassVar[int] = 1
    # The parameters that its settings hold.
    _SAVED: ClassVar[tuple[str, ...]] = provenance.PARAMETERS
    _link: ClassVar[Link]
    _CHECKS: ClassVar[dict[str, Check]] = {
        "language": (
            lambda code: code is None or (isinstance(code, str) and code.isalpha()),
            "a code such as 'de'",
        ),
        "model": NAME,
        "embeddings": NAME,
        "n_jobs": JOBS,
    }

    language: str | None
    model: PathLike | None
    embeddings: PathLike | None
    version: int
    # The settings under which the training examples were linked, once they are known.
    _trained: Settings | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"version": 1, **state})  # which the earliest pickles lack

    def suited_to(self: Self, examples: Sequence[AnyExample]) -> Self:
        """It takes the earlier version of examples that are linked already."""
        linker, settings = super().suited_to(examples), examples and settings_of(examples[0])
        self._check_parameters()
        if settings and settings.get("type") == self._TYPE:
            linker.version = min(self.version, settings["version"])
        return linker

    def fit(self: Self, X: Any = None, y: Any = None) -> Self:
        """Note which parser and encoder link X, so as to warn when later examples get others.

        Without ``language`` or ``model``, X must be English.
        """
        self._check_parameters()
        self._remember_folders(self.model, self.embeddings)
        if examples := self._training_examples(X):
            self._trained = None
            raw = self._unlinked(examples, warn=False)
            if self.language is None and not self.model:
                remedy = 'give its language, as --language {code} or language="{code}"'
                check_english(_texts_to_check(examples, raw), remedy)
            self._trained = self._learnt(examples, raw)
        return self

    def transform(self, X: Any) -> list[Example]:
        """The linked examples.

        Ids, groups, features, vectors and columns are kept. What this linker has made is returned
        as it is.
        """
        return list(self.stream(X))

    def stream(self, X: Any, *, client: Any = None) -> Iterator[Example]:
        """As ``transform``, one example at a time; on a Dask cluster if given its client."""
        self._check_parameters()
        examples = examples_from(X, self._reading)
        raw = self._unlinked(examples, warn=True)
        self._warn_of(examples, raw)
        linked: Linked = (example for example in list[Example]())
        if raw:
            settings = self._settings(raw)
            self._compare(settings)
            if settings["language"] == "en" and not self._insists_on_english():
                texts = [(name_of(e, at), t) for at, e in raw for t in texts_of(e)]
                warn_if_foreign(texts, 'give its language, as --language de or language="de"')

            def link(some: Sequence[Numbered]) -> Linked:
                if client is None:
                    return link_on_cores(type(self)._link, some, settings, self._workers())
                return link_on_cluster(type(self)._link, some, settings, client)

            linked = self._linked(link, raw, settings)
        positions, completed = {position for position, _ in raw}, self._completer()
        with closing(linked), progress("parsing and linking", len(raw), "examples") as advance:
            for position, example in enumerate(examples):
                if position in positions:
                    made = next(linked)
                    made.reading = example.reading
                    yield made
                    advance(1)
                else:
                    assert isinstance(example, Example)
                    yield completed(example)

    @property
    def encoder(self) -> str | None:
        """The name or folder of the encoder that links its words, if one does."""
        return provenance.encoder_of(self._choices())

    def summary(self) -> str:
        """A few words on its parser and encoder."""
        settings = self.to_dict()
        parser = "the given parses"
        if settings["pipeline"]:
            parser = f"{settings['pipeline']} {settings['pipeline_version']}"
        if settings["encoder_version"]:
            name = DEFAULT_REPOSITORY if self.encoder in (DEFAULT, STATIC) else self.encoder
            vectors = "static word vectors" if self.encoder == STATIC else "word vectors"
            return f"{parser}, {vectors} from {name}"
        if self.encoder:
            return parser
        reason = (
            ", since the default encoder is English" if self.embeddings in (DEFAULT, STATIC) else ""
        )
        return f"{parser}, lemmas alone{reason}"

    def to_dict(self) -> Settings:
        """The settings that decide the output, as plain JSON values."""
        self._check_parameters()
        if self._trained and self._links_as(self._trained):
            return self._in_full(self._trained) | {"embeddings": self._choices()["embeddings"]}
        return self._settings([(0, SentencePair("", ""))])

    @classmethod
    def from_dict(cls: type[Self], settings: Any) -> Self:
        """The linker that ``to_dict`` described."""
        provenance.check(settings, cls._NEWEST, saved := cls._saved_in(settings))
        linker = cls(**{name: settings[name] for name in saved}).fit()
        linker._trained = dict(settings)
        return linker

    @classmethod
    def _saved_in(cls, settings: Any) -> tuple[str, ...]:
        """Those of ``_SAVED`` that the version of these settings has."""
        return cls._SAVED

    def _located(self, name: PathLike | None) -> str | None:
        # As with spaCy, an installed pipeline comes before a folder of the same name.
        folder = super()._located(name)
        is_taken = folder != name and str(name) in (
            DEFAULT,
            STATIC,
            *pipelines.installed_pipelines(),
        )
        return str(name) if is_taken else folder

    def _in_full(self, settings: Settings) -> Settings:
        """With full paths, where version 0.2 wrote a folder as it was typed."""
        named = settings.keys() & {"model", "pipeline", "embeddings"}
        return settings | {key: self._located(settings[key]) for key in named}

    def _choices(self) -> Settings:
        """The parameters that decide the output, as the settings hold them."""
        own = self._in_full({name: getattr(self, name) for name in self._saved_in(vars(self))})
        stated = own["model"] and pipelines.language_of(own["model"])
        return own | {"language": stated or (self.language or "en").lower()}

    def _links_as(self, settings: Settings) -> bool:
        own, theirs = self._choices(), self._in_full(settings)
        return (
            own["language"] == theirs["language"]
            and own["model"] in (None, theirs["model"], theirs["pipeline"])
            and all(own[name] == theirs.get(name) for name in own.keys() - provenance.PARAMETERS)
            and self._has_encoder(provenance.encoder_of(theirs), theirs["encoder_version"])
        )

    def _has_encoder(self, name: str | None, version: str | None) -> bool:
        """An encoder that has moved is known by its version, which single sentences lack."""
        own, trained = self.encoder, self._in_full(self._trained or {})
        if (own == STATIC) != (name == STATIC):
            return False
        if own is None or name is None or version is None or own == name:
            return (own is None) == (name is None)
        # Examples that are linked already need no encoder at hand.
        recorded = own == trained.get("embeddings") and trained["encoder_version"]
        return version == (recorded or encoder_version(own))

    def _settings(self, raw: Sequence[Numbered]) -> Settings:
        """With the parser and encoder that these examples call for."""
        own: Settings = self._choices() | dict.fromkeys(provenance.PROVENANCE)
        if any(isinstance(text, str) for _, example in raw for text in texts_of(example)):
            own["pipeline"] = own["model"] or self._usual_pipeline(own["language"])
            own["pipeline_version"] = pipelines.version_of(own["pipeline"])
        if (encoder := self.encoder) and self._embeds(raw):
            own["encoder_version"] = encoder_version(encoder)
        return {"type": self._TYPE, "version": self._NEWEST, **own}

    def _usual_pipeline(self, language: str) -> str:
        """That of training, installed or not: another would change a model's decisions."""
        trained = self._in_full(self._trained or {})
        if trained.get("pipeline") and trained["language"] == language:
            return trained["pipeline"]
        return pipelines.pipeline_for(language)

    def _compare(self, settings: Settings) -> None:
        if self._trained:
            provenance.warn_of_differences(self._in_full(self._trained), self._in_full(settings))

    def _unlinked(self, examples: Sequence[AnyExample], warn: bool) -> list[Numbered]:
        """The examples that have yet to be linked, in the form that ``_link`` takes."""
        raw: list[Numbered] = []
        accepted: deque[Any] = deque(maxlen=8)  # examples carry few different settings
        as_raw = self._converter()
        for position, example in enumerate(examples):
            try:
                if (settings := settings_of(example)) in accepted:
                    continue
                if settings and self._has_made(settings):
                    accepted.append(settings)
                    if warn:
                        self._compare(settings)
                elif own := as_raw(example):
                    raw.append((position, own))
            except InputError as error:
                raise placed(name_of(example, position), error) from None
        return raw

    def _has_made(self, settings: Settings) -> bool:
        if settings.get("type") != self._TYPE:
            return False
        provenance.check(settings, self._NEWEST, self._saved_in(settings))
        return self._links_as(settings)

    def _linked(
        self, link: Callable[[Sequence[Numbered]], Linked], raw: list[Numbered], settings: Settings
    ) -> Linked:
        return link_remembering(link, raw, settings)

    def _converter(self) -> Callable[[AnyExample], Any]:
        """From an example that it has not made, to a raw one; or to None if it can stay."""
        raise NotImplementedError

    def _completer(self) -> Callable[[Example], Example]:
        """For the examples that stay."""
        return lambda example: example

    def _learnt(self, examples: Sequence[AnyExample], raw: list[Numbered]) -> Settings | None:
        return self._settings(raw) if raw else settings_of(examples[0])

    def _embeds(self, raw: Sequence[Numbered]) -> bool:
        return True

    def _warn_of(self, examples: Sequence[AnyExample], raw: list[Numbered]) -> None:
        """Of anything else that is doubtful in the examples that it is about to link."""


def _texts_to_check(examples: Sequence[AnyExample], raw: list[Numbered]) -> list[Any]:
    """The raw ones, and the words of lone dependency trees, as CoNLL-U gives them."""
    texts = [text for _, example in raw for text in texts_of(example)]
    for example in examples:
        if not isinstance(example, Example) or settings_of(example):
            continue
        if example.tree_names == (DEPENDENCY,):
            texts.append(" ".join(example.trees[0].words()))
    return texts


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise LimitError(
            f"a text of {len(text):,} characters passes the limit of {MAX_CHARACTERS:,}"
        )
