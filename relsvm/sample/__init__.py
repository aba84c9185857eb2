"""Small, model-labelled corpora that ship with the package."""

from pathlib import Path

from relsvm.errors import InputError

SAMPLE_FILES = (
    "sentences.csv",
    "train.jsonl",
    "test.jsonl",
    "places.csv",
    "places.txt",
    "dishes.json",
    "dishes.txt",
    "messages.csv",
)


def sample_path(name: str) -> Path:
    """The path of one of ``SAMPLE_FILES``, such as ``"train.jsonl"``."""
    if name not in SAMPLE_FILES:
        raise InputError(f"the sample has no file {name!r}, only {', '.join(SAMPLE_FILES)}")
    return Path(__file__).with_name(name)
