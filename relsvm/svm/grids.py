"""The settings that ``--set`` changes and a search varies: their names and default values."""

import copy
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from relsvm._util.checks import check_number
from relsvm.errors import DataWarning, InputError
from relsvm.kernels import Kernel
from relsvm.kernels.base import adapted
from relsvm.svm.prepare import TASK_SETTINGS, TrainingPlan
from relsvm.svm.training import default_C

Grid = dict[str, list[Any]]

DEFAULT_NAMES = ("C", "decay", "weights")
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
    has = {"C": True, "decay": bool(holders(kernel, "decay")), "weights": len(kernel.terms()) > 1}
    return [name for name in DEFAULT_NAMES if has[name]]


def spelled_out(asked: Mapping[str, Any], kernel: Kernel, task: str, verb: str) -> dict[str, Any]:
    """The same by plain names, each of which the task or the kernel has."""
    found = dict.fromkeys(_weights_to_vary(kernel), asked["weights"]) if "weights" in asked else {}
    found |= {n.removeprefix("kernel__"): value for n, value in asked.items() if n != "weights"}
    for name in found:
        if name not in TASK_SETTINGS[task] and not holders(kernel, name):
            parameters = [n for n, v in kernel.get_params().items() if not isinstance(v, Kernel)]
            known = ", ".join([*TASK_SETTINGS[task], *parameters])
            raise InputError(f"there is no setting {name!r} to {verb}; there are {known}")
    return found


def full_grid(
    plan: TrainingPlan, grid: Mapping[str, Any] | Iterable[str] | None, n_jobs: int | None
) -> Grid:
    """Each setting's values, in the order of the loops: the last changes fastest."""
    if grid is None or isinstance(grid, str):
        grid = [grid] if grid else default_names(plan.kernel)
    asked = grid if isinstance(grid, Mapping) else dict.fromkeys(grid)
    full: Grid = {}
    for name, values in spelled_out(asked, plan.kernel, plan.task, "tune").items():
        if isinstance(values, str | Mapping) or not isinstance(values, Iterable | None):
            raise InputError(f"the values of {name} must be a list, got {values!r}")
        full[name] = _default_values(plan, name, n_jobs) if values is None else list(values)
        if not full[name]:
            raise InputError(f"there are no values of {name} to try")
    # What changes a term's values comes first, so that the terms are shared for longest.
    own = TASK_SETTINGS[plan.task]
    order = sorted(full, key=lambda n: (n == "C", n in own or last_part(n) == "weight"))
    return {name: full[name] for name in order}


def applied(
    settings: Mapping[str, Any], kernel: Kernel, task: str
) -> tuple[Kernel, dict[str, Any]]:
    """A copy of the kernel with its settings, and the task's own settings. Both are checked."""
    kernel = copy.deepcopy(kernel)
    own = {name: value for name, value in settings.items() if name in TASK_SETTINGS[task]}
    for name, value in settings.items():
        for holder, key in () if name in own else holders(kernel, name):
            holder.set_params(**{key: value})
    kernel.check()
    if own.get("C") is not None:
        check_number("C", own["C"], above=0)
    if "epsilon" in own:
        check_number("epsilon", own["epsilon"], at_least=0)
    return kernel, own


def variant(plan: TrainingPlan, settings: Mapping[str, Any]) -> TrainingPlan:
    kernel, own = applied(settings, plan.kernel, plan.task)
    return replace(plan, kernel=kernel, **own)


def warn_if_idle(name: str, kernels: list[Kernel], spelling: str | None = None) -> None:
    """If the parameter changes none of the kernels."""
    found = [holder for kernel in kernels for holder in holders(kernel, name)]
    if found and all(key in holder.idle_parameters() for holder, key in found):
        message = f"{spelling or name} does nothing in {found[0][0]!r}"
        warnings.warn(message, DataWarning, stacklevel=3)


def holders(kernel: Kernel, name: str) -> list[tuple[Kernel, str]]:
    """A path names one parameter, and a bare name that of each basic kernel which has it."""
    parameters, (path, _, key) = kernel.get_params(), name.rpartition("__")
    if name in parameters:
        return [(parameters[path] if path else kernel, key)]
    # A kernel that stands alone is reached by the name that it would have in a sum, too.
    basics = kernel.basics() if not path else [kernel] * (path == kernel.name)
    return [(basic, key) for basic in basics if key in basic.get_params()]


def last_part(name: str) -> str:
    return name.rpartition("__")[2]


def _default_values(plan: TrainingPlan, name: str, n_jobs: int | None) -> list[Any]:
    if name in TASK_SETTINGS[plan.task]:
        own = getattr(plan, name)
    else:
        own = next(holder.get_params()[key] for holder, key in holders(plan.kernel, name))
    if name == "C" and own is None:
        diagonal = adapted(plan.kernel, plan.all_examples).diag(plan.examples, n_jobs=n_jobs)
        own = float(f"{default_C(diagonal):.2g}")
    if (kind := last_part(name)) in _FACTORS and own:
        return [float(f"{own * factor:.6g}") for factor in _FACTORS[kind]]
    if kind not in _VALUES:
        raise InputError(f"{name} has no default values to try: list them, as in {name}=1,2")
    return list(_VALUES[kind]) + [own] * (own not in _VALUES[kind])


def _weights_to_vary(kernel: Kernel) -> list[str]:
    """Those of the terms on trees, against the rest; failing that, all against the first."""
    terms = kernel.terms()
    if len(terms) < 2:
        raise InputError(f"only a sum has weights to tune, and this is one term: {kernel!r}")
    on_trees = [n for n, term in terms.items() if any(b.compares_structure for b in term.basics())]
    names = on_trees if 0 < len(on_trees) < len(terms) else list(terms)[1:]
    return [f"{name}__weight" for name in names]
