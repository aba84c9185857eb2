"""Checks of parameters, with one wording."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

from relsvm.errors import InputError


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    if not any(
        value is choice or (isinstance(value, str) and value == choice) for choice in choices
    ):
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, got {value!r}")


def check_flag(name: str, value: Any) -> None:
    if isinstance(value, str) or value not in (True, False):
        raise InputError(f"{name} must be True or False, got {value!r}")


def check_number(
    name: str,
    value: Any,
    *,
    above: float = -math.inf,
    at_least: float = -math.inf,
    at_most: float = math.inf,
) -> None:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if is_number and abs(value) < 1e308 and value > above and at_least <= value <= at_most:
        return
    bounds = {"above": above, "at least": at_least, "at most": at_most}
    wanted = " and ".join(f"{word} {at:g}" for word, at in bounds.items() if math.isfinite(at))
    raise InputError(f"{name} must be a finite number {wanted}".rstrip() + f", got {value!r}")


def check_count(name: str, value: Any, *, at_least: int = 1) -> None:
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (is_whole and at_least <= value < 2**62):
        raise InputError(f"{name} must be a whole number, at least {at_least}, got {value!r}")
