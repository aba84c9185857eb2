"""From span pairs to linked examples, a part of the data at a time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from relsvm.data.dependencies import DependencyParse
from relsvm.data.examples import Example, name_of
from relsvm.data.spans import SPANS_VECTOR, Mention, SpanPair
from relsvm.errors import InputError, placed
from relsvm.text.dependency.pipelines import load_pipeline
from relsvm.text.dependency.vectors import embedded
from relsvm.text.encoder import Vectors, load_encoder, threads_for
from relsvm.text.relations.candidates import Candidate
from relsvm.text.relations.sharing import shared
from relsvm.text.relations.tokens import Wording, wording
from relsvm.text.settings import (
    SETTINGS_COLUMN,
    Linked,
    Numbered,
    Settings,
    with_sentences,
    with_vectors,
)

_SENTENCES_AT_ONCE = 1024


_Analysed = tuple[DependencyParse, Vectors | None]


class Analysed(NamedTuple):
    wording: Wording
    parse: DependencyParse
    vectors: Vectors | None


@dataclass(frozen=True)
class Analyser:
    """What finding mentions needs of a linker."""

    settings: Settings
    threads: int

    def sentences(self, texts: Sequence[str]) -> list[Analysed]:
        """As they are, with no mention blinded."""
        found: list[Analysed] = []
        for start in range(0, len(texts), _SENTENCES_AT_ONCE):
            part = texts[start : start + _SENTENCES_AT_ONCE]
            tokens = load_pipeline(self.settings["pipeline"]).tokenize(part)
            wordings = [wording(*own, (), blind=False) for own in zip(part, tokens, strict=True)]
            analysed = _analysed([own[:2] for own in wordings], self.settings, self.threads)
            found += [Analysed(own, *rest) for own, rest in zip(wordings, analysed, strict=True)]
        return found

    def names(self, names: Sequence[str]) -> Vectors:
        """Each one's vector out of any context, which says more of what kind of thing it is."""
        encoder = load_encoder(self.settings["embeddings"])
        known = encoder.embed_words(names, self.threads)
        return encoder.stacked([known[name] for name in names])


def link(examples: Sequence[Numbered], settings: Settings, n_threads: int) -> Linked:
    """Each sentence is parsed and embedded once, and forgotten after its last candidate."""
    uses = Counter(example.text for _, example in examples)
    known: dict[str, dict[Any, _Analysed]] = {}
    for part in _parts(examples):
        wordings = _wordings([example for _, example in part], settings)
        fresh = {
            (example.text, own[:2]): None
            for (_, example), own in zip(part, wordings, strict=True)
            if own[:2] not in known.setdefault(example.text, {})
        }
        analysed = _analysed([words for _, words in fresh], settings, n_threads)
        for (text, sentence), found in zip(fresh, analysed, strict=True):
            known[text][sentence] = found
        for (position, example), words in zip(part, wordings, strict=True):
            try:
                yield _linked(example, words, known[example.text][words[:2]], settings)
            except InputError as error:
                raise placed(name_of(example, position), error) from None
            uses[example.text] -= 1
            if not uses[example.text]:
                del known[example.text]


def _parts(examples: Sequence[Numbered]) -> Iterator[Sequence[Numbered]]:
    start, texts = 0, set[str]()
    for at, (_, example) in enumerate(examples):
        if len(texts) == _SENTENCES_AT_ONCE and example.text not in texts:
            yield examples[start:at]
            start, texts = at, set()
        texts.add(example.text)
    yield examples[start:]


def _wordings(examples: list[SpanPair], settings: Settings) -> list[Wording]:
    texts = list(dict.fromkeys(example.text for example in examples))
    tokens = dict(zip(texts, load_pipeline(settings["pipeline"]).tokenize(texts), strict=True))

    @lru_cache(maxsize=1)  # a sentence's candidates come in a run
    def worded(text: str, mentions: tuple[Mention, ...]) -> Wording:
        return wording(text, tokens[text], mentions, settings["blind"])

    found, last, listed = list[Wording](), None, set[Mention]()
    for example in examples:
        # Without a pass over the mentions for each candidate, since there may be hundreds.
        is_same = (
            last is not None and last.mentions is example.mentions and last.text == example.text
        )
        if not is_same:
            listed = set(example.mentions)
        others = [end for end in example.ends if end not in listed]
        is_same = is_same and not others and last is not None and listed.issuperset(last.ends)
        found.append(found[-1] if is_same else worded(example.text, (*example.mentions, *others)))
        last = example
    return found


def _analysed(sentences: list[Any], settings: Settings, n_threads: int) -> list[_Analysed]:
    maker = settings["pipeline"], settings["encoder_version"]
    return shared(maker, sentences, lambda lacking: _parsed(lacking, settings, n_threads))


def _parsed(sentences: list[Any], settings: Settings, n_threads: int) -> list[_Analysed]:
    pipeline = load_pipeline(settings["pipeline"])
    if not settings["encoder_version"]:
        return [(parse, None) for parse in pipeline.parse_words(sentences)]
    # The words are known already, so the encoder's threads work while the parser does.
    with threads_for(n_threads) as pool:
        vectors = embedded([words for words, _ in sentences], settings, n_threads, pool)
        parses = pipeline.parse_words(sentences)
        return [(parse, own.words) for parse, own in zip(parses, vectors, strict=True)]


def _linked(example: SpanPair, words: Wording, analysed: _Analysed, settings: Settings) -> Example:
    (parse, vectors), ends, riders = analysed, example.ends, with_sentences(example)
    candidate = Candidate(parse, words, example, settings["version"])
    riders["columns"] |= {
        "spans": [[list(piece) for piece in end.pieces] for end in ends],
        "types": example.types and list(example.types),
        SETTINGS_COLUMN: settings,
    }
    ours = {} if vectors is None else {SPANS_VECTOR: candidate.vector(vectors)}
    riders["vectors"] = with_vectors(ours, example) or ()
    return Example(candidate.trees(), **riders)
