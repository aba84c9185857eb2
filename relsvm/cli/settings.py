"""``--set NAME=VALUE`` and ``--grid NAME=V,V``, which share their names and values."""

import json
from argparse import Namespace
from typing import Any

from relsvm.data.labels import as_number
from relsvm.errors import InputError
from relsvm.svm.changes import last_part


def fixed_settings(args: Namespace) -> dict[str, Any]:
    settings = {}
    for name, value in _by_name("--set", getattr(args, "set", None)).items():
        if not value:
            raise InputError(f"--set needs a value, as in --set {name}=0.5")
        if name != "kernel" and getattr(args, name, None) is not None:
            raise InputError(f"{name} is given twice: by --set, and by a flag of its own")
        settings[name] = _list(name, value) if value.startswith("[") else _value(value)
    # Paths come last, so that pair__decay wins over decay wherever it stands.
    return dict(sorted(settings.items(), key=lambda item: item[0].count("__")))


def grid_of(args: Namespace) -> dict[str, list[Any] | None]:
    grid: dict[str, list[Any] | None] = {}
    for name, values in _by_name("--grid", args.grid).items():
        # Default values are spread around the one that is set.
        if (fixed := fixed_by(args, name)) and (values is not None or fixed != name):
            raise InputError(f"--grid {name} would undo --set {fixed}")
        words = [word.strip() for word in (values or "").split(",") if word.strip()]
        grid[name] = None if values is None else [*map(_value, words)]
    return grid


def fixed_by(args: Namespace, name: str) -> str | None:
    """The name in ``--set`` that a search over ``name`` would override."""
    covered = "weight" if name == "weights" else name
    return next((n for n in fixed_settings(args) if n == name or last_part(n) == covered), None)


def _by_name(flag: str, arguments: list[str] | None) -> dict[str, str | None]:
    found: dict[str, str | None] = {}
    for argument in arguments or ():
        spelled, has_value, value = argument.partition("=")
        name = spelled.strip().replace("-", "_").replace(".", "__").removeprefix("kernel__")
        if name in found:
            raise InputError(f"{flag} names {name} twice: give all that it takes at once")
        found[name] = value.strip() if has_value else None
    return found


def _list(name: str, text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise InputError(f'--set {name}: a list is JSON, as in ["a", "b"]: {error}') from None


def _value(word: str) -> Any:
    constants = {"none": None, "true": True, "false": False}
    number = as_number(word)
    if number is None:
        return constants.get(word.lower(), word)
    return int(number) if word.isdigit() else number
