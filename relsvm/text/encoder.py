"""Word vectors from a small sentence encoder, under onnxruntime."""

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from relsvm._util.atomic import PathLike
from relsvm.errors import InputError, import_extra
from relsvm.text.disk_cache import DiskCache
from relsvm.text.encoder_files import DEFAULT, EncoderFiles, export_advice, find_encoder
from relsvm.text.warm import fork_waits, kept_warm

Vectors = NDArray[np.float32]

# In word pieces. A longer text is read in windows, whose margins are only context.
WINDOW = 254
_MARGIN = 32
_PIECES_PER_BATCH = 512
_REMEMBERED_WORDS = 100_000
_REMEMBERED_VECTORS = 30_000  # 46 MB of the default encoder's
_INPUTS = ("input_ids", "attention_mask", "token_type_ids")
# How the outputs of a network's head are named. A wider output has a score for each known piece.
_SCORES = ("logit", "score", "prob", "prediction")
_WIDEST_STATE = 8192


class TextVectors(NamedTuple):
    """A row for each word, and one vector for the text. Each has length 1, or 0 without pieces."""

    words: Vectors
    text: Vectors


class Encoder:
    """A transformer and its tokenizer. It is safe across threads; get it from ``load_encoder``.

    Attributes
    ----------
    name, version : str
        Its repository and revision, or its folder and a digest of its files.
    width : int
    """

    def __init__(self, files: EncoderFiles) -> None:
        onnxruntime = import_extra("onnxruntime", "nlp", "Embedding words")
        tokenizers = import_extra("tokenizers", "nlp", "Embedding words")
        self.name, self.version = files.name, files.version
        self._recent_vectors: OrderedDict[str, bytes] = OrderedDict()
        with _blaming("cannot load the tokenizer", files.tokenizer):
            self._encode = _plain_encoding(tokenizers.Tokenizer.from_file(str(files.tokenizer)))
            self._pieces = lru_cache(_REMEMBERED_WORDS)(self._split)
            self._opening, self._closing = self._special_pieces()
        with _blaming("onnxruntime cannot load the network", files.network):
            self._session = _session_of(files, onnxruntime)
        self._inputs = [given.name for given in self._session.get_inputs()]
        self.width = self._checked_width(files.network)

    def embed_texts(self, texts: Sequence[Sequence[str]], n_threads: int = 1) -> list[TextVectors]:
        """The vectors of each text's words in their context: the sums of their pieces."""
        with threads_for(n_threads if len(texts) > 1 else 1) as pool:
            return list(self.start(texts, pool))

    @fork_waits()
    def start(self, texts: Sequence[Sequence[str]], pool: Executor | None) -> Iterator[TextVectors]:
        """The same, on which a pool works while the caller does other things."""
        by_word = [[self._pieces(word) for word in words] for words in texts]
        windows: list[list[int]] = []
        plans: list[list[tuple[int, slice]]] = []
        for own in by_word:
            pieces = [piece for word in own for piece in word]
            plans.append([])
            for span, core in _windows(len(pieces)):
                plans[-1].append((len(windows), core))
                windows.append(pieces[span])
        batches = _batches(windows)
        tasks = [partial(self._run, [windows[at] for at in batch]) for batch in batches]
        futures = [pool and pool.submit(task) for task in tasks]

        def pooled() -> Iterator[TextVectors]:
            states: dict[int, Vectors] = {}
            # From the end, so that the caller takes over what the pool has not begun.
            for batch, task, future in reversed([*zip(batches, tasks, futures, strict=True)]):
                output = future.result() if future and not future.cancel() else task()
                states.update(zip(batch, output, strict=True))
            for plan, own in zip(plans, by_word, strict=True):
                yield self._pool([(states[at], core) for at, core in plan], [*map(len, own)])

        return pooled()

    def embed_words(self, words: Sequence[str], n_threads: int = 1) -> dict[str, bytes]:
        """Each word as a text of its own, in float32. The latest are remembered."""
        recent = self._recent_vectors
        found = {word: vector for word in words if (vector := recent.pop(word, None))}
        if missing := [word for word in dict.fromkeys(words) if word not in found]:
            texts = self.embed_texts([[word] for word in missing], n_threads)
            for word, own in zip(missing, texts, strict=True):
                found[word] = own.text.astype("<f4").tobytes()
        recent.update(found)
        with suppress(KeyError):  # other threads take from it too
            while len(recent) > _REMEMBERED_VECTORS:
                recent.popitem(last=False)
        return found

    def stacked(self, vectors: Sequence[bytes]) -> Vectors:
        """Those from ``embed_words``, as the rows of a matrix."""
        return np.frombuffer(b"".join(vectors), "<f4").reshape(len(vectors), self.width)

    def _checked_width(self, network: Path) -> int:
        """That of the first output, which must be a hidden state for each piece."""
        if unknown := [name for name in self._inputs if name not in _INPUTS]:
            raise InputError(
                f"the network {network} needs the input {unknown[0]!r}, and relsvm gives an "
                f"encoder only {', '.join(_INPUTS)}"
            )
        pieces = self._pieces("a") * 3
        with _blaming("onnxruntime cannot run the network", network):
            shape = np.shape(self._run([pieces]))
        output = self._session.get_outputs()[0].name
        length = len(self._opening) + len(pieces) + len(self._closing)
        are_scores = any(word in output.lower() for word in _SCORES)
        if are_scores or shape[:-1] != (1, length) or shape[-1] > _WIDEST_STATE:
            raise InputError(
                f"the first output of the network {network} is {output!r}, of shape {shape} for "
                f"{length} word pieces, and not a hidden state for each: {export_advice('MODEL')}"
            )
        return shape[-1]

    def _split(self, word: str) -> list[int]:
        # The space tells a tokenizer that marks the starts of words that this is one.
        return self._encode(f" {word}", add_special_tokens=False).ids if word.strip() else []

    def _special_pieces(self) -> tuple[list[int], list[int]]:
        bare, framed = self._split("a"), self._encode(" a").ids
        start = framed.index(bare[0])
        return framed[:start], framed[start + len(bare) :]

    @fork_waits()
    def _run(self, windows: list[list[int]]) -> Vectors:
        ids = np.array([[*self._opening, *w, *self._closing] for w in windows], dtype=np.int64)
        known = dict(zip(_INPUTS, (ids, np.ones_like(ids), np.zeros_like(ids)), strict=True))
        return self._session.run(None, {name: known[name] for name in self._inputs})[0]

    def _pool(self, windows: list[tuple[Vectors, slice]], lengths: list[int]) -> TextVectors:
        words = np.zeros((len(lengths), self.width), dtype=np.float32)
        text = np.zeros(self.width, dtype=np.float32)
        if windows:
            pieces = np.concatenate(
                [states[len(self._opening) :][core] for states, core in windows]
            )
            counts = np.array(lengths)
            words[counts > 0] = np.add.reduceat(pieces, (np.cumsum(counts) - counts)[counts > 0])
            text = np.concatenate([states for states, _ in windows]).sum(axis=0)
        return TextVectors(unit(words), unit(text))


