"""A saved model's outcome on a labelled file."""

import warnings
from argparse import Namespace
from collections.abc import Mapping
from typing import Any

from relsvm.cli import reading
from relsvm.data.examples import ExampleList
from relsvm.errors import DataWarning
from relsvm.svm import AnyModel, Regressor


def read_for(args: Namespace, model: AnyModel) -> tuple[ExampleList, Any]:
    """The data, read as the model's training data was."""
    return reading.read_labelled(
        args, args.data, regression=isinstance(model, Regressor), remembered=model.schema_.reading
    )


def merger_note(merged: Mapping[Any, Any] | None) -> str | None:
    """Says which of a model's classes were counted as one."""
    sources: dict[Any, list[str]] = {}
    for own, counted in (merged or {}).items():
        sources.setdefault(counted, []).append(str(own))
    parts = [f"{' and '.join(own)} count as {to}" for to, own in sources.items() if len(own) > 1]
    return "; ".join(parts) or None


def warn_of_merger(path: str, note: str) -> None:
    warnings.warn(f"{path} is scored on fewer classes than its own: {note}", DataWarning, 1)
