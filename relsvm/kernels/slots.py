"""Examples with several trees or vectors, from a kernel on single ones.

Each item gets a channel and a sign. Items meet only within a channel, and the kernel of two
examples is the signed sum over all such meetings, which covers every way of combining slots.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal, TypeVar

import numpy as np

from relsvm._util.arrays import BATCH_VALUES, Floats, Indices, index_range, index_runs
from relsvm.data.examples import Example
from relsvm.errors import InputError, placed
from relsvm.kernels.context import Context
from relsvm.kernels.encoded import Encoded, EncodedItems, Namer

T = TypeVar("T")
Slots = Literal["matching", "all", "preference", "first"]
SLOTS = ("matching", "all", "preference", "first")


@dataclass(frozen=True)
class Channel:
    items: EncodedItems
    owners: Indices  # the example of each item, rising
    signs: Floats
    one_each: bool  # item k is example k's, and positive

    def items_of(self, examples: Indices) -> tuple[Indices, Indices]:
        """The items of these examples and, for each, its example's place among them."""
        first = np.searchsorted(self.owners, examples)
        counts = np.searchsorted(self.owners, examples, side="right") - first
        places = np.repeat(index_range(0, len(examples)), counts)
        return (first - counts.cumsum() + counts)[places] + np.arange(len(places)), places


class EncodedSlots(Encoded):
    """``items`` holds each example's trees, or each one's vectors."""

    def __init__(
        self,
        items: Sequence[Sequence[Any]],
        slots: Slots,
        name: Namer,
        encode: Callable[[list[Any], Namer], EncodedItems],
    ) -> None:
        self.size = len(items)
        counts = np.fromiter(map(len, items), np.int64, self.size)
        flat = list(chain.from_iterable(items))
        owners = np.repeat(index_range(0, self.size), counts)
        positions = np.arange(len(flat)) - (counts.cumsum() - counts)[owners]
        channels, signs = _layout(slots, positions, counts[owners])

        def channel(members: Indices) -> Channel:
            own = owners[members]
            chosen = flat if len(members) == len(flat) else [flat[at] for at in members]
            encoded = encode(chosen, lambda item: name(int(own[item])))
            one_each = np.array_equal(own, np.arange(self.size)) and signs[members].min() > 0
            return Channel(encoded, own, signs[members], one_each)

        self.channels = [
            channel(np.flatnonzero(channels == number))
            for number in range(channels.max(initial=-1) + 1)
        ]

    def diagonal(self, items: Indices, context: Context) -> Floats:
        values = np.zeros(len(items))
        for channel in self.channels:
            if channel.one_each:
                values += channel.items.diagonal(items, context)
                continue
            own, places = channel.items_of(items)
            right, meetings = channel.items_of(channel.owners[own])
            left = own[meetings]
            signed = (
                channel.items.entries(left, right, context)
                * channel.signs[left]
                * channel.signs[right]
            )
            values += np.bincount(places[meetings], signed, len(items))
        return values

    def block(
        self,
        rows: Indices,
        other: EncodedSlots,
        columns: Indices | None,
        upper: bool,
        context: Context,
    ) -> Floats:
        width = other.size if columns is None else len(columns)
        total: Floats | None = None
        for ours, theirs in zip(self.channels, other.channels, strict=False):
            if ours.one_each and theirs.one_each:
                values = ours.items.block(rows, theirs.items, columns, upper, context)
            else:
                wanted = index_range(0, width) if columns is None else columns
                values = _signed_sums(ours, rows, theirs, wanted, context)
                if upper:
                    values = np.triu(values) + np.triu(values, 1).T
            total = values if total is None else np.add(total, values, out=total)
        return np.zeros((len(rows), width)) if total is None else total

    def weighted_sums(
        self, rows: Indices, other: EncodedSlots, coefficients: Floats, context: Context
    ) -> Floats:
        sums = np.zeros((len(rows), len(coefficients)))
        for ours, theirs in zip(self.channels, other.channels, strict=False):
            items, places = ours.items_of(rows)
            weights = coefficients[:, theirs.owners] * theirs.signs
            if len(items):
                values = ours.items.weighted_sums(items, theirs.items, weights, context)
                np.add.at(sums, places, values * ours.signs[items, None])
        return sums

    def tile_term(self, other: EncodedSlots) -> Any:
        if len(self.channels) != 1 or len(other.channels) != 1:
            return None
        (ours,), (theirs,) = self.channels, other.channels
        return ours.items.tile_term(theirs.items) if ours.one_each and theirs.one_each else None

    def column_cuts(self, columns: Indices) -> list[int]:
        if not all(channel.one_each for channel in self.channels):
            return [0, len(columns)]
        cuts = (channel.items.column_cuts(columns) for channel in self.channels)
        return sorted(set(range(len(columns) + 1)).intersection(*cuts))


def read_each(read: Callable[[Example], T], examples: Sequence[Example], name: Namer) -> list[T]:
    """Each example's items. A refusal names its example."""
    items: list[T] = []
    try:
        for example in examples:
            items.append(read(example))
    except InputError as error:
        raise placed(name(len(items)), error) from None
    return items


def check_representation(representation: Any) -> None:
    if representation is not None and not (representation and isinstance(representation, str)):
        raise InputError(
            f"representation must be one name or None, got {representation!r}; "
            "for several, add a kernel for each"
        )


def selected(representation: str | None) -> tuple[str] | None:
    """For ``Reads``."""
    return None if representation is None else (representation,)


def by_channel(items: Sequence[T], slots: Slots) -> list[tuple[T, int, float]]:
    """Those of one example's items that take part, each with its channel and sign."""
    channels, signs = _layout(slots, np.arange(len(items)), np.full(len(items), len(items)))
    laid_out = zip(items, channels.tolist(), signs.tolist(), strict=True)
    return [(item, channel, sign) for item, channel, sign in laid_out if channel >= 0]


def _layout(slots: Slots, positions: Indices, counts: Indices) -> tuple[Indices, Floats]:
    """Each item's channel (-1 for none) and sign, from its position among ``counts`` items."""
    signs = np.ones(len(positions))
    if slots == "matching":
        return positions, signs
    if slots == "all":
        return np.zeros_like(positions), signs
    if slots == "first":
        return np.where(positions == 0, 0, -1), signs
    half = counts // 2
    second = positions >= half
    channels = np.where(positions < 2 * half, positions - half * second, -1)
    return channels, np.where(second, -signs, signs)


def _signed_sums(
    ours: Channel, rows: Indices, theirs: Channel, columns: Indices, context: Context
) -> Floats:
    row_items, row_places = ours.items_of(rows)
    column_items, column_places = theirs.items_of(columns)
    sums = np.zeros((len(rows), len(columns)))
    if not len(column_items):
        return sums
    firsts = np.flatnonzero(np.diff(column_places, prepend=-1))
    for run in index_runs(len(row_items), BATCH_VALUES // len(column_items)):
        values = ours.items.block(row_items[run], theirs.items, column_items, False, context)
        by_column = np.add.reduceat(values * theirs.signs[column_items], firsts, axis=1)
        for item, place, row in zip(row_items[run], row_places[run], by_column, strict=True):
            sums[place, column_places[firsts]] += ours.signs[item] * row
    return sums
