"""Word vectors in context or static, and the vectors of a pair."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor

import numpy as np

from relsvm.data.vectors import ByteVector
from relsvm.text.dependency.alignment import Alignment
from relsvm.text.dependency.language import language_named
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

CHANGES, SENTENCES = "changes", "sentences"
# The mean word is that of every tenth of so many of English's commonest.
_COMMON_WORDS = 5000


def embedded(
    texts: Sequence[Sequence[str]], settings: Settings, n_threads: int, pool: Executor | None = None
) -> Iterable[TextVectors]:
    """Each text is its words. A ``pool`` works on them until they are asked for."""
    encoder = load_encoder(settings["embeddings"])
    if settings["embeddings"] != STATIC:
        return encoder.start(texts, pool) if pool else encoder.embed_texts(texts, n_threads)
    rows = {word: at for at, word in enumerate({w.lower(): 0 for own in texts for w in own})}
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
    """docs/text.md defines them. There are none without an encoder."""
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
