"""From raw examples to linked ones, a part of the data at a time."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

from relsvm.data.dependencies import DEPENDENCY, DependencyParse, Token
from relsvm.data.examples import Example, Pair, Sentence, SentencePair, name_of
from relsvm.errors import InputError, placed
from relsvm.text.dependency.alignment import align
from relsvm.text.dependency.encoder import TextVectors, load_encoder
from relsvm.text.dependency.features import pair_features, sentence_features
from relsvm.text.dependency.language import language_named
from relsvm.text.dependency.pipelines import load_pipeline
from relsvm.text.dependency.words import Analysis
from relsvm.text.settings import SETTINGS_COLUMN, Numbered, Settings, texts_of, with_sentences

_EXAMPLES_AT_ONCE = 512


def link(examples: Sequence[Numbered], settings: Settings, n_threads: int) -> Iterator[Example]:
    """Each distinct text is parsed once, and forgotten after the last example that has it."""
    uses = Counter(text for _, example in examples for text in texts_of(example))
    known: dict[Hashable, Analysis] = {}
    for start in range(0, len(examples), _EXAMPLES_AT_ONCE):
        part = examples[start : start + _EXAMPLES_AT_ONCE]
        texts = dict.fromkeys(text for _, example in part for text in texts_of(example))
        known |= _analysed([text for text in texts if text not in known], settings, n_threads)
        for position, example in part:
            try:
                yield _linked(example, [known[text] for text in texts_of(example)], settings)
            except InputError as error:
                raise placed(name_of(example, position), error) from None
            for text in texts_of(example):
                uses[text] -= 1
                if not uses[text]:
                    del known[text]


def _analysed(texts: list[Any], settings: Settings, n_threads: int) -> dict[Hashable, Analysis]:
    strings = [text for text in texts if isinstance(text, str)]
    parsed = iter(load_pipeline(settings["pipeline"]).parse(strings) if strings else ())
    parses = [next(parsed) if isinstance(text, str) else text for text in texts]
    vectors: Sequence[TextVectors | None] = [None] * len(parses)
    if settings["encoder_version"]:
        forms = [[token.form for token in parse.tokens] for parse in parses]
        vectors = load_encoder(settings["embeddings"]).embed_texts(forms, n_threads)
    language = language_named(settings["language"])
    return {
        text: Analysis(parse, language, own)
        for text, parse, own in zip(texts, parses, vectors, strict=True)
    }


def _linked(example: Sentence | SentencePair, sides: list[Analysis], settings: Settings) -> Example:
    riders = with_sentences(example)
    riders["columns"][SETTINGS_COLUMN] = settings
    if isinstance(example, Sentence):
        riders["features"] = _joined(sentence_features(sides[0]), example.features)
        return Example({DEPENDENCY: sides[0].parse.tree()}, **riders)
    alignment = align(*sides)
    riders["features"] = _joined(pair_features(alignment), example.features)
    return Pair(*alignment.trees(), **riders)


def with_features(example: Example, language: str) -> Example:
    """An example of one dependency tree, with the features that its sentence would get."""
    root = example.trees[0].to_node()
    tokens = tuple(
        Token(word.children[0].label, "", word.label, -1, node.label)
        for node in (root.walk() if root else ())
        for word in node.children
        if word.is_preterminal
    )
    words = Analysis(DependencyParse(tokens), language_named(language), None)
    return example.replace(features=_joined(sentence_features(words), example.features))


def _joined(ours: dict[str, float], theirs: Mapping[str, float] | None) -> dict[str, float]:
    if theirs and (taken := ours.keys() & theirs.keys()):
        raise InputError(f"the linker has a feature named {min(taken)!r} too: rename yours")
    return {**ours, **(theirs or {})}
