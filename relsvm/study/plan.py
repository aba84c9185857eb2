"""What a study measures."""

from collections.abc import Sequence
from dataclasses import dataclass

from relsvm._util.checks import check_choice, check_count
from relsvm.kernels import PairKernel

STUDIES = ("training", "testing", "placeholders", "beam", "cache")
METHODS = ("naive", "fast", "beam", "exact")
# The exact method once more, on the pairs above the cap as well.
EXACT_ON_ALL = "exact, all pairs"
# "beam" is the paper's, which starts from no links. This one is PairKernel's default.
ASSIGNED_BEAM = "beam from an assignment"


@dataclass(frozen=True)
class Plan:
    """The settings of a study.

    Parameters
    ----------
    studies, methods : lists of names
    cap : int
        The methods are compared on the pairs with at most this many placeholders.
    steps : int
        Sizes of the data, evenly spaced up to all of it.
    repeats : int
        Timed runs of each case.
    seed : int
        For the order in which pairs join the subsets.
    decay, beam_width
        Of the kernel, which is K_max.
    most_placeholders : int
        Where the study of placeholders ends.
    beam_widths : list of int
        For the study of the beam.
    cache_percents : list of int
        For the study of the cache, as shares of the Gram matrix; 0 leaves it its two rows.
    """

    studies: Sequence[str] = STUDIES
    methods: Sequence[str] = METHODS
    cap: int = 7
    steps: int = 10
    repeats: int = 3
    seed: int = 0
    decay: float = 0.4
    beam_width: int = 5
    most_placeholders: int = 24
    beam_widths: Sequence[int] = (1, 2, 5, 10, 20, 50, 100)
    cache_percents: Sequence[int] = (0, 1, 2, 5, 10, 20, 35, 50, 75, 100)

    def __post_init__(self) -> None:
        for study in self.studies:
            check_choice("a study", study, STUDIES)
        for method in self.methods:
            check_choice("a method", method, METHODS)
        for name in ("steps", "repeats", "most_placeholders"):
            check_count(name, getattr(self, name))
        for name in ("cap", "seed"):
            check_count(name, getattr(self, name), at_least=0)
        for percent in self.cache_percents:
            check_count("a cache's percentage", percent, at_least=0)
        for width in (self.beam_width, *self.beam_widths):
            self.kernel("beam", width).check()

    def kernel(self, method: str, beam_width: int | None = None) -> PairKernel:
        width = self.beam_width if beam_width is None else beam_width
        return PairKernel(decay=self.decay, beam_width=width).set_params(
            method={EXACT_ON_ALL: "exact", ASSIGNED_BEAM: "beam"}.get(method, method),
            beam_start="empty" if method == "beam" else "assignment",
        )
