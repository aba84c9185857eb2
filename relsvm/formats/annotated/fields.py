"""The parts of a JSON record that holds a document, with an error for one of the wrong kind."""

from collections.abc import Mapping
from typing import Any

from relsvm.data.labels import as_number
from relsvm.errors import InputError
from relsvm.formats.origin import quoted
from relsvm.formats.records import checked_text


def field(record: Any, *names: str) -> Any:
    """Under the first of these names that it has, in any letter case; else None."""
    if not isinstance(record, Mapping):
        raise InputError(f"an object with {names[0]} is expected, not {quoted(record)}")
    for name in names:
        if (value := record.get(name)) is not None:
            return value
    folded = {key.strip().lower(): value for key, value in record.items() if value is not None}
    return next((folded[name] for name in names if name in folded), None)


def has(record: Any, *names: str) -> bool:
    return isinstance(record, Mapping) and field(record, *names) is not None


def items(record: Any, *names: str) -> list[Any]:
    """A list, which may be absent. Hugging Face writes one of objects as an object of lists."""
    value = field(record, *names)
    if isinstance(value, dict) and all(isinstance(own, list) for own in value.values()):
        if len({len(own) for own in value.values()}) > 1:
            raise InputError(f"the lists in {names[0]} differ in length")
        return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
    if value not in (None, "") and not isinstance(value, list):
        raise InputError(f"{names[0]} is {quoted(value)}, not a list")
    return value or []


def text_of(record: Any, *names: str) -> str:
    return checked_text(field(record, *names), names[0])


def optional_text(record: Any, *names: str) -> str | None:
    return None if field(record, *names) is None else text_of(record, *names)


def offset(record: Any, *names: str) -> int:
    return whole_number(field(record, *names), names[0])


def whole_number(value: Any, what: str) -> int:
    if type(value) is int and value >= 0:
        return value
    number = as_number(value)
    if number is None or number < 0 or not number.is_integer():
        raise InputError(f"{what} is {quoted(value)}, not a whole number from 0")
    return int(number)
