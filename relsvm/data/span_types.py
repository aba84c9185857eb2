"""What a model's training candidates were like, and other candidates made like them."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from relsvm.data.examples import AnyExample, name_of
from relsvm.data.spans import (
    Mention,
    Mentions,
    SpanPair,
    are_candidates,
    span_pair_of,
    with_its_spans,
)
from relsvm.errors import DataWarning, InputError, placed


@dataclass(frozen=True)
class SpanTypes:
    """``names`` are the spans' types, with "" for none. ``turned`` says that Y may precede X."""

    names: tuple[str, ...]
    turned: bool

    @classmethod
    def of(cls, examples: Sequence[AnyExample]) -> "SpanTypes | None":
        pairs = [*filter(None, map(span_pair_of, examples))] if are_candidates(examples) else []
        names = {end.type or "" for pair in pairs for end in pair.ends}
        return cls((*sorted(names),), any(pair.is_turned for pair in pairs)) if pairs else None

    @classmethod
    def from_dict(cls, saved: Any) -> "SpanTypes | None":
        return cls((*map(str, saved["names"]),), bool(saved["turned"])) if saved else None

    def conform(self, examples: list[AnyExample]) -> list[AnyExample]:
        """Where training had one type, or none, a type says nothing, and every span gets that."""
        examples = list(examples)
        for position, example in enumerate(examples):
            try:
                examples[position] = with_its_spans(example)
            except InputError as error:
                raise placed(name_of(example, position), error) from None
        pairs = [*filter(None, map(span_pair_of, examples))]
        if not self.turned and (turned := sum(pair.is_turned for pair in pairs)):
            _warn(f"{turned:,} candidate(s) have the second span first, and none had in training")
        if len(self.names) == 1:
            examples = [self._retyped(e) if isinstance(e, SpanPair) else e for e in examples]
            pairs = [*filter(None, map(span_pair_of, examples))]
        if unknown := {end.type or "" for pair in pairs for end in pair.ends} - {*self.names}:
            theirs, ours = (
                ", ".join(name or "(none)" for name in sorted(own)[:8])
                for own in (unknown, self.names)
            )
            _warn(f"some spans have types that training lacked: {theirs}; it had {ours}")
        return examples

    def _retyped(self, pair: SpanPair) -> SpanPair:
        name = self.names[0] or None
        return replace(pair, types=(name, name), mentions=_all_of_type(pair.mentions, name))


@lru_cache(maxsize=1)  # a sentence's candidates come in a run
def _all_of_type(mentions: Mentions, name: str | None) -> Mentions:
    return Mentions(Mention(mention.pieces, name) for mention in mentions)


def _warn(message: str) -> None:
    warnings.warn(message, DataWarning, stacklevel=6)
