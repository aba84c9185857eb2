"""Changes, by name, to the linker and the kernel that a preset makes."""

import copy
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from relsvm._util.checks import check_number
from relsvm.data.examples import AnyExample
from relsvm.errors import DataWarning, InputError
from relsvm.kernels import Kernel

# The settings that only some tasks have, with C, which all do.
TASK_SETTINGS = {
    "classification": ("C", "class_weight"),
    "regression": ("C", "epsilon"),
    "ranking": ("C",),
}


class Changes:
    """A name is ``linker__…``, or one of the kernel's or the task's, as ``tune`` takes them.

    The command line's flags are a subclass.
    """

    def __init__(self, settings: Mapping[str, Any] | None = None) -> None:
        if not isinstance(settings, Mapping | None):
            raise InputError(
                f"changes must map the names of parameters to values, got {settings!r}"
            )
        self.of_linker: dict[str, Any] = {}
        self.settings: dict[str, Any] = {}
        for name, value in (settings or {}).items():
            if name.startswith("linker__"):
                self.of_linker[name.removeprefix("linker__")] = value
            else:
                self.settings[name.removeprefix("kernel__")] = value

    def linker_needs(self) -> set[str]:
        """The parameters that a linker must have, to take these changes."""
        return set(self.of_linker)

    def needs_lexical_scores(self) -> bool:
        return False

    def sets_aggregate(self) -> bool:
        return "aggregate" in map(last_part, self.settings)

    def change_linker(self, linker: Any) -> None:
        if self.of_linker:
            linker.set_params(**self.of_linker)

    def other_kernel(self, usual: Kernel, examples: Sequence[AnyExample]) -> Kernel | None:
        """One that takes the place of the preset's, if any does."""
        return None

    def changed_kernel(
        self, kernel: Kernel, examples: Sequence[AnyExample], linker: Any, task: str
    ) -> Kernel:
        asked = dict(self.settings)
        if task == "classification":
            asked.pop("derived", None)
        if not asked:
            return kernel
        return applied(spelled_out(asked, kernel, task, "change"), kernel, task)[0]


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


def applied(
    settings: Mapping[str, Any], kernel: Kernel, task: str
) -> tuple[Kernel, dict[str, Any]]:
    """A copy of the kernel with its settings, and the task's own settings. Both are checked."""
    kernel = copy.deepcopy(kernel)
    own = {name: value for name, value in settings.items() if name in TASK_SETTINGS[task]}
    for name, value in settings.items():
        if name not in own:
            for holder, key in holders(kernel, name):
                holder.set_params(**{key: value})
    kernel.check()
    if own.get("C") is not None:
        check_number("C", own["C"], above=0)
    if "epsilon" in own:
        check_number("epsilon", own["epsilon"], at_least=0)
    return kernel, own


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
    if path and path != kernel.name:
        return []
    basics = [kernel] if path else kernel.basics()
    return [(basic, key) for basic in basics if key in basic.get_params()]


def last_part(name: str) -> str:
    return name.rpartition("__")[2]


def _weights_to_vary(kernel: Kernel) -> list[str]:
    """Those of the terms on trees, against the rest; failing that, all against the first."""
    terms = kernel.terms()
    if len(terms) < 2:
        raise InputError(f"only a sum has weights to tune, and this is one term: {kernel!r}")
    on_trees = [n for n, term in terms.items() if any(b.compares_structure for b in term.basics())]
    names = on_trees if 0 < len(on_trees) < len(terms) else list(terms)[1:]
    return [f"{name}__weight" for name in names]
