"""The preset ``rules`` on corpora of raw sentences, with and without its rules."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from relsvm import InputError, RelationalSVC, RelationalSVR, read_examples
from relsvm.metrics import compare_classification, compare_ranking, compare_regression
from relsvm.presets import get_preset
from relsvm.svm.validation import without_each_term
from relsvm.text import DependencyLinker


@dataclass(frozen=True)
class Task:
    train: str
    test: str
    figure: Literal["accuracy", "pearson", "map"] = "accuracy"
    linking: dict[str, Any] = field(default_factory=dict)
    reading: dict[str, Any] = field(default_factory=dict)

    def model(self, **params: Any) -> Any:
        estimator = RelationalSVR if self.figure == "pearson" else RelationalSVC
        return estimator(preset="rules", **params)


_SICK = "sick/SICK_train.txt", "sick/SICK_test_annotated.txt"
_SNLI = "snli/dev.tsv.gz", "snli/test.tsv.gz"
GERMAN = "RTE3 in German"
TASKS = {
    "SNLI": Task(*_SNLI),
    "SNLI, static vectors": Task(*_SNLI, linking={"embeddings": "static"}),
    "SICK": Task(*_SICK),
    "SICK's relatedness": Task(*_SICK, "pearson", reading={"label_column": "relatedness_score"}),
    "MED": Task("med/train.tsv.gz", "med/test.tsv.gz"),
    "RTE2": Task("rte/rte2_dev.xml", "rte/rte2_test.xml"),
    "WikiQA": Task("wikiqa/train.tsv.gz", "wikiqa/test.tsv.gz", "map"),
    GERMAN: Task("rte/rte3_german_dev.xml", "rte/rte3_german_test.xml", linking={"language": "de"}),
}


def measure_sentences(
    data: Path, names: Iterable[str] = tuple(TASKS), multilingual: str | None = None
) -> dict[str, Any]:
    tasks = {name: TASKS[name] for name in names}
    if multilingual:
        linking = TASKS[GERMAN].linking | {"embeddings": multilingual}
        tasks[f"{GERMAN}, multilingual encoder"] = replace(TASKS[GERMAN], linking=linking)
    return {name: {"figure": task.figure} | _compared(data, task) for name, task in tasks.items()}


def report_sentences(results: dict[str, Any]) -> str:
    rows = [
        "| data | figure | the preset | without its rules | difference (95% interval) | p |",
        "|---|---|---|---|---|---|",
    ]
    for name, r in results.items():
        figure = {"map": "MAP", "pearson": "Pearson"}.get(r["figure"], "accuracy")
        gain = f"{r['difference']:+.3f} ({r['low']:+.3f} to {r['high']:+.3f})"
        p_value = "<0.001" if r["p_value"] < 0.001 else f"{r['p_value']:.3f}"
        rows.append(
            f"| {name} | {figure} | {r['first']:.3f} | {r['second']:.3f} | {gain} | {p_value} |"
        )
    return "\n".join(rows) + "\n"


def labelled(path: Path, task: Task) -> tuple[list[Any], Any]:
    examples, labels = read_examples(path, **task.reading)
    if labels is None:
        raise InputError(f"{path} has no labels")
    return examples, np.asarray(labels)


def linked(path: Path, task: Task) -> tuple[list[Any], Any]:
    examples, labels = labelled(path, task)
    return DependencyLinker(**task.linking).transform(examples), labels


def _compared(data: Path, task: Task) -> dict[str, Any]:
    (train, labels), (test, gold) = (linked(data / path, task) for path in (task.train, task.test))
    whole = get_preset("rules", train).kernel
    kernels = whole, without_each_term(whole)["rules"]
    models = [task.model(kernel=kernel).fit(train, labels) for kernel in kernels]
    if task.figure == "map":
        first, second = (model.decision_function(test) for model in models)
        relevant, groups = gold == models[0].classes_[1], [pair.group for pair in test]
        compared = compare_ranking(relevant, first, second, groups, ranked="answered")
    else:
        first, second = (model.predict(test) for model in models)
        compare = compare_regression if task.figure == "pearson" else compare_classification
        compared = compare(gold, first, second)
    return asdict(compared[task.figure])
