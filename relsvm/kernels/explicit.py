"""The kernels that are a dot product of listed features, and those features.

A feature is known by a 64-bit key, which is the same for any examples and in any process.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import xxhash

from relsvm._util.arrays import Floats, inverse_roots
from relsvm.data.examples import Example
from relsvm.errors import InputError
from relsvm.kernels.base import Kernel
from relsvm.kernels.context import Context
from relsvm.kernels.dots import EncodedDots
from relsvm.kernels.encoded import Namer
from relsvm.kernels.lexical import FeatureKernel, LexicalKernel
from relsvm.kernels.rules import KEY_VERSION, Keys, Numbering, RuleKernel, names_from
from relsvm.kernels.slots import by_channel, read_each
from relsvm.kernels.vector import VectorKernel
from relsvm.solvers.features import SetRows

# Odd, and so large that two channels share a key only by the chance that two hashes do.
_CHANNEL_STRIDE = 0x9E3779B97F4A7C15
_BATCH_EXAMPLES = 4096
# From this share of non-zeros on, a dense matrix is about as small and faster.
_DENSE_ENOUGH = 0.6


def has_features(kernel: Kernel) -> bool:
    """A subclass may compute anything, so it has none."""
    if type(kernel) is VectorKernel or type(kernel) is FeatureKernel:
        return kernel.kind == "linear"
    return type(kernel) in (RuleKernel, LexicalKernel)


def feature_rows(
    kernel: Kernel, examples: Sequence[Example], name: Namer, context: Context, number: Numbering
) -> Any:
    """The unweighted features as a part of a ``FeatureMatrix``, in the columns ``number`` gives.

    It is just wide enough for those.
    """
    if isinstance(kernel, RuleKernel):
        return kernel.rows(examples, name, context.threads, number)
    if isinstance(kernel, VectorKernel):
        batches = []
        for start in range(0, len(examples), _BATCH_EXAMPLES):
            batch = examples[start : start + _BATCH_EXAMPLES]
            batches.append(_vector_rows(kernel, batch, names_from(name, start), number))
        return _stacked(batches)
    scores, names = named_scores(kernel, examples, name, context)
    columns = number(keys_of(names))
    if np.array_equal(columns, np.arange(len(names))):
        return scores
    placed = np.zeros((len(examples), columns.max() + 1))
    placed[:, columns] = scores
    return placed


def named_features(kernel: Kernel, example: Example) -> tuple[list[str], Keys, Floats]:
    """The names, keys and unweighted values of one example's features."""
    if isinstance(kernel, RuleKernel):
        features = kernel.features(example)
        return list(features), keys_of(list(features)), np.array(list(features.values()))
    if isinstance(kernel, VectorKernel):
        values: dict[tuple[int, int], float] = {}
        for vector, channel, sign in by_channel(kernel.vectors_of(example), kernel.slots):
            scale = sign / (float(np.linalg.norm(vector.values)) or 1) if kernel.normalize else sign
            for index, value in vector.items():
                values[channel, index] = values.get((channel, index), 0.0) + scale * value
        names = [f"vector {channel}, index {index}" for channel, index in values]
        keys = _vector_keys(*np.array(list(values), np.int64).reshape(-1, 2).T)
        return names, keys, np.array(list(values.values()))
    scores, names = named_scores(kernel, [example], lambda _: "the example", Context())
    return names, keys_of(names), scores[0]


def named_scores(
    kernel: Kernel, examples: Sequence[Example], name: Namer, context: Context
) -> tuple[Floats, list[str]]:
    """The matrix that a ``FeatureKernel`` or ``LexicalKernel`` reads, and its columns' names."""
    encoded = kernel.encoding(examples, name, context)
    assert isinstance(encoded, EncodedDots)
    return encoded.matrix, encoded.features.tolist()


def keys_of(names: Sequence[str]) -> Keys:
    encoded = (name.encode(errors="surrogatepass") for name in names)
    return np.array([xxhash.xxh64_intdigest(name, KEY_VERSION) for name in encoded], np.uint64)


def widened(part: Any, width: int) -> Any:
    """With further columns of zeros."""
    if isinstance(part, SetRows):
        return replace(part, width=width)
    if isinstance(part, np.ndarray):
        return np.pad(part, ((0, 0), (0, width - part.shape[1])))
    part.resize(part.shape[0], width)
    return part


def _vector_keys(channels: Any, indices: Any) -> Keys:
    return indices.astype(np.uint64) + channels.astype(np.uint64) * np.uint64(_CHANNEL_STRIDE)


def _vector_rows(
    kernel: VectorKernel, examples: Sequence[Example], name: Namer, number: Numbering
) -> Any:
    from scipy.sparse import csr_array  # late, since work on trees alone starts faster without

    vectors = read_each(kernel.vectors_of, examples, name)
    layouts = {count: by_channel(range(count), kernel.slots) for count in set(map(len, vectors))}
    items = [
        (own[slot], row, channel, sign)
        for row, own in enumerate(vectors)
        for slot, channel, sign in layouts[len(own)]
    ]
    if not items:
        return csr_array((len(examples), 0))
    chosen, rows, channels, signs = zip(*items, strict=True)
    owners = np.repeat(np.arange(len(items)), [len(vector.values) for vector in chosen])
    values = np.concatenate([vector.values for vector in chosen])
    with np.errstate(over="ignore"):
        squares = np.bincount(owners, values * values, len(items)).astype(np.float64)
    if not np.isfinite(squares).all():
        raise InputError(f"{name(rows[squares.argmax()])}: its linear kernel with itself is inf")
    values *= (np.array(signs) * (inverse_roots(squares) if kernel.normalize else 1))[owners]
    indices = np.concatenate([vector.indices for vector in chosen])
    columns = number(_vector_keys(np.array(channels)[owners], indices))
    shape = len(examples), int(columns.max(initial=-1)) + 1
    return csr_array((values, (np.array(rows, np.int32)[owners], columns)), shape=shape)


def _stacked(batches: list[Any]) -> Any:
    """It empties the list as it goes, so that a dense matrix is not held twice."""
    from scipy.sparse import vstack

    height = sum(batch.shape[0] for batch in batches)
    width = max((batch.shape[1] for batch in batches), default=0)
    if sum(batch.nnz for batch in batches) < _DENSE_ENOUGH * height * width:
        return vstack([widened(batch, width) for batch in batches], format="csr")
    matrix = np.zeros((height, width))
    while batches:
        batch = batches.pop()
        height -= batch.shape[0]
        matrix[height : height + batch.shape[0], : batch.shape[1]] = batch.toarray()
    return matrix
