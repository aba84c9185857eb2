"""Where the smoothed kernel's word vectors come from: a mapping, a text file or an encoder."""

from __future__ import annotations

import base64
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import xxhash

from relsvm._util.arrays import Floats
from relsvm.errors import InputError, MissingResourceError

DEFAULT = "default"


class Word(NamedTuple):
    """``pos`` is the part of speech in KeLP's spelling, and None for a plain leaf."""

    lemma: str
    pos: str | None

    def spellings(self) -> list[str]:
        """The keys to try, in order. KeLP's word spaces use the first."""
        plain = [self.lemma, self.lemma.lower()]
        return [f"{self.lemma}::{self.pos}", *plain] if self.pos else plain


class Embeddings(ABC):
    """``version`` is a digest or a revision: equal only for equal vectors."""

    version: str

    @abstractmethod
    def vectors_of(self, words: Sequence[Word], n_threads: int) -> list[Floats | None]:
        """None for a word that it does not know."""


class WordVectors(Embeddings, Mapping[str, Floats]):
    """A frozen copy of a mapping from words to vectors, which copies of a kernel share."""

    def __init__(self, words: Sequence[str], vectors: Any) -> None:
        if not all(isinstance(word, str) for word in words):
            raise InputError("the keys of embeddings must be words, as strings")
        try:
            matrix = np.array(vectors, dtype="<f8").reshape(len(words), -1 if words else 0)
        except (TypeError, ValueError):
            raise InputError("the values of embeddings must be vectors of one length") from None
        if not np.isfinite(matrix).all():
            culprit = words[int(np.argmin(np.isfinite(matrix).all(axis=1)))]
            raise InputError(f"the vector of {culprit!r} holds a number that is not finite")
        with np.errstate(over="ignore"):
            narrow = matrix.astype("<f4")
        order = sorted(range(len(words)), key=words.__getitem__)
        self._matrix = (narrow if np.array_equal(narrow, matrix) else matrix)[order]
        self._matrix.flags.writeable = False
        self._rows = {str(words[at]): row for row, at in enumerate(order)}
        digest = xxhash.xxh3_128(ascii((list(self._rows), self._matrix.dtype.str)).encode())
        digest.update(self._matrix.tobytes())
        self.version = digest.hexdigest()

    def vectors_of(self, words: Sequence[Word], n_threads: int) -> list[Floats | None]:
        return [
            next((self[s] for s in word.spellings() if s in self._rows), None) for word in words
        ]

    def tolist(self) -> list[Any]:
        """For a model's JSON: the words, the type of the numbers, and the matrix in Base64."""
        return [list(self._rows), self._matrix.dtype.str, self._base64]

    @cached_property
    def _base64(self) -> str:
        return base64.b64encode(self._matrix.tobytes()).decode()

    @classmethod
    def from_list(cls, saved: list[Any]) -> WordVectors:
        try:
            words, dtype, text = saved
            matrix = np.frombuffer(base64.b64decode(text), {"<f4": "<f4", "<f8": "<f8"}[dtype])
            words = list(words)
        except (TypeError, ValueError, KeyError):
            raise _not_embeddings(saved) from None
        return cls(words, matrix)

    def __getitem__(self, word: str) -> Floats:
        return self._matrix[self._rows[word]]

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, WordVectors) and self.version == other.version

    def __hash__(self) -> int:
        return hash(self.version)

    def __deepcopy__(self, memo: Any) -> WordVectors:
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_base64"}

    def __repr__(self) -> str:
        return f"<vectors of {len(self):,} words>"


class _FromFile(Embeddings):
    def __init__(self, path: str) -> None:
        from relsvm.formats.word_vectors import open_word_vectors

        self._file = open_word_vectors(path)
        self.version = self._file.digest

    def vectors_of(self, words: Sequence[Word], n_threads: int) -> list[Floats | None]:
        keys = [next((s for s in word.spellings() if s in self._file), None) for word in words]
        found = self._file.read({key for key in keys if key is not None})
        return [None if key is None else found[key] for key in keys]


class _FromEncoder(Embeddings):
    def __init__(self, name: str) -> None:
        from relsvm.text.encoder import load_encoder

        self._encoder = load_encoder(name)
        self.version = self._encoder.version

    def vectors_of(self, words: Sequence[Word], n_threads: int) -> list[Floats | None]:
        from relsvm.text.encoder import cached_word_vectors

        return list(cached_word_vectors(self._encoder, [word.lemma for word in words], n_threads))


def as_parameter(embeddings: Any) -> Any:
    """What a kernel keeps of its ``embeddings`` argument. ``check_embeddings`` refuses the rest."""
    if isinstance(embeddings, os.PathLike):
        # With a folder in front, a file named "default" is not taken for the encoder.
        return os.path.abspath(embeddings) if str(embeddings) == DEFAULT else os.fspath(embeddings)
    if isinstance(embeddings, list):
        return WordVectors.from_list(embeddings)
    if isinstance(embeddings, Mapping) and not isinstance(embeddings, WordVectors):
        return WordVectors(list(embeddings), list(embeddings.values()))
    if hasattr(embeddings, "index_to_key"):  # gensim's KeyedVectors
        return WordVectors(embeddings.index_to_key, embeddings.vectors)
    return embeddings


def check_embeddings(embeddings: Any) -> None:
    if not isinstance(embeddings, str | WordVectors | None):
        raise _not_embeddings(embeddings)


def open_embeddings(embeddings: str | WordVectors, version: str | None = None) -> Embeddings:
    """The vectors that a kernel names. Given a ``version``, they must be that one."""
    if isinstance(embeddings, WordVectors):
        return embeddings
    name = os.path.expanduser(embeddings)
    if name != DEFAULT and not os.path.exists(name) and version:
        name = os.path.basename(name)  # a model that has moved; the version tells if it is right
    if name == DEFAULT or os.path.isdir(name):
        opened: Embeddings = _FromEncoder(name)
    elif os.path.isfile(name):
        opened = _FromFile(name)
    else:
        raise MissingResourceError(
            f"the model's word vectors are no longer at {embeddings}: put that file back, or in "
            "the working directory"
            if version
            else f"there is no file of word vectors at {embeddings}; embeddings takes a word2vec "
            f'or GloVe text file, an encoder\'s folder, or "{DEFAULT}"'
        )
    if version and opened.version != version:
        raise InputError(
            f"the word vectors {name} are not those that the model was trained with: their "
            f"version is {opened.version}, not {version}"
        )
    return opened


def _not_embeddings(value: Any) -> InputError:
    return InputError(
        f'embeddings must be a path, a mapping from words to vectors, "{DEFAULT}" or None, '
        f"not {type(value).__name__}"
    )
