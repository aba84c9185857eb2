"""What made an example's trees: the linker's settings, and its parser's and encoder's versions."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any

from relsvm.errors import DataWarning, InputError

TYPE = "dependency"
# A saved model depends on the trees and features that a pair gets. A change to those takes a new
# version, and keeps the old behaviour for the old one.
FORMAT_VERSION = 1
PARAMETERS = ("language", "model", "embeddings")
# The pipeline is None where the texts came parsed, and the encoder where none was used.
PROVENANCE = ("pipeline", "pipeline_version", "encoder_version")

Provenance = dict[str, str | None]


def check_settings(settings: Mapping[str, Any]) -> None:
    """Settings come from files, which need not be trusted."""
    if settings["version"] != FORMAT_VERSION:
        raise InputError(
            f"the linker's settings have version {settings['version']}, and this relsvm "
            f"reads version {FORMAT_VERSION}: upgrade relsvm"
        )
    expected = ("type", "version", *PARAMETERS, *PROVENANCE)
    if settings.keys() != set(expected):
        raise InputError(f"the linker's settings must be exactly {', '.join(expected)}")
    for name in (*PARAMETERS, *PROVENANCE):
        if not isinstance(settings[name], str | None):
            raise InputError(f"the linker's {name} must be a string or null")


def warn_of_differences(trained: Mapping[str, Any], now: Mapping[str, Any]) -> None:
    """Texts that come parsed are the user's own choice of parser, and pass."""
    differences = []
    if now["pipeline"] and _parser(now) != _parser(trained):
        differences.append(f"parsed by {_parser(trained)}, and these by {_parser(now)}")
    before, after = trained["encoder_version"], now["encoder_version"]
    if before and after and before != after:
        differences.append(f"embedded by version {before} of the encoder, and these by {after}")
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
