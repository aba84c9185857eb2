"""The model file: support vectors or weights, and a JSON description, with no pickle.

docs/reference/files.md gives the layout.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from relsvm._util import hdf5
from relsvm._util.arrays import Indices
from relsvm._util.atomic import PathLike
from relsvm._util.replaceable import check_may_hold_a_model
from relsvm.compute.linear_machine import LinearMachine, split_terms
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
MENTION_LAYOUT = {
    "mention_keys": ("<u8", 1),
    "mention_weights": ("<f4", 2),
    "mention_likeness": ("<f4", 2),
}


@dataclass(frozen=True)
class SavedModel:
    """``description`` is the estimator's own part of the file, as plain JSON.

    ``evidence`` is JSON as bytes, which only a list of rules needs to parse.
    """

    machine: Machine | LinearMachine
    support: Indices
    description: dict[str, Any]
    evidence: Any = None
    mention_arrays: Mapping[str, Any] = field(default_factory=dict)


def write_model(path: PathLike, model: SavedModel) -> None:
    check_may_hold_a_model(path)
    machine = model.machine
    description = {**model.description, "kernel": kernel_to_dict(machine.kernel, _sample(machine))}
    arrays: dict[str, Any] = {"coefficients": machine.coefficients}
    if isinstance(machine, LinearMachine):
        description["linear"], arrays = machine.to_saved()
    support = machine.support
    records: Iterable[Any] = map(to_record, support)
    if len(names := {tuple(example.features) for example in support}) == 1 and any(names):
        description["features"] = names.pop()  # which would else take a third of the file
        records = (record | {"features": [*record["features"].values()]} for record in records)
    if model.evidence is not None:
        arrays["evidence"] = model.evidence
    arrays |= {
        **model.mention_arrays,
        "description": hdf5.json_array(description),
        "support_vectors": hdf5.json_list(records),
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
    records = hdf5.parse_json(arrays["support_vectors"])
    if "features" in description:
        names = description["features"]
        records = (r | {"features": dict(zip(names, r["features"], strict=True))} for r in records)
    support = [example for example in map(from_record, records) if isinstance(example, Example)]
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
    mentions = {name: arrays[name] for name in MENTION_LAYOUT if name in arrays}
    return SavedModel(machine, arrays["support"], description, arrays.get("evidence"), mentions)


def _sample(machine: Machine | LinearMachine) -> Sequence[Example]:
    """What a user's kernel may be tried on: not what is left of the examples for other terms."""
    others = split_terms(machine.kernel)[1].values()
    is_bare = isinstance(machine, LinearMachine) and all(
        basic.is_built_in for term in others for basic in term.basics()
    )
    return () if is_bare else machine.support


def _layout(names: Container[str]) -> hdf5.Datasets:
    layout = dict(_LAYOUT)
    if "weights" in names:
        layout |= LinearMachine.LAYOUT
    if "mention_keys" in names:
        layout |= MENTION_LAYOUT
    if "evidence" in names:
        layout["evidence"] = "u1", 1
    return layout


def plain_value(value: Any) -> Any:
    """A label or a parameter as JSON holds it; a mapping becomes a list of its items."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, dict):
        return [[plain_value(key), plain_value(item)] for key, item in value.items()]
    if not isinstance(value, str | int | float | None):
        raise InputError(f"a model file holds strings, numbers and booleans, but not {value!r}")
    return value
