"""From raw examples to linked ones, a part of the data at a time."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from itertools import pairwise
from typing import Any

from relsvm.data.dependencies import (
    DEPENDENCY,
    NEGATIVE_WORDS,
    DependencyParse,
    Token,
    check_universal_tags,
)
from relsvm.data.examples import Example, Pair, Sentence, SentencePair, name_of
from relsvm.data.trees import Node
from relsvm.errors import InputError, placed
from relsvm.text.dependency.alignment import LEAST_COSINE, LEAST_STATIC_COSINE, align
from relsvm.text.dependency.facts import fact_features
from relsvm.text.dependency.features import pair_features, sentence_features
from relsvm.text.dependency.focus import PASSAGE_FEATURES
from relsvm.text.dependency.language import language_named
from relsvm.text.dependency.pipelines import TYPEWRITTEN, load_pipeline
from relsvm.text.dependency.role_features import role_features
from relsvm.text.dependency.vectors import embedded, pair_vectors, sentence_vectors
from relsvm.text.dependency.words import Analysis
from relsvm.text.encoder import TextVectors, threads_for
from relsvm.text.encoder_files import STATIC
from relsvm.text.settings import (
    SETTINGS_COLUMN,
    Linked,
    Numbered,
    Settings,
    texts_of,
    with_sentences,
    with_vectors,
)

_FIRST_EXAMPLES, _EXAMPLES_AT_ONCE = 64, 512


def link(examples: Sequence[Numbered], settings: Settings, n_threads: int) -> Linked:
    """Each distinct text is parsed once, and forgotten after the last example that has it.

    While the encoder's threads work on one part, the next is parsed and the last is linked.
    """
    uses = Counter(text for _, example in examples for text in texts_of(example))
    begun: set[Hashable] = set()
    known: dict[Hashable, Analysis] = {}

    def begin(part: Sequence[Numbered]) -> Iterable[tuple[Hashable, Analysis]]:
        distinct = dict.fromkeys(text for _, example in part for text in texts_of(example))
        texts = [text for text in distinct if text not in begun]
        begun.update(texts)
        return _analysed(texts, settings, n_threads, pool) if texts else ()

    parts = list(_parts(examples))
    with threads_for(n_threads if len(parts) > 1 else 1) as pool:
        for part, (analysed, _) in zip(parts, pairwise(map(begin, [*parts, ()])), strict=True):
            known.update(analysed)
            for position, example in part:
                try:
                    yield _linked(example, [known[text] for text in texts_of(example)], settings)
                except InputError as error:
                    raise placed(name_of(example, position), error) from None
                for text in texts_of(example):
                    uses[text] -= 1
                    if not uses[text]:
                        del known[text]


def _parts(examples: Sequence[Numbered]) -> Iterator[Sequence[Numbered]]:
    """They start small, since the encoder's threads wait until the first is parsed."""
    start, size = 0, _FIRST_EXAMPLES
    while start < len(examples):
        yield examples[start : start + size]
        start, size = start + size, min(2 * size, _EXAMPLES_AT_ONCE)


def _analysed(
    texts: list[Any], settings: Settings, n_threads: int, pool: Executor | None
) -> Iterator[tuple[Hashable, Analysis]]:
    strings = [text for text in texts if isinstance(text, str)]
    if settings["version"] > 1:
        strings = [text.translate(TYPEWRITTEN) for text in strings]
    parsed = iter(load_pipeline(settings["pipeline"]).parse(strings) if strings else ())
    parses = [next(parsed) if isinstance(text, str) else text for text in texts]
    if settings["version"] > 1:
        parses = [DependencyParse(tuple(map(_typewritten, parse.tokens))) for parse in parses]
    vectors: Iterable[TextVectors | None] = [None] * len(parses)
    if settings["encoder_version"]:
        forms = [[token.form for token in parse.tokens] for parse in parses]
        vectors = embedded(forms, settings, n_threads, pool)
    language = language_named(settings["language"], settings["version"])
    return (
        (text, Analysis(parse, language, own))
        for text, parse, own in zip(texts, parses, vectors, strict=True)
    )


def _typewritten(token: Token) -> Token:
    """For a sentence that came parsed, with its typographic quotes and dashes."""
    if token.form.isascii():
        return token
    form, lemma = token.form.translate(TYPEWRITTEN), token.lemma.translate(TYPEWRITTEN)
    # The parser may have left it on its verb, or taken it for punctuation.
    if form.lower().endswith("n't"):
        return token._replace(form=form, lemma="not", pos="PART", morphology="Polarity=Neg")
    return token._replace(form=form, lemma=lemma)


def _linked(example: Sentence | SentencePair, sides: list[Analysis], settings: Settings) -> Example:
    riders = with_sentences(example)
    riders["columns"][SETTINGS_COLUMN] = settings
    if isinstance(example, Sentence):
        riders["features"] = _joined(sentence_features(sides[0]), example.features)
        if settings["version"] > 2:
            riders["vectors"] = with_vectors(sentence_vectors(sides[0]), example)
        return Example({DEPENDENCY: sides[0].parse.tree()}, **riders)
    check_universal_tags(sides[0].parse.tokens, sides[1].parse.tokens)
    is_static = settings["embeddings"] == STATIC
    alignment = align(sides[0], sides[1], LEAST_STATIC_COSINE if is_static else LEAST_COSINE)
    features = pair_features(alignment)
    if settings["version"] > 1:
        features |= role_features(alignment)
        if vectors := pair_vectors(alignment):
            riders["vectors"] = with_vectors(vectors, example)
    if settings["version"] > 2:
        features |= fact_features(alignment) | dict.fromkeys(PASSAGE_FEATURES, 0.0)
    riders["features"] = _joined(features, example.features)
    return Pair(*alignment.trees(), **riders)


def with_features(example: Example, language: str, version: int) -> Example:
    """An example of one dependency tree, with the features that its sentence would get."""
    tokens = _tokens_of(example.trees[0].to_node())
    if version > 1:
        tokens = tuple(map(_typewritten, _with_negations(tokens, example)))
    words = Analysis(DependencyParse(tokens), language_named(language, version), None)
    return example.replace(features=_joined(sentence_features(words), example.features))


def _with_negations(tokens: Iterable[Token], example: Example) -> Iterator[Token]:
    listed = (example.columns or {}).get(NEGATIVE_WORDS)
    left = Counter(str(word).lower() for word in listed) if isinstance(listed, list) else Counter()
    for token in tokens:
        left[token.form] -= 1
        yield token._replace(morphology="Polarity=Neg") if left[token.form] >= 0 else token


def _tokens_of(root: Node | None) -> tuple[Token, ...]:
    """In the tree's order. It has lemmas for forms, and no morphology."""
    words: list[tuple[Node, Node, Node | None]] = []
    pending: list[tuple[Node, Node, Node | None]] = []
    if root:
        pending += [(child, root, None) for child in reversed(root.children)]
    while pending:
        node, phrase, _ = place = pending.pop()
        if node.is_preterminal:
            words.append(place)
        else:
            pending += [(child, node, phrase) for child in reversed(node.children)]
    positions = {id(phrase): at for at, (_, phrase, _) in enumerate(words)}
    return tuple(
        Token(word.children[0].label, "", word.label, positions.get(id(above), -1), phrase.label)
        for word, phrase, above in words
    )


def _joined(ours: dict[str, float], theirs: Mapping[str, float] | None) -> dict[str, float]:
    if theirs and (taken := ours.keys() & theirs.keys()):
        raise InputError(f"the linker has a feature named {min(taken)!r} too: rename yours")
    return {**ours, **(theirs or {})}
