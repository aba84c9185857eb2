"""What tuning costs, in kernel evaluations and beside scikit-learn's grid search."""

from collections.abc import Iterator

from experiments.benchmark.beside import beside_release
from experiments.benchmark.corpora import ALL_RTE, linked
from experiments.benchmark.measuring import Result, Setup, spell
from relsvm import RelationalSVC
from relsvm.kernels import PairKernel
from relsvm.svm.tuning import tune

_CS = [0.05, 0.15, 0.5, 1.5, 5]
_PREPARE = """
from sklearn.model_selection import GridSearchCV
from relsvm import RelationalSVC, read_examples
from relsvm.kernels import PairKernel
from relsvm.metrics import make_folds
X, y = read_examples(data / "linked/rte2_dev.jsonl")
model = RelationalSVC(PairKernel())
"""


def tuning(setup: Setup) -> Iterator[Result]:
    X, y = linked(setup.data, *ALL_RTE)
    stats = tune(RelationalSVC(PairKernel()), X, y, {"C": _CS}).stats
    yield Result(
        f"`tune`, five values of C, five folds and the final fit, K_max on {len(X):,} pairs",
        f"{stats.kernel_evaluations:,} evaluations in {spell(stats.seconds)}",
        f"the full matrix: {len(X) ** 2:,}",
        stats.kernel_evaluations / len(X) ** 2,
        at_most=1.5,
    )

    ours, theirs = beside_release(
        setup,
        _PREPARE,
        f"from relsvm.svm.tuning import tune\ntune(model, X, y, {{'C': {_CS}}})",
        theirs=f"GridSearchCV(model, {{'C': {_CS}}}, cv=make_folds(X, y)).fit(X, y)",
        repeats=min(3, setup.repeats),
    )
    yield Result(
        "the same search on RTE2 dev",
        spell(ours["seconds"]),
        f"the release under `GridSearchCV`: {spell(theirs['seconds'])}" if theirs else "",
        theirs["seconds"] / ours["seconds"] if theirs else None,
    )