@contextmanager
def threads_for(count: int) -> Iterator[Executor | None]:
    """Those beside the caller's. Work that has not begun is dropped at the end, as after Ctrl-C."""
    pool = ThreadPoolExecutor(count - 1) if count > 1 else None
    try:
        yield pool
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)


def load_encoder(name: PathLike = DEFAULT) -> Encoder:
    """The encoder of that name, downloaded if need be, and loaded once in a process.

    Parameters
    ----------
    name : str or path
        ``"default"``, a Hugging Face repository as ``owner/name`` or ``owner/name@revision``, or a
        folder. It holds ``tokenizer.json``, and ``onnx/model.onnx`` or ``model.onnx``.
    """
    return _load(find_encoder(name))


_load = kept_warm(Encoder)


def cached_word_vectors(encoder: Encoder, words: Sequence[str], n_threads: int = 1) -> Vectors:
    """Each word's vector as a text of its own, which is what the encoder was trained to compare.

    Training keeps them on disk, since a word takes about a millisecond.
    """
    cache = DiskCache[bytes]("words", encoder.version)
    known = cache.get(words)
    if fresh := encoder.embed_words([word for word in words if word not in known], n_threads):
        cache.put(fresh)
        known |= fresh
    return encoder.stacked([known[word] for word in words])


@contextmanager
def _blaming(failure: str, path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # neither library has a class for its errors
        raise InputError(f"{failure} {path}: {' '.join(str(error).split())[:600]}") from None


def _session_of(files: EncoderFiles, onnxruntime: Any) -> Any:
    options = onnxruntime.SessionOptions()
    # Threads take whole batches, so that no vector depends on their number.
    options.intra_op_num_threads = 1
    paths = [files.network.parent / name for name in files.weights]
    # The hub's cache is made of links, which onnxruntime may refuse to follow since 1.24. Versions
    # without this method follow them.
    hand_over = getattr(options, "add_external_initializers_from_files_in_memory", None)
    if hand_over and any(path.is_symlink() for path in paths):
        contents = [np.memmap(path, mode="r") for path in paths]
        hand_over(list(files.weights), contents, [len(content) for content in contents])
    return onnxruntime.InferenceSession(
        str(files.network), options, providers=["CPUExecutionProvider"]
    )


def _plain_encoding(tokenizer: Any) -> Callable[..., Any]:
    """``encode`` without padding or truncation, and with a "[SEP]" in the text read as text."""
    if hasattr(tokenizer, "compile"):  # tokenizers 1.0 and later
        encode = tokenizer.compile().encode
        return partial(encode, padding=None, truncation=None, encode_special_tokens=True)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    return tokenizer.encode


def _batches(windows: list[list[int]]) -> list[list[int]]:
    """Each holds windows of one length: padding would change the last bits of the others."""
    by_length = defaultdict(list)
    for at, window in enumerate(windows):
        by_length[len(window)].append(at)
    batches = []
    for length, members in by_length.items():
        size = max(1, _PIECES_PER_BATCH // (length + 2))
        batches += [members[start : start + size] for start in range(0, len(members), size)]
    return batches


def _windows(length: int) -> list[tuple[slice, slice]]:
    """Each window's span of the pieces, and the part of the window whose vectors are kept."""
    step = WINDOW if length <= WINDOW else WINDOW - 2 * _MARGIN
    windows = []
    for start in range(0, length, step):
        first, stop = max(0, start - _MARGIN), min(length, start + step)
        windows.append((slice(first, stop + _MARGIN), slice(start - first, stop - first)))
    return windows


def unit(vectors: Vectors) -> Vectors:
    norms = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(norms > 0, norms, np.float32(1)), np.float32)
