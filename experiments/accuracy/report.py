"""The measured figures as Markdown tables, beside the published ones."""

from collections.abc import Callable

from experiments.accuracy.measure import Column, Figures
from experiments.accuracy.systems import BASELINE, SYSTEMS

# Moschitti & Zanzotto (2007), Tables 1 and 2, in the order of SYSTEMS.
_PUBLISHED = {
    "RTE1": ["0.597", "0.619", "0.631", "0.605", "0.621"],
    "RTE2": ["0.617", "0.616", "0.640", "0.621", "0.617"],
    "AVE 2006": [
        "0.251 / 0.823 / 0.385",
        "0.398 / 0.384 / 0.391",
        "0.386 / 0.495 / 0.434",
        "0.364 / 0.478 / 0.414",
        "0.310 / 0.571 / 0.401",
    ],
    "5-fold": ["0.619 ± 0.022", "0.619 ± 0.013", "0.642 ± 0.018", "0.635 ± 0.028", "0.639 ± 0.019"],
}

Cells = tuple[str, list[str]]  # a heading, and a cell for each system


def report(results: dict[str, Column]) -> str:
    def cells(heading: str, corpus: str, spell: Callable[[Figures], str]) -> Cells:
        return heading, [spell(results[corpus][system]) for system in SYSTEMS]

    def tested(heading: str, corpus: str, spell: Callable[[Figures], str]) -> list[Cells]:
        p_values = cells("p", corpus, lambda f: "<0.001" if f["p"] < 0.001 else f"{f['p']:.3f}")
        p_values[1][SYSTEMS.index(BASELINE)] = ""
        return [cells(heading, corpus, spell), p_values]

    entailment = [
        column
        for corpus in ("RTE1", "RTE2")
        for column in (_published("paper", corpus), *tested(corpus, corpus, _interval("accuracy")))
    ]
    answers = [
        _published("paper, AVE 2006: P / R / F1", "AVE 2006"),
        cells("AVE 2007: P / R", "AVE 2007", lambda f: f"{f['precision']:.3f} / {f['recall']:.3f}"),
        *tested("F1", "AVE 2007", _interval("f1")),
        *tested("TREC-QA: MAP", "TREC-QA", _interval("map")),
        cells("MRR", "TREC-QA", lambda f: f"{f['mrr']:.3f}"),
    ]
    folds = [_published("paper", "5-fold")]
    for corpus in ("RTE2 dev", "RTE2 dev + test"):
        folds += tested(corpus, f"{corpus}, 5-fold", _with_limit)
    questions = results["TREC-QA"][BASELINE]["groups"]
    return "\n".join(
        [
            "## Table 1: entailment\n",
            "Accuracy, with a 95% bootstrap interval, and p for a paired test against LK.\n",
            _table(entailment),
            "## Table 1: answers\n",
            f"AVE 2007 and TREC-QA ({questions} questions with both labels) "
            "stand in for AVE 2006.\n",
            _table(answers),
            "## Table 2: 5-fold cross-validation on RTE2\n",
            "Mean accuracy, with 90% confidence limits.\n",
            _table(folds),
        ]
    )


def _published(heading: str, corpus: str) -> Cells:
    figures = _PUBLISHED[corpus]
    return heading, figures + [""] * (len(SYSTEMS) - len(figures))


def _interval(name: str) -> Callable[[Figures], str]:
    return lambda figures: f"{figures[name]:.3f} ({figures['low']:.2f}–{figures['high']:.2f})"


def _with_limit(figures: Figures) -> str:
    return f"{figures['accuracy']:.3f} ± {figures['limit']:.3f}"


def _table(columns: list[Cells]) -> str:
    header = ["", *(heading for heading, _ in columns)]
    body = zip(SYSTEMS, *(cells for _, cells in columns), strict=True)
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *body))
