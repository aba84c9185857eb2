"""Kernels that are a function of dot products."""

from dataclasses import dataclass
from typing import Literal

from relsvm._util.checks import check_choice, check_count, check_number
from relsvm.kernels.base import BasicKernel
from relsvm.kernels.tiles import Curve

KINDS = ("linear", "poly", "rbf", "sigmoid")


@dataclass(eq=False, repr=False)
class DotKernel(BasicKernel):
    """x·y, (gamma x·y + coef0)^degree, exp(-gamma |x - y|²), or tanh(gamma x·y + coef0)."""

    kind: Literal["linear", "poly", "rbf", "sigmoid"] = "linear"
    degree: int = 3
    gamma: float = 1.0
    coef0: float = 1.0

    def check(self) -> None:
        super().check()
        check_choice("kind", self.kind, KINDS)
        check_count("degree", self.degree, at_least=0)
        check_number("gamma", self.gamma)
        check_number("coef0", self.coef0)

    def idle_parameters(self) -> set[str]:
        used = {
            "poly": {"degree", "gamma", "coef0"},
            "sigmoid": {"gamma", "coef0"},
            "rbf": {"gamma"},
        }
        return {"degree", "gamma", "coef0"} - used.get(self.kind, set())

    def _is_valid(self) -> bool:
        if self.kind == "poly":
            return min(self.gamma, self.coef0) >= 0
        return self.kind == "linear" or (self.kind == "rbf" and self.gamma >= 0)

    def curve(self) -> Curve:
        return Curve(self.kind, float(self.gamma), float(self.coef0), int(self.degree))
