"""The model file: support vectors or weights, and a JSON description, with no pickle.

docs/files.md gives the layout.
"""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from relsvm._util import hdf5
from relsvm._util.arrays import Indices
from relsvm._util.atomic import PathLike
from relsvm.compute.linear_machine import LinearMachine
from relsvm.compute.machine import Machine
from relsvm.data.examples import Example
from relsvm.errors import InputError
from relsvm.formats import from_record, to_record
from relsvm.kernels.registry import kernel_from_dict, kernel_to_dict

_LAYOUT = {
    "description": ("u1", 1),
    "support_vectors": ("u1", 1),
    "support": ("<i8", 1),
    "coefficients": ("<f8", 2),
    "intercepts": ("<f8", 1),
}


@dataclass(frozen=True)
class SavedModel:
    """``description`` is the estimator's own part of the file, as plain JSON."""

    machine: Machine | LinearMachine
    support: Indices
    description: dict[str, Any]


def write_model(path: PathLike, model: SavedModel) -> None:
    machine = model.machine
    description = {**model.description, "kernel": kernel_to_dict(machine.kernel, machine.support)}
    arrays: dict[str, Any] = {"coefficients": machine.coefficients}
    if isinstance(machine, LinearMachine):
        description["linear"], arrays = machine.to_saved()
    support = machine.support
    if all(basic.is_built_in for basic in machine.kernel.basics()):
        # No kernel reads them, and they may hold what the user would not share.
        support = [e.replace(columns=None) if e.columns else e for e in support]
    arrays |= {
        "description": hdf5.json_array(description),
        "support_vectors": hdf5.json_array([to_record(example) for example in support]),
        "support": model.support,
        "intercepts": machine.intercepts,
    }
    write_datasets(path, arrays)


def write_datasets(path: PathLike, arrays: Mapping[str, Any]) -> None:
    """Write a model's datasets under their digest, whatever they hold."""
    hdf5.write_file(path, "model", _layout(arrays), arrays)


def read_model(file: Any, kernels: Mapping[str, Any] | None = None) -> SavedModel:
    """Read from a file that ``hdf5.open_file`` opened."""
    arrays = hdf5.read_datasets(file, _layout(file))
    description = hdf5.parse_json(arrays["description"])
    records = map(from_record, hdf5.parse_json(arrays["support_vectors"]))
    support = [example for example in records if isinstance(example, Example)]
    coefficients, intercepts = arrays["coefficients"], arrays["intercepts"]
    shape = len(intercepts), len(support)
    if coefficients.shape != shape or len(support) != len(arrays["support"]):
        raise InputError("its coefficients do not fit its support vectors")
    if not (np.isfinite(coefficients).all() and np.isfinite(intercepts).all()):
        raise InputError("its coefficients are not finite")
    kernel = kernel_from_dict(description["kernel"], kernels, support)
    machine = (
        LinearMachine.from_saved(kernel, support, intercepts, description["linear"], arrays)
        if "weights" in arrays
        else Machine(kernel, support, coefficients, intercepts)
    )
    return SavedModel(machine, arrays["support"], description)


def _layout(names: Container[str]) -> hdf5.Datasets:
    return _LAYOUT | LinearMachine.LAYOUT if "weights" in names else _LAYOUT


def plain_value(value: Any) -> Any:
    """A label or a parameter as JSON holds it; a mapping becomes a list of its items."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, dict):
        return [[plain_value(key), plain_value(item)] for key, item in value.items()]
    if not isinstance(value, str | int | float | None):
        raise InputError(f"a model file holds strings, numbers and booleans, but not {value!r}")
    return value
