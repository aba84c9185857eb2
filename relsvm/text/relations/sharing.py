"""A sentence's parse and vectors, made once for its mentions and its relations together."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

# A word's vector takes 1.5 KB.
_MOST_WORDS = 150_000


@dataclass
class _Kept:
    known: dict[Any, Any] = field(default_factory=dict)
    words: int = 0


_kept: ContextVar[_Kept | None] = ContextVar("relsvm_shared_parses", default=None)


@contextmanager
def sharing_parses() -> Iterator[None]:
    token = _kept.set(_kept.get() or _Kept())
    try:
        yield
    finally:
        _kept.reset(token)


def is_sharing() -> bool:
    return _kept.get() is not None


def shared(
    maker: Hashable, sentences: Sequence[Any], make: Callable[[list[Any]], Any]
) -> list[Any]:
    """What ``make`` gives for each sentence, which is its words and its spaces."""
    kept = _kept.get() or _Kept()
    lacking = [own for own in dict.fromkeys(sentences) if (maker, own) not in kept.known]
    fresh = dict(zip(lacking, make(lacking) if lacking else (), strict=True))
    if kept.words < _MOST_WORDS:
        kept.known |= {(maker, own): made for own, made in fresh.items()}
        kept.words += sum(len(words) for words, _ in fresh)
    return [fresh.get(own) or kept.known[maker, own] for own in sentences]
