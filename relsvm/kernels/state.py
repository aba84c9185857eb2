"""What a user's kernel holds besides its code: its attributes, private ones too."""

import base64
import inspect
import io
from collections import Counter
from math import isfinite
from pickle import PicklingError
from types import MemberDescriptorType
from typing import Any

import numpy as np

from relsvm.errors import InputError

# The attribute that names those which ``adapt`` has changed.
LEARNT = "_set_by_adapt"
_COLLECTIONS: dict[str, Any] = {k.__name__: k for k in (list, tuple, set, frozenset, dict, Counter)}


def state_of(kernel: Any) -> dict[str, Any]:
    """All that its unweighted values may depend on."""
    members = (member for kind in type(kernel).__mro__ for member in vars(kind).items())
    slots = {n: getattr(kernel, n, None) for n, m in members if type(m) is MemberDescriptorType}
    return {n: value for n, value in (vars(kernel) | slots).items() if n not in ("weight", LEARNT)}


def digest_of(value: Any) -> Any:
    """Something that changes whenever the value does."""
    import joblib  # slow to import, and built-in kernels do without

    try:
        return joblib.hash(value)
    except (PicklingError, AttributeError, TypeError):  # such as a lock or a lambda
        return id(value)


def digests_of(kernel: Any) -> dict[str, Any]:
    return {name: digest_of(value) for name, value in state_of(kernel).items()}


def is_json(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(is_json, value))
    return isinstance(value, str | int | None) or (isinstance(value, float) and isfinite(value))


def saved_state(kernel: Any) -> dict[str, Any]:
    """As JSON: what ``adapt`` has set, and the private attributes that are plain values."""
    learnt, state, saved = getattr(kernel, LEARNT, ()), state_of(kernel), {}
    private = {name for name, value in state.items() if name.startswith("_") and is_json(value)}
    if not all(name in learnt or is_json(value) for name, value in state.items()):
        # Only the constructor's arguments: a flag such as _is_loaded may speak of what is left out.
        private &= {f"_{name}" for name in inspect.signature(type(kernel)).parameters}
    for name, value in state.items():
        if name in learnt or name in private:
            try:
                saved[name] = _packed(value)
            except ValueError:
                raise InputError(
                    f"the kernel {kernel.saved_name()!r} learnt {name} in adapt, and a model file "
                    f"cannot hold this {type(value).__name__}: keep it as numbers, strings, numpy "
                    "arrays, or lists, sets and dicts of those; or pickle the model"
                ) from None
    return saved


def restored_state(saved: Any) -> dict[str, Any]:
    """The inverse of ``saved_state``, which may come from anywhere."""
    try:
        return {name: _unpacked(value) for name, value in saved.items() if name[:2] != "__"}
    except (AttributeError, EOFError, LookupError, MemoryError, TypeError, ValueError) as error:
        raise InputError(f"a custom kernel's state is malformed: {error}") from None


def _packed(value: Any) -> Any:
    """A plain value, or a list of its type's name and its content."""
    if type(value) in _COLLECTIONS.values():
        items = value.items() if isinstance(value, dict) else value
        return [type(value).__name__, [*map(_packed, items)]]
    if type(value) in (str, int, bool, float, type(None)) and is_json(value):
        return value
    if type(value) is not np.ndarray and not isinstance(value, float | np.generic):
        raise ValueError(value)
    np.save(content := io.BytesIO(), value, allow_pickle=False)
    return ["array", base64.b64encode(content.getvalue()).decode()]


def _unpacked(saved: Any) -> Any:
    if not isinstance(saved, list):
        return saved
    kind, content = saved
    if kind == "array":
        return np.load(io.BytesIO(base64.b64decode(content)), allow_pickle=False)[()]
    items, collection = map(_unpacked, content), _COLLECTIONS[kind]
    return collection(dict(items) if issubclass(collection, dict) else items)
