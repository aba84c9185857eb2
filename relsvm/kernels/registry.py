"""Reading kernels back from their JSON form."""

import copy
from collections.abc import Mapping
from typing import Any

from relsvm.errors import InputError
from relsvm.kernels.base import BUILT_IN, Kernel
from relsvm.kernels.function import FunctionKernel


def kernel_from_dict(description: Any, kernels: Mapping[str, Any] | None = None) -> Kernel:
    """The inverse of ``Kernel.to_dict``. The description may come from anywhere.

    It only names a kernel of the user's own, so ``kernels`` gives the function, the ``Kernel``
    subclass or the instance for each such name.
    """
    name = description.get("type") if isinstance(description, dict) else None
    if name == "custom":
        kernel = _supplied(description, kernels or {})
    elif isinstance(name, str) and name in BUILT_IN:
        params = {
            key: kernel_from_dict(value, kernels) if isinstance(value, dict) else value
            for key, value in description.items()
            if key != "type"
        }
        if name == "pair" and params.get("method") == "beam":
            params.setdefault("beam_start", "empty")  # as every file without it was computed
        kernel = _made(BUILT_IN[name], params)
    else:
        raise InputError(f"a kernel's type must be one of {', '.join(BUILT_IN)}, got {name!r}")
    kernel.check()
    return kernel


def _made(kind: type[Kernel], params: dict[str, Any]) -> Kernel:
    try:
        return kind(**params)
    except TypeError as error:
        raise InputError(f"the {kind.name} kernel has an unknown parameter: {error}") from None


def _supplied(description: dict[str, Any], kernels: Mapping[str, Any]) -> Kernel:
    name, saved = description.get("name"), description.get("parameters")
    if not isinstance(name, str) or not isinstance(saved, dict):
        raise InputError("a custom kernel has a name and parameters")
    if name not in kernels:
        raise InputError(
            f"the kernel {name!r} is code of your own, which a file does not hold: in Python, "
            f"give it with load(path, kernels={{{name!r}: ...}})"
        )
    given = kernels[name]
    if isinstance(given, type) and issubclass(given, Kernel):
        if description.get("unsaved"):
            raise InputError(
                f"the file could not hold {description['unsaved']} of the kernel {name!r}: "
                "give an instance, not the class"
            )
        kernel = _made(given, saved)
    elif isinstance(given, Kernel):
        kernel = copy.deepcopy(given)
    else:
        kernel = FunctionKernel(given, name)
    found = kernel.to_dict().get("parameters")
    if found != saved:
        raise InputError(f"the kernel {name!r} was saved with {saved}, but {given!r} has {found}")
    kernel.weight = description.get("weight", 1.0)
    return kernel
