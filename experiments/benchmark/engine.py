"""The engine and the solver against the release, themselves and scikit-learn."""

from collections.abc import Iterator
from functools import partial

from sklearn.svm import SVC

from experiments.benchmark.beside import TOUCH_MEMORY, beside_release, faster
from experiments.benchmark.corpora import ALL_RTE, linked, recombined
from experiments.benchmark.measuring import Result, Setup, medians, slow_down, speed_up
from relsvm import RelationalSVC
from relsvm.kernels import PairKernel
from relsvm.solvers import classification_problem, solve_smo

_IMPORTS = "import relsvm\nfrom relsvm.kernels import PairKernel, TreeKernel\n"
_SNLI = _IMPORTS + 'X, y = relsvm.read_examples(data / "linked/snli_dev.jsonl.gz")\n'
_FITTED = """\
model = relsvm.RelationalSVC(PairKernel()).fit(X[:4000], y[:4000])
X_test, _ = relsvm.read_examples(data / "linked/snli_test.jsonl.gz")
"""
_QUESTIONS = _IMPORTS + 'X, y = relsvm.read_examples(data / "questions/NUM_train.dat")\n'


def values(setup: Setup) -> Iterator[Result]:
    for work, prepare, timed, target in [
        ("Gram matrix, SNLI", _SNLI + TOUCH_MEMORY, "PairKernel()(X)", 1),
        ("`predict`, SNLI, trained on 4,000", _SNLI + _FITTED, "model.predict(X_test)", 1),
        ("Gram matrix, SST, 5,483 questions", _QUESTIONS + TOUCH_MEMORY, "TreeKernel()(X)", 1),
    ]:
        ours, theirs = beside_release(setup, prepare, timed)
        yield faster(work, ours, theirs, target)


def exactness(setup: Setup) -> Iterator[Result]:
    for name, target in [("rte2_dev", 5), ("many_placeholders", 4)]:
        X, _ = linked(setup.data, name)
        jobs = (partial(PairKernel(aggregate), X) for aggregate in ("max", "none"))
        k_max, k_base = medians(3 * setup.repeats, *jobs)
        yield slow_down(f"K_max Gram matrix, `{name}`", k_max, k_base, "K_B", target)


def threads(setup: Setup) -> Iterator[Result]:
    X, y = linked(setup.data, *ALL_RTE)
    two, one = medians(setup.repeats, *(partial(PairKernel(), X, n_jobs=n) for n in (2, 1)))
    yield speed_up(f"Gram matrix, {len(X):,} pairs, two threads", two, one, "one", 1.7)
    fits = (partial(RelationalSVC(PairKernel(), n_jobs=n).fit, X, y) for n in (2, 1))
    two, one = medians(setup.repeats, *fits)
    yield speed_up(f"`fit`, {len(X):,} pairs, two threads", two, one, "one", 1.5)


def solver(setup: Setup) -> Iterator[Result]:
    X, y = recombined(setup.data, 3000)
    gram = PairKernel("mean")(X)
    for C in (1, 100):
        ours, theirs = medians(
            setup.repeats,
            partial(solve_smo, gram, classification_problem(y, C)),
            partial(SVC(kernel="precomputed", C=C).fit, gram, y),
        )
        yield slow_down(f"SMO, precomputed, n = 3,000, C = {C}", ours, theirs, "scikit-learn", 1.5)
