"""The rows of the tables."""

from relsvm import RelationalSVC
from relsvm.kernels import Kernel, LexicalKernel, PairKernel
from relsvm.presets import get_preset

BASELINE = "LK"
BEST = "best"

_KERNELS: dict[str, Kernel] = {
    BASELINE: LexicalKernel(),
    "LK + K_B": LexicalKernel() + PairKernel(aggregate="none"),
    "LK + K_max": get_preset("paper").kernel,
    # With only its trees normalised, K_Σ grows with |C| and drowns LK.
    "LK + K_Σ": LexicalKernel() + PairKernel(aggregate="sum", normalize="pair"),
    "LK + K_max + beam": LexicalKernel()
    + PairKernel(aggregate="max", method="beam", beam_start="empty"),
    "LK + mean": LexicalKernel() + PairKernel(aggregate="mean"),
}
SYSTEMS = (*_KERNELS, BEST)


def make_model(system: str, has_questions: bool) -> RelationalSVC:
    if system == BEST:
        return RelationalSVC.from_preset("qa" if has_questions else "best")
    # Without class weights LK + K_max finds no right answer in AVE 2007's dev set.
    class_weight = "balanced" if has_questions else None
    return RelationalSVC.from_preset("paper", kernel=_KERNELS[system], class_weight=class_weight)
