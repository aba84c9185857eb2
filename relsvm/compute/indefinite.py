"""Noticing that an indefinite kernel has spoilt a fit.

Split β along the eigenvectors of K. Then β'Kβ is a positive part less a negative part, and SMO
gains by making the negative part large, which fits nothing. A valid kernel has none.
"""

import warnings
from collections.abc import Sequence

import numpy as np

from relsvm._util.arrays import Floats, Indices, index_range
from relsvm.errors import IndefiniteKernelWarning
from relsvm.kernels import Kernel
from relsvm.solvers import BlockSource, Problem, Solution
from relsvm.solvers.cache import CachedSource

# The negative part's share of both at which a fit counts as spoilt.
# docs/reference/solvers.md has the cases.
_SPOILT_SHARE = 0.25
# β'Kβ over Σ β² K(x, x). Above this the two parts cancel too little to be worth measuring.
_SUSPECT_RATIO = 0.33
# Past the cache the share cannot be measured. For K_max on more pairs than this, it reaches
# _SPOILT_SHARE at about this ratio; on fewer, a low ratio comes from a large C and does no harm.
_FEW_PAIRS, _SPOILT_RATIO = 3000, 0.28
_MOST_SUSPECTS = 4
_LANCZOS_STEPS = 16
_ROUNDING = 1e-6


def warn_if_spoilt(
    source: BlockSource,
    problems: Sequence[Problem],
    solutions: Sequence[Solution],
    C: float,
    kernel: Kernel | None = None,
) -> None:
    """For SMO's solutions of classification or regression. It computes no kernel value.

    ``source`` is the fit's cache or a precomputed matrix. A ``kernel`` that is known to be valid
    spares the check.
    """
    if kernel is not None and not any(basic.may_be_indefinite() for basic in kernel.basics()):
        return
    diagonal = np.abs(source.diagonal())
    suspects = sorted(
        (ratio, at)
        for at, (problem, solution) in enumerate(zip(problems, solutions, strict=True))
        if (ratio := _norm_ratio(problem, solution, diagonal)) < _SUSPECT_RATIO
    )[:_MOST_SUSPECTS]
    if not suspects:
        return
    if suspects[0][0] < -_ROUNDING:
        evidence = "the model's squared norm is negative"
    elif suspects[0][0] < _SPOILT_RATIO and _is_hidden(source, kernel):
        evidence = f"the model's squared norm has cancelled to {suspects[0][0]:.0%} of its terms"
    else:
        weights = np.array([solutions[at].coefficients for _, at in suspects])
        share = max(negative_shares(source, weights))
        if share < _SPOILT_SHARE:
            return
        evidence = f"{share:.0%} of the model lies along negative eigenvalues"
    warnings.warn(
        f"the kernel is indefinite on these examples, and that has spoilt the fit: {evidence}. "
        f'Use a valid kernel, such as PairKernel(aggregate="mean"), or a C below {C:.3g}, or '
        'solver="linear" with landmarks, or solver="qp" with repair="clip"',
        IndefiniteKernelWarning,
        stacklevel=2,
    )


def negative_shares(source: BlockSource, weights: Floats) -> list[float]:
    """For each row of ``weights``, by Lanczos quadrature over the examples that have rows."""
    held: Indices = (
        source.examples_with_rows()
        if isinstance(source, CachedSource)
        else index_range(0, source.shape[0])
    )
    steps = min(_LANCZOS_STEPS, len(held))
    if steps < 2:
        return [0.0] * len(weights)
    bases, images = np.zeros((2, len(weights), steps, len(held)))
    following, padded = weights[:, held], np.zeros_like(weights)
    for step in range(steps):
        for basis, vector in zip(bases, following, strict=True):
            basis[step] = _new_direction(vector, basis)
        padded[:, held] = bases[:, step]
        following = images[:, step] = source.weighted(held, padded).T
    shares = []
    for basis, image in zip(bases, images, strict=True):
        values, vectors = np.linalg.eigh(basis @ image.T)
        parts = values * vectors[0] ** 2
        negative = values < -_ROUNDING * np.abs(source.diagonal()).mean()
        shares.append(float(-parts[negative].sum() / (np.abs(parts).sum() or 1)))
    return shares


def _new_direction(vector: Floats, basis: Floats) -> Floats:
    """Of length 1, at right angles to ``basis``, and adding up to 0 as β does; or else all 0."""
    rest = vector
    for _ in range(2):  # once leaves too much rounding
        rest = rest - rest.mean() - (basis @ rest) @ basis
    length = np.linalg.norm(rest)
    return rest / length if length > _ROUNDING * np.linalg.norm(vector) else 0 * rest


def _norm_ratio(problem: Problem, solution: Solution, diagonal: Floats) -> float:
    beta = solution.coefficients
    variables = np.clip(np.resize(beta, len(problem.targets)), problem.lower, problem.upper)
    squared_norm = 2 * (solution.objective + problem.targets @ variables)
    scale = np.square(beta) @ diagonal
    return float(squared_norm / scale) if scale else np.inf


def _is_hidden(source: BlockSource, kernel: Kernel | None) -> bool:
    """Whether only the ratio can tell. A kernel with other terms can cancel and be sound."""
    return (
        isinstance(source, CachedSource)
        and source.shape[0] > max(source.widest_triangle, _FEW_PAIRS)
        and kernel is not None
        and all(basic.searches_links() for basic in kernel.basics())
    )
