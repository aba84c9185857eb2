"""Kernels in a model file. Of a user's own, the file holds all but the code."""

import copy
import inspect
from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any

from relsvm.data.examples import Example
from relsvm.errors import InputError
from relsvm.kernels.base import BUILT_IN, Kernel, agree, sample_values
from relsvm.kernels.function import FunctionKernel
from relsvm.kernels.state import LEARNT, is_json, restored_state, saved_state, state_of

# The support vectors whose values among themselves show whether the code is still the same.
_SAMPLE = 6


def kernel_to_dict(kernel: Kernel, support: Sequence[Example]) -> dict[str, Any]:
    """``to_dict``, with the state and some values of each kernel of the user's own."""
    described, sample = kernel.to_dict(), support[:_SAMPLE]
    if described["type"] == "custom":
        described["state"] = saved_state(kernel)
        if sample:
            return described | {"values": sample_values(kernel, sample, sample).tolist()}
        # No values will show that the class alone has made another kernel.
        return described | {"unsaved": [n for n, v in state_of(kernel).items() if not is_json(v)]}
    parts = kernel.get_params(deep=False).items()
    return described | {n: kernel_to_dict(p, support) for n, p in parts if isinstance(p, Kernel)}


def kernel_from_dict(
    description: Any, kernels: Mapping[str, Any] | None = None, support: Sequence[Example] = ()
) -> Kernel:
    """The inverse of ``Kernel.to_dict``. The description may come from anywhere.

    It only names a kernel of the user's own, so ``kernels`` gives the function, the ``Kernel``
    subclass or the instance for each such name, or a list for several that share it.
    """
    supplies = {
        name: iter(given) if isinstance(given, list | tuple) else repeat(given)
        for name, given in (kernels or {}).items()
    }
    return _restored(description, supplies, support[:_SAMPLE])


def _restored(
    description: Any, supplies: Mapping[str, Iterator[Any]], sample: Sequence[Example]
) -> Kernel:
    name = description.get("type") if isinstance(description, dict) else None
    if name == "custom":
        kernel = _supplied(description, supplies)
    elif isinstance(name, str) and name in BUILT_IN:
        params = {
            key: _restored(value, supplies, sample) if isinstance(value, dict) else value
            for key, value in description.items()
            if key != "type"
        }
        if name == "pair" and params.get("method") == "beam":
            params.setdefault("beam_start", "empty")  # as every file without it was computed
        kernel = _made(BUILT_IN[name], params, "has an unknown parameter")
    else:
        raise InputError(f"a kernel's type must be one of {', '.join(BUILT_IN)}, got {name!r}")
    kernel.check()
    saved = description.get("values") if name == "custom" and sample else None
    if saved and not agree(saved, sample_values(kernel, sample, sample)):
        raise InputError(
            f"the kernel given for {description['name']!r} does not compute the values that the "
            "model was trained on: give the same code and data, as an instance if the class is "
            "not enough, and as a list if several kernels have that name"
        )
    return kernel


def _made(kind: type[Kernel], params: dict[str, Any], fault: str) -> Kernel:
    try:
        return kind(**params)
    except TypeError as error:
        raise InputError(f"the {kind.name} kernel {fault}: {error}") from None


def _supplied(description: dict[str, Any], supplies: Mapping[str, Iterator[Any]]) -> Kernel:
    name, saved = description.get("name"), description.get("parameters")
    if not isinstance(name, str) or not isinstance(saved, dict):
        raise InputError("a custom kernel has a name and parameters")
    given = next(supplies.get(name, iter(())), None)
    if given is None:
        raise InputError(
            f"the kernel {name!r} is code of your own, which a file does not hold: in Python, "
            f"give it with load(path, kernels={{{name!r}: ...}})"
        )
    state = restored_state(description.get("state", {}))
    if isinstance(given, type) and issubclass(given, Kernel):
        if unsaved := [n for n in description.get("unsaved") or () if n not in state]:
            raise InputError(
                f"the file could not hold {unsaved} of the kernel {name!r}: "
                "give an instance, not the class"
            )
        # The constructor's gamma may have been kept as _gamma, and idf_ is no argument of it.
        known = {own.lstrip("_"): value for own, value in state.items()} | saved
        arguments = {n: known[n] for n in inspect.signature(given).parameters if n in known}
        arguments |= {n: value for n, value in saved.items() if n not in state}
        kernel = _made(given, arguments, "cannot be made from the file, so give an instance")
    else:
        kernel = copy.deepcopy(given) if isinstance(given, Kernel) else FunctionKernel(given, name)
    for own, value in (state | {LEARNT: tuple(state)} if state else {}).items():
        setattr(kernel, own, value)
    found = kernel.to_dict().get("parameters")
    if found != saved:
        raise InputError(f"the kernel {name!r} was saved with {saved}, but {given!r} has {found}")
    kernel.weight = description.get("weight", 1.0)
    return kernel
