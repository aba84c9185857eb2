"""The preset ``rules`` on corpora of raw sentences, with and without its rules."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from relsvm import InputError, RelationalSVC, RelationalSVR, read_examples
from relsvm.kernels import Sum
from relsvm.metrics import compare_classification, compare_ranking, compare_regression
from relsvm.svm.presets import get_preset
from relsvm.text import DependencyLinker


@dataclass(frozen=True)
class Task:
    train: str
    test: str
    figure: Literal["accuracy", "pearson", "map"] = "accuracy"
    language: str = "en"
    reading: dict[str, Any] = field(default_factory=dict)


_SICK = "sick/SICK_train.txt", "sick/SICK_test_annotated.txt"
TASKS = {
    "SICK, entailment": Task(*_SICK),
    "SICK, relatedness": Task(*_SICK, "pearson", reading={"label_column": "relatedness_score"}),
    "SNLI": Task("snli/dev.tsv.gz", "snli/test.tsv.gz"),
    "MED": Task("med/train.tsv.gz", "med/test.tsv.gz"),
    "RTE2": Task("rte/rte2_dev.xml", "rte/rte2_test.xml"),
    "WikiQA": Task("wikiqa/train.tsv.gz", "wikiqa/test.tsv.gz", "map"),
    "RTE3 in German": Task("rte/rte3_german_dev.xml", "rte/rte3_german_test.xml", language="de"),
}


def measure_sentences(data: Path, names: Iterable[str] = tuple(TASKS)) -> dict[str, Any]:
    return {name: _compared(data, TASKS[name]) for name in names}


def report_sentences(results: dict[str, Any]) -> str:
    rows = [
        "| data | figure | features alone | with rules | difference (95% interval) | p |",
        "|---|---|---|---|---|---|",
    ]
    for name, r in results.items():
        figure = {"map": "MAP", "pearson": "Pearson"}.get(TASKS[name].figure, "accuracy")
        gain = f"{r['difference']:+.3f} ({r['low']:+.3f} to {r['high']:+.3f})"
        p_value = "<0.001" if r["p_value"] < 0.001 else f"{r['p_value']:.3f}"
        rows.append(
            f"| {name} | {figure} | {r['second']:.3f} | {r['first']:.3f} | {gain} | {p_value} |"
        )
    return "\n".join(rows) + "\n"


def _compared(data: Path, task: Task) -> dict[str, float]:
    """The whole preset is the comparison's first system, and its features alone the second."""
    (train, labels), (test, gold) = (_linked(data / path, task) for path in (task.train, task.test))
    whole = get_preset("rules", train).kernel
    features = Sum(weight=1.0, **{n: term for n, term in whole.terms().items() if n != "rules"})
    estimator: Any = RelationalSVR if task.figure == "pearson" else RelationalSVC
    models = [
        estimator.from_preset("rules", kernel=k).fit(train, labels) for k in (whole, features)
    ]
    if task.figure == "map":
        first, second = (model.decision_function(test) for model in models)
        relevant, groups = gold == models[0].classes_[1], [pair.group for pair in test]
        compared = compare_ranking(relevant, first, second, groups, ranked="answered")
    else:
        first, second = (model.predict(test) for model in models)
        compare = compare_regression if task.figure == "pearson" else compare_classification
        compared = compare(gold, first, second)
    return asdict(compared[task.figure])


def _linked(path: Path, task: Task) -> tuple[list[Any], Any]:
    examples, labels = read_examples(path, **task.reading)
    if labels is None:
        raise InputError(f"{path} has no labels")
    return DependencyLinker(task.language).transform(examples), labels
