"""The settings that a search varies: their names, their default values, and how they are set."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping
from typing import Any

from relsvm._util.checks import check_number
from relsvm.data.examples import ExampleList
from relsvm.errors import InputError
from relsvm.kernels import Kernel, PairKernel, RuleKernel, TreeKernel
from relsvm.svm.training import default_C

Grid = dict[str, list[Any]]

DEFAULT_NAMES = ("C", "decay", "weights")
_OF_THE_MODEL = ("C", "class_weight", "epsilon")
# Factors on the model's own value.
_FACTORS = {"C": (0.1, 0.3, 1, 3, 10), "weight": (0.25, 1, 4), "gamma": (0.25, 1, 4)}
# Values, beside the model's own.
_VALUES: dict[str, tuple[Any, ...]] = {
    "decay": (0.2, 0.4, 0.8),
    "mu": (0.2, 0.4, 0.8),
    "terminal_factor": (0.2, 1.0),
    "class_weight": (None, "balanced"),
}


def default_names(kernel: Kernel) -> list[str]:
    """Those of ``DEFAULT_NAMES`` that the kernel has."""
    has = {"C": True, "decay": bool(_holders(kernel, "decay")), "weights": len(kernel.terms()) > 1}
    return [name for name in DEFAULT_NAMES if has[name]]


def full_grid(model: Any, X: ExampleList, grid: Mapping[str, Any] | Iterable[str] | None) -> Grid:
    """Each setting's values, in the order of the loops: the last changes fastest."""
    if grid is None or isinstance(grid, str):
        grid = [grid] if grid else default_names(model.kernel)
    asked = dict(grid) if isinstance(grid, Mapping) else dict.fromkeys(grid)
    if "weights" in asked:
        values = asked.pop("weights")
        asked = dict.fromkeys(_weights_to_vary(model.kernel), values) | asked
    full: Grid = {}
    for spelled, values in asked.items():
        name = spelled.removeprefix("kernel__")
        own = _value_of(model, name)
        if isinstance(values, str | Mapping) or not isinstance(values, Iterable | None):
            raise InputError(f"the values of {name} must be a list, got {values!r}")
        full[name] = _default_values(model, X, name, own) if values is None else list(values)
        if not full[name]:
            raise InputError(f"there are no values of {name} to try")
    # What changes a term's values comes first, so that the terms are shared for longest.
    order = sorted(full, key=lambda n: (n == "C", n in _OF_THE_MODEL or _kind(n) == "weight"))
    return {name: full[name] for name in order}


def variant(model: Any, settings: Mapping[str, Any]) -> Any:
    """A copy of the model with these settings, checked."""
    model = copy.copy(model)
    model.kernel = copy.deepcopy(model.kernel)
    for name, value in settings.items():
        if name in _OF_THE_MODEL:
            setattr(model, name, value)
        else:
            for holder, key in _holders(model.kernel, name):
                holder.set_params(**{key: value})
    model.kernel.check()
    for name, bound in (("C", {"above": 0}), ("epsilon", {"at_least": 0})):
        if settings.get(name) is not None:
            check_number(name, settings[name], **bound)
    return model


def _holders(kernel: Kernel, name: str) -> list[tuple[Kernel, str]]:
    """A path names one parameter, and a bare name that of each basic kernel which has it."""
    if name in kernel.get_params():
        return [(kernel, name)]
    return [(basic, name) for basic in kernel.basics() if name in basic.get_params()]


def _value_of(model: Any, name: str) -> Any:
    if name in _OF_THE_MODEL and hasattr(model, name):
        return getattr(model, name)
    for holder, key in _holders(model.kernel, name):
        return holder.get_params()[key]
    parameters = [n for n, v in model.kernel.get_params().items() if not isinstance(v, Kernel)]
    known = [n for n in _OF_THE_MODEL if hasattr(model, n)] + parameters
    raise InputError(f"there is no setting {name!r} to tune; there are {', '.join(known)}")


def _default_values(model: Any, X: ExampleList, name: str, own: Any) -> list[Any]:
    if name == "C" and own is None:
        kernel = copy.deepcopy(model.kernel)
        for basic in kernel.basics():
            basic.adapt(X)
        own = float(f"{default_C(kernel.diag(X, n_jobs=model.n_jobs)):.2g}")
    if _kind(name) in _FACTORS and own:
        return [float(f"{own * factor:.6g}") for factor in _FACTORS[_kind(name)]]
    if _kind(name) not in _VALUES:
        raise InputError(f"{name} has no default values to try: list them, as in {name}=1,2")
    values = list(_VALUES[_kind(name)])
    return values if own in values else [*values, own]


def _weights_to_vary(kernel: Kernel) -> list[str]:
    """Those of the terms on trees, against the rest; failing that, all against the first."""
    terms = kernel.terms()
    if len(terms) < 2:
        raise InputError(f"only a sum has weights to tune, and this is one term: {kernel!r}")
    on_trees = [
        name
        for name, term in terms.items()
        if any(isinstance(basic, PairKernel | TreeKernel | RuleKernel) for basic in term.basics())
    ]
    names = on_trees if 0 < len(on_trees) < len(terms) else list(terms)[1:]
    return [f"{name}__weight" for name in names]


def _kind(name: str) -> str:
    return name.rpartition("__")[2]
