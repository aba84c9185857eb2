"""The linker of two spans of a sentence."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal

from relsvm._util.atomic import PathLike
from relsvm.data.examples import AnyExample, Example, Sentence
from relsvm.data.spans import SpanPair, is_candidate, with_its_spans
from relsvm.errors import DataWarning, InputError
from relsvm.text.base import Check
from relsvm.text.dependency.base import ParsingLinker, check_length
from relsvm.text.dependency.language import language_named
from relsvm.text.dependency.pipelines import load_pipeline
from relsvm.text.disk_cache import is_keeping
from relsvm.text.encoder_files import DEFAULT
from relsvm.text.relations.linking import Analyser, link
from relsvm.text.relations.sharing import is_sharing
from relsvm.text.settings import Linked, Numbered, Settings, settings_of

# The candidates, spread over the data, whose spans decide on blinding.
_SAMPLE = 1000
_ENOUGH_TO_ADVISE = 20
_CROWDED = 60


@dataclass(eq=False)
class RelationLinker(ParsingLinker):
    """Parses each sentence once with spaCy, and gives each of its candidates trees and a vector.

    ``transform`` takes ``SpanPair``s, sentences with marks, and spaCy Docs with two entities.

    Parameters
    ----------
    language, embeddings, model, n_jobs
        As for ``DependencyLinker``. Without an encoder a candidate gets no vector.
    blind : bool or "auto"
        Parse every mention as one plain name, and hide its words. With "auto", ``fit`` chooses
        that if most spans hold a rare word, as those of proteins and drugs do.
    version : int
        Of the linking rules. A model or a prepared file keeps the one that made it.
    """

    language: str | None = None
    embeddings: PathLike | None = DEFAULT
    blind: bool | Literal["auto"] = "auto"
    _: KW_ONLY
    model: PathLike | None = None
    n_jobs: int | None = None
    version: int = 2

    preset: ClassVar[str | None] = "relations"
    _TYPE: ClassVar[str] = "relations"
    _SAVED: ClassVar[tuple[str, ...]] = (*ParsingLinker._SAVED, "blind", "version")
    _NEWEST: ClassVar[int] = 2
    _CHECKS: ClassVar[dict[str, Check]] = ParsingLinker._CHECKS | {
        "blind": (lambda blind: type(blind) is bool or blind == "auto", 'True, False or "auto"'),
        "version": (lambda version: type(version) is int and version in (1, 2), "1 or 2"),
    }
    _link = link
    # The share of the training spans that hold a rare word, if that decided on blinding.
    _rare = None

    def summary(self) -> str:
        """A few words on its parser and encoder, and on blinding."""
        blinded = "blinded" if self.to_dict()["blind"] else "not blinded"
        told = f"{super().summary()}, mentions {blinded}"
        return told if self._rare is None else f"{told}, as {self._rare:.0%} hold a rare word"

    def analyser(self) -> Analyser:
        """For whole sentences, with its parser and encoder."""
        settings = self._settings([(0, Sentence(""))])
        self._compare(settings)
        return Analyser(settings, self._workers())

    def _linked(
        self, link: Callable[[Sequence[Numbered]], Linked], raw: list[Numbered], settings: Settings
    ) -> Linked:
        # The disk cache's key for a candidate spells all the mentions of its sentence.
        are_crowded = sum(len(example.mentions) for _, example in raw) > _CROWDED * len(raw)
        if are_crowded or (is_sharing() and not is_keeping()):
            return type(self)._link(raw, settings, self._workers())
        return super()._linked(link, raw, settings)

    def _choices(self) -> Settings:
        own = super()._choices()
        if self.blind == "auto":
            own["blind"] = bool(self._trained and self._trained["blind"])
        return own

    def _links_as(self, settings: Settings) -> bool:
        is_open = self.blind == "auto" and not self._trained
        return super()._links_as(settings | {"blind": False} if is_open else settings)

    def _learnt(self, examples: Sequence[AnyExample], raw: list[Numbered]) -> Settings | None:
        settings, self._rare = super()._learnt(examples, raw), None
        if settings and raw and self.blind == "auto":
            self._rare = self._rare_share(raw)
            settings["blind"] = self._rare > 0.5
        return settings

    def _rare_share(self, raw: list[Numbered]) -> float:
        sample, settings = raw[:: 1 + len(raw) // _SAMPLE], self._settings(raw)
        spans = [
            " ".join(example.text[start:end] for start, end in mention.pieces)
            for _, example in sample
            for mention in example.ends
        ]
        is_rare = language_named(settings["language"], version=3).is_rare
        words = load_pipeline(settings["pipeline"]).tokenize(spans)
        return sum(
            any(is_rare(word) for a, b in own if any(map(str.isalpha, word := span[a:b])))
            for span, own in zip(spans, words, strict=True)
        ) / len(spans)

    def _warn_of(self, examples: Sequence[AnyExample], raw: list[Numbered]) -> None:
        is_open = self.blind == "auto" and not self._trained
        if is_open and len(raw) >= _ENOUGH_TO_ADVISE and self._rare_share(raw) > 0.5:
            advice = "most spans hold a rare word, but only fit turns blinding on: call it first"
            warnings.warn(advice, DataWarning, stacklevel=2)

    def _converter(self) -> Callable[[AnyExample], Any]:
        return self._as_span_pair

    def _as_span_pair(self, example: AnyExample) -> SpanPair | None:
        if isinstance(example, Example) and is_candidate(example):
            if (theirs := settings_of(example)) is None:
                return None
            ours = {name: value for name, value in self._choices().items() if name != "model"}
            raise InputError(
                f"it was prepared with { {name: theirs.get(name) for name in ours} }, and this "
                f"linker has {ours}: give its sentence, or prepare it with these settings"
            )
        if not isinstance(example := with_its_spans(example), SpanPair):
            raise InputError(
                "a relation needs one sentence with two spans: mark them as <e1>…</e1> and "
                "<e2>…</e2>, or give a SpanPair; extract finds the relations in plain text"
            )
        check_length(example.text)
        return example
