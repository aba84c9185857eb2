"""Word vectors in context or static, and the vectors of a pair or a sentence."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from itertools import pairwise

import numpy as np
import xxhash

from relsvm.data.vectors import ByteVector, SparseVector
from relsvm.text.dependency.alignment import Alignment
from relsvm.text.dependency.language import language_named
from relsvm.text.dependency.words import Analysis
from relsvm.text.encoder import (
    TextVectors,
    Vectors,
    cached_word_vectors,
    load_encoder,
    unit,
)
from relsvm.text.encoder_files import STATIC
from relsvm.text.settings import Settings
from relsvm.text.warm import kept_warm

CHANGES, SENTENCES, MEANING, WORDS = "changes", "sentences", "meaning", "words"
# Beside a word's own weight: that of a pair of neighbours, and of all its runs of letters.
_PAIR_WEIGHT, _LETTERS_WEIGHT, _LETTERS = 0.5, 1.0, 4
# The mean word is that of every tenth of so many of English's commonest.
_COMMON_WORDS = 5000


def embedded(
    texts: Sequence[Sequence[str]], settings: Settings, n_threads: int, pool: Executor | None = None
) -> Iterable[TextVectors]:
    """Each text is its words. A ``pool`` works on them until they are asked for."""
    encoder = load_encoder(settings["embeddings"])
    if settings["embeddings"] != STATIC:
        return encoder.start(texts, pool) if pool else encoder.embed_texts(texts, n_threads)
    distinct = dict.fromkeys(word.lower() for own in texts for word in own)
    rows = {word: at for at, word in enumerate(distinct)}
    table = unit(cached_word_vectors(encoder, list(rows), n_threads) - _mean_word())
    rarity = language_named(settings["language"]).rarity
    weights = np.array([rarity(w) * any(map(str.isalnum, w)) for w in rows], np.float32)
    found = []
    for own in texts:
        chosen = [rows[word.lower()] for word in own]
        words = table[chosen]
        found.append(TextVectors(words, unit((words * weights[chosen, None]).sum(axis=0))))
    return found


@kept_warm
def _mean_word() -> Vectors:
    import wordfreq

    words = wordfreq.top_n_list("en", _COMMON_WORDS, "small")[::10]
    return cached_word_vectors(load_encoder(STATIC), words).mean(axis=0)


def pair_vectors(alignment: Alignment) -> dict[str, ByteVector]:
    """docs/reference/linker.md defines them. There are none without an encoder."""
    text, hypothesis = alignment.text, alignment.hypothesis
    if text.word_vectors is None or hypothesis.word_vectors is None:
        return {}
    assert text.text_vector is not None and hypothesis.text_vector is not None
    dropped = unit(text.word_vectors[~alignment.equal.any(axis=1)].sum(axis=0))
    added = unit(hypothesis.word_vectors[~alignment.equal.any(axis=0)].sum(axis=0))
    # The distances of (a, b, b - a) / 2, in two thirds of its room.
    changes = np.concatenate([(dropped + added) / 8**0.5, (added - dropped) * (3 / 8) ** 0.5])
    sentences = np.concatenate(
        [hypothesis.text_vector / 2, text.text_vector - hypothesis.text_vector]
    )
    return {CHANGES: ByteVector.of(changes), SENTENCES: ByteVector.of(sentences)}


def sentence_vectors(words: Analysis) -> dict[str, SparseVector]:
    """The encoder's vector of the text. Without one: its words, weighed by their rarity."""
    if words.text_vector is not None:
        return {MEANING: ByteVector.of(words.text_vector)}
    forms = [token.form.casefold() for token in words.parse.tokens]
    rarities = {form: 0.3 + words.language.rarity(form) for form in forms}
    weights: dict[str, float] = defaultdict(float, rarities)
    for first, second in pairwise(forms):
        weights[f"{first} {second}"] = _PAIR_WEIGHT * (rarities[first] + rarities[second]) / 2
    for form, rarity in rarities.items():
        runs = [f" {form} "[at : at + _LETTERS] for at in range(len(form) + 3 - _LETTERS)]
        for run in runs:
            weights[f"\n{run}"] += _LETTERS_WEIGHT * rarity / len(runs) ** 0.5
    length = sum(weight * weight for weight in weights.values()) ** 0.5
    indices = (xxhash.xxh32_intdigest(name.encode(errors="replace")) >> 1 for name in weights)
    values = (round(weight / length, 4) for weight in weights.values())
    return {WORDS: SparseVector(dict(zip(indices, values, strict=True)))}
