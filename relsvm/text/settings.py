"""A linker's settings, which each example that it makes carries in a column."""

from __future__ import annotations

from typing import Any

from relsvm.data.examples import AnyExample, Example, Sentence, SentencePair

SETTINGS_COLUMN = "linker"


def with_sentences(example: Sentence | SentencePair) -> dict[str, Any]:
    """The keyword arguments for what it becomes, with its sentences among the columns."""
    sentences = {"text": str(example.text)}
    if isinstance(example, SentencePair):
        sentences["hypothesis"] = str(example.hypothesis)
    return example.riders() | {"columns": {**(example.columns or {}), **sentences}}


def settings_of(example: AnyExample) -> dict[str, Any] | None:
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
