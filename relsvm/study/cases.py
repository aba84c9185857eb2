"""The cases of each study. Each run starts cold: nothing is encoded, cached or stored before it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np

from relsvm._util.arrays import Floats, index_range
from relsvm.compute.backend import Backend
from relsvm.compute.machine import Machine
from relsvm.data.examples import Pair
from relsvm.kernels import PairKernel
from relsvm.kernels.axis import Axis
from relsvm.kernels.context import Context, Stats
from relsvm.study.corpora import Corpus, markable_nodes, self_pair, texts_to_mark
from relsvm.study.plan import ASSIGNED_BEAM, EXACT_ON_ALL, Plan
from relsvm.svm.estimators import RelationalSVC

_SYNTHETIC_TEXTS = 40
_BEAM_PAIRS = 100

Figures = dict[str, float]


@dataclass(frozen=True)
class Case:
    """``x`` is what the study varies: a percentage, a number of placeholders or a width."""

    study: str
    data: str
    method: str
    x: float
    measure: Callable[[], Figures]


def list_cases(plan: Plan, corpora: Mapping[str, Corpus], test: Corpus) -> list[Case]:
    """All but the study of training use the first corpus."""
    name, first = next(iter(corpora.items()))
    studies = {
        "training": (case for item in corpora.items() for case in _training(plan, *item)),
        "testing": _testing(plan, name, first, test),
        "placeholders": _placeholders(plan, name, first),
        "beam": _beam(plan, name, first),
        "cache": _cache(plan, name, first),
    }
    return [case for study, cases in studies.items() if study in plan.studies for case in cases]


def _growing(plan: Plan, corpus: Corpus) -> Iterator[tuple[str, float, Corpus]]:
    capped = corpus.capped(plan.cap)
    for step in range(1, plan.steps + 1):
        share = step / plan.steps
        for method in plan.methods:
            yield method, 100 * share, capped.prefix(share)
        if "exact" in plan.methods:
            yield EXACT_ON_ALL, 100 * share, corpus.prefix(share)


def _training(plan: Plan, name: str, corpus: Corpus) -> Iterator[Case]:
    for method, percent, subset in _growing(plan, corpus):
        yield Case("training", name, method, percent, partial(_fit, plan.kernel(method), subset))


def _testing(plan: Plan, name: str, corpus: Corpus, test: Corpus) -> Iterator[Case]:
    @cache
    def trained(on_all: bool) -> Machine:
        data = corpus if on_all else corpus.capped(plan.cap)
        return RelationalSVC(plan.kernel("exact")).fit(data.pairs, data.labels).machine_

    def measure(method: str, subset: Corpus) -> Figures:
        machine = replace(trained(method == EXACT_ON_ALL), kernel=plan.kernel(method))
        backend = Backend(Context())
        machine.decide(subset.pairs, backend)
        return _figures(backend.context.stats(), len(subset.pairs))

    for method, percent, subset in _growing(plan, test):
        yield Case("testing", name, method, percent, partial(measure, method, subset))


def _placeholders(plan: Plan, name: str, corpus: Corpus) -> Iterator[Case]:
    """The same texts at every count, one half against the other."""
    texts = texts_to_mark(corpus, plan.most_placeholders, _SYNTHETIC_TEXTS)
    most = min(plan.most_placeholders, *map(markable_nodes, texts))

    def measure(method: str, count: int) -> Figures:
        pairs = [self_pair(text, count, plan.seed + at) for at, text in enumerate(texts)]
        return _matrix(plan.kernel(method), pairs[::2], pairs[1::2])[1]

    for count in range(1, most + 1):
        for method in plan.methods:
            if count <= plan.cap or method in ("beam", "exact"):
                yield Case("placeholders", name, method, count, partial(measure, method, count))


def _beam(plan: Plan, name: str, corpus: Corpus) -> Iterator[Case]:
    """On the pairs with the most placeholders, where a beam is most needed."""
    pairs = sorted(corpus.pairs, key=lambda pair: -len(pair.placeholders))[:_BEAM_PAIRS]

    def measure(kernel: PairKernel) -> Figures:
        values, figures = _matrix(kernel, pairs[::2], pairs[1::2])
        exact = plan.kernel("exact")(pairs[::2], pairs[1::2])
        errors = np.abs(exact - values) / np.where(exact > 0, exact, 1)
        errors[errors < 1e-12] = 0  # rounding
        return figures | {
            "mean_error": float(errors.mean()),
            "max_error": float(errors.max()),
            "wrong_share": float((errors > 0).mean()),
        }

    yield Case("beam", name, "exact", 0, partial(measure, plan.kernel("exact")))
    for width in plan.beam_widths:
        for method in ("beam", ASSIGNED_BEAM):
            yield Case("beam", name, method, width, partial(measure, plan.kernel(method, width)))


def _cache(plan: Plan, name: str, corpus: Corpus) -> Iterator[Case]:
    gram_mb = 8 * len(corpus.pairs) ** 2 / 2**20
    for percent in plan.cache_percents:
        measure = partial(_fit, plan.kernel("exact"), corpus, cache_mb=gram_mb * percent / 100)
        yield Case("cache", name, "exact", percent, measure)


def _fit(kernel: PairKernel, corpus: Corpus, **params: Any) -> Figures:
    stats = RelationalSVC(kernel, **params).fit(corpus.pairs, corpus.labels).stats_
    hit_rate = stats.cache_hits / max(1, stats.cache_hits + stats.cache_misses)
    return _figures(stats, len(corpus.pairs)) | {"hit_rate": hit_rate}


def _matrix(kernel: PairKernel, rows: list[Pair], columns: list[Pair]) -> tuple[Floats, Figures]:
    backend = Backend(Context())
    values = backend.source(kernel, Axis(rows), Axis(columns)).block(index_range(0, len(rows)))
    return values, _figures(backend.context.stats(), len(rows) + len(columns))


def _figures(stats: Stats, examples: int) -> Figures:
    return {
        "examples": examples,
        "seconds": stats.seconds,
        "delta_iterations": stats.delta_iterations,
        "kernel_evaluations": stats.kernel_evaluations,
    }
