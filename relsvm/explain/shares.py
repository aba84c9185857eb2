"""What each rule and feature adds to a decision value."""

import copy
from functools import reduce
from operator import or_

import numpy as np

from relsvm._util.arrays import BATCH_VALUES, Floats, index_range, index_runs
from relsvm.compute.engine import EngineSource
from relsvm.compute.linear_machine import LinearMachine
from relsvm.compute.machine import Machine
from relsvm.compute.weights import Weights
from relsvm.data.examples import Example
from relsvm.data.schema import Reads
from relsvm.explain.parts import Share
from relsvm.kernels import Kernel
from relsvm.kernels.axis import Axis
from relsvm.kernels.context import Context

BASELINE = "(with every feature at its mean)"
# Random orders in which features are switched, each also taken backwards.
_ORDERS = 16


def shares_of(
    machine: Machine | LinearMachine, example: Example, output: int, sign: int
) -> list[Share]:
    """Heaviest first. A term has none, or they add up to its part of the score."""
    shares = []
    for name, term in machine.kernel.terms().items():
        if listing := term.feature_listing():
            names, keys, values = listing.of(example)
            parts = weights_of(machine, name).at(keys)[output] * values
            # Scores are shown as the user gave them, not standardised.
            given = example.features if term.is_built_in and term.reads().only_scores else {}
            shown = map(given.get, names, values.tolist())
            rows = list(zip(names, shown, parts.tolist(), strict=True))
        else:
            rows = _shapley_values(
                term, example, Axis(machine.support), machine.coefficients[output]
            )
        shares += [Share(name, feature, value, sign * part) for feature, value, part in rows]
    return sorted(shares, key=lambda share: -abs(share.contribution))


def weights_of(machine: Machine | LinearMachine, name: str, kept: int = 0) -> Weights:
    """Of the term of that name. A kernel model's are folded now, with ``kept`` rules spelled."""
    if isinstance(machine, LinearMachine):
        return machine.weights[name]
    term = machine.kernel.terms()[name]
    return Weights.folded(term, machine.columns, machine.coefficients, kept, counts_derived=True)


def _shapley_values(
    term: Kernel, example: Example, support: Axis, coefficients: Floats
) -> list[tuple[str, float | None, float]]:
    """Each pair feature's name, value and share, in a term where features interact.

    A share is the mean change in the term as that feature goes from its mean over the support
    vectors to the example's value, while the features are switched one by one in random orders.
    """
    context = Context()
    reads = reduce(or_, (r for b in term.basics() if (r := b.reads()).only_scores), Reads())
    read = {*(example.features if reads.features is None else reads.features)}
    read |= {"lexical"} if reads.lexical else set()
    names = sorted(n for n in read if all(n in e.features for e in (example, *support.examples)))
    if not names or not len(support):
        return []

    def against_support(basic: Kernel, examples: list[Example]) -> Floats:
        source = EngineSource(basic, Axis(examples), support, context)
        return source.block(index_range(0, len(examples)))

    fixed = {
        id(basic): against_support(basic, [example])
        for basic in term.basics()
        if not basic.reads().only_scores
    }

    def decisions(points: Floats) -> Floats:
        variants = [copy.copy(example) for _ in points]  # too many for replace to check
        for variant, point in zip(variants, points.tolist(), strict=True):
            variant.features = example.features | dict(zip(names, point, strict=True))
        values = term.evaluate(
            lambda basic: (
                fixed[id(basic)] if id(basic) in fixed else against_support(basic, variants)
            )
        )
        return values @ coefficients

    own = np.array([example.features[name] for name in names])
    means = np.mean([[e.features[name] for name in names] for e in support.examples], axis=0)
    random, steps = np.random.RandomState(0), np.arange(len(names) + 1)
    runs = index_runs(len(steps), BATCH_VALUES // max(len(support), len(names)))
    shares = np.zeros(len(names))
    for ranks in (random.permutation(len(names)) for _ in range(_ORDERS)):
        for turns in (ranks, len(names) - 1 - ranks):
            path = [decisions(np.where(turns < run[:, None], own, means)) for run in runs]
            shares += np.diff(np.concatenate(path))[turns] / (2 * _ORDERS)
    baseline = float(decisions(means[None])[0])
    return [*zip(names, own.tolist(), shares.tolist(), strict=True), (BASELINE, None, baseline)]
