"""Reading kernels back from their JSON form."""

from typing import Any

from relsvm.errors import InputError
from relsvm.kernels.base import Kernel, Product, Sum
from relsvm.kernels.lexical import FeatureKernel, LexicalKernel
from relsvm.kernels.pair import PairKernel
from relsvm.kernels.tree import TreeKernel
from relsvm.kernels.vector import VectorKernel

_TYPES: dict[str, type[Kernel]] = {
    kernel.name: kernel
    for kernel in (PairKernel, TreeKernel, VectorKernel, LexicalKernel, FeatureKernel, Sum, Product)
}


def kernel_from_dict(description: Any) -> Kernel:
    """The inverse of ``Kernel.to_dict``. The description may come from anywhere."""
    name = description.get("type") if isinstance(description, dict) else None
    if not isinstance(name, str) or name not in _TYPES:
        raise InputError(f"a kernel's type must be one of {', '.join(_TYPES)}, got {name!r}")
    params = {
        key: kernel_from_dict(value) if isinstance(value, dict) else value
        for key, value in description.items()
        if key != "type"
    }
    try:
        kernel = _TYPES[name](**params)
    except TypeError as error:
        raise InputError(f"the {name} kernel has an unknown parameter: {error}") from None
    kernel.check()
    return kernel
