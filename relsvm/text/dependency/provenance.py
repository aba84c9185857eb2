"""What made an example's trees: the linker's settings, and its parser's and encoder's versions."""

import warnings
from collections.abc import Mapping
from typing import Any

from relsvm.errors import DataWarning, InputError
from relsvm.text.encoder_files import DEFAULT, STATIC
from relsvm.text.settings import check_settings

PARAMETERS = ("language", "model", "embeddings")
# The pipeline is None where the texts came parsed, and the encoder where none was used.
PROVENANCE = ("pipeline", "pipeline_version", "encoder_version")


def check(settings: Any, newest: int, parameters: tuple[str, ...]) -> None:
    check_settings(settings, newest, dict.fromkeys(("type", "version", *parameters, *PROVENANCE)))
    for name in (*PARAMETERS, *PROVENANCE):
        if not isinstance(settings[name], str | None):
            raise InputError(f"the linker's {name} must be a string or null")


def encoder_of(settings: Mapping[str, Any]) -> str | None:
    """The default encoder is English, so another language has one only if it is named."""
    name = settings["embeddings"]
    return None if name in (DEFAULT, STATIC) and settings["language"] != "en" else name


def warn_of_differences(trained: Mapping[str, Any], now: Mapping[str, Any]) -> None:
    """Texts that come parsed are the user's own choice of parser, and pass."""
    differences = []
    if now["pipeline"] and _parser(now) != _parser(trained):
        differences.append(f"parsed by {_parser(trained)}, and these by {_parser(now)}")
    before, after = trained["encoder_version"], now["encoder_version"]
    if before and after and before != after:
        differences.append(f"embedded by version {before} of the encoder, and these by {after}")
    kinds = ["static" if own["embeddings"] == STATIC else "contextual" for own in (trained, now)]
    if before and after and kinds[0] != kinds[1]:
        differences.append(f"given {kinds[0]} word vectors, and these {kinds[1]} ones")
    for difference in differences:
        warnings.warn(
            f"the training examples were {difference}, so results may differ",
            DataWarning,
            stacklevel=2,
        )


def _parser(provenance: Mapping[str, Any]) -> str:
    if provenance["pipeline"] is None:
        return "a parser of your own"
    return f"{provenance['pipeline']} {provenance['pipeline_version']}"
