"""A linker's settings, which each example that it makes carries in a column."""

from collections.abc import Callable, Collection, Generator, Sequence
from typing import Any

from relsvm.data.examples import AnyExample, Example, Pair, Sentence, SentencePair
from relsvm.data.representations import vectors_by_name
from relsvm.errors import InputError

Settings = dict[str, Any]
# A raw example with its position, which messages give.
Numbered = tuple[int, Any]
# Closing it ends the threads and processes that work on it.
Linked = Generator[Example, None, None]
# Its last argument is the number of threads.
Link = Callable[[Sequence[Numbered], Settings, int], Linked]
SETTINGS_COLUMN = "linker"
SIDES = ("text", "hypothesis")


def check_settings(settings: Any, newest: int, names: Collection[str]) -> None:
    """Settings come from files, which need not be trusted."""
    if not isinstance(settings, dict) or type(settings.get("version")) is not int:
        raise InputError("the linker's settings are not an object with a version")
    if not 1 <= settings["version"] <= newest:
        raise InputError(
            f"the linker's settings have version {settings['version']}, and this relsvm "
            f"reads up to version {newest}: upgrade relsvm"
        )
    if settings.keys() != set(names):
        raise InputError(f"the linker's settings must be exactly {', '.join(names)}")


def texts_of(example: Sentence | SentencePair | Pair) -> tuple[Any, ...]:
    return (example.text,) if isinstance(example, Sentence) else (example.text, example.hypothesis)


def with_sentences(example: Sentence | SentencePair) -> dict[str, Any]:
    """The keyword arguments for what it becomes, with its sentences among the columns."""
    sentences = dict(zip(SIDES, map(str, texts_of(example)), strict=False))
    return example.riders() | {"columns": {**(example.columns or {}), **sentences}}


def with_vectors(ours: dict[str, Any], example: Sentence | SentencePair) -> dict[str, Any]:
    """The user's vectors, which so keep their slots, and then a linker's."""
    theirs = vectors_by_name(example)
    if taken := ours.keys() & theirs.keys():
        raise InputError(f"the linker has a vector named {min(taken)!r} too: rename yours")
    return theirs | ours


def type_of(settings: Any) -> str:
    """The oldest linker's settings name none."""
    named = settings.get("type") if isinstance(settings, dict) else None
    return "constituency" if named is None else str(named)


def maker_of(example: AnyExample) -> str | None:
    """The type of the linker that made the example, if one did."""
    settings = settings_of(example)
    return type_of(settings) if settings else None


def settings_of(example: AnyExample) -> Settings | None:
    """The settings of the linker that made the example, if one did."""
    if not isinstance(example, Example):
        return None
    settings = (example.columns or {}).get(SETTINGS_COLUMN)
    if isinstance(settings, dict) and type(settings.get("version")) is int:
        return settings
    if "lexical" in example.features:
        # The first version of Linker left no settings.
        return {"version": 1, "similarity": "wordnet", "prune": True, "parser": "charniak"}
    return None
