"""The settings that a search varies, and their default values."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from relsvm.errors import InputError
from relsvm.kernels import Kernel
from relsvm.kernels.base import adapted
from relsvm.svm.changes import TASK_SETTINGS, applied, holders, last_part, spelled_out
from relsvm.svm.prepare import TrainingPlan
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


def variant(plan: TrainingPlan, settings: Mapping[str, Any]) -> TrainingPlan:
    kernel, own = applied(settings, plan.kernel, plan.task)
    return replace(plan, kernel=kernel, **own)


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
    return list(_VALUES[kind]) if own in _VALUES[kind] else [*_VALUES[kind], own]
