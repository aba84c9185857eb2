"""The forms in which ``relsvm predict`` prints its results."""

from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from relsvm._util.arrays import Floats
from relsvm._util.terminal import terminal_safe
from relsvm.cli import output
from relsvm.data.examples import AnyExample
from relsvm.data.sentences import Span
from relsvm.errors import InputError
from relsvm.svm import AnyModel, Classifier


class Prediction(NamedTuple):
    example: AnyExample
    label: Any
    score: float
    probabilities: dict[str, float] | None
    evidence: list[Span] | None


def predictions(
    model: AnyModel, X: Sequence[AnyExample], values: Floats, with_evidence: bool
) -> Iterator[Prediction]:
    chances: Iterable[Any] = [None] * len(X)
    finder = getattr(model.linker_, "evidence", None)
    evidence = finder(X) if finder and with_evidence else [None] * len(X)
    if not isinstance(model, Classifier):
        labels = scores = values[:, 0].tolist()
    else:
        labels, scores = model.labels_for(values).tolist(), model.scores_for(values).tolist()
        if model.probability:
            names = [*map(str, model.classes_.tolist())]
            rows = model.probabilities_for(values).tolist()
            chances = (dict(zip(names, row, strict=True)) for row in rows)
    return map(Prediction, X, labels, scores, chances, evidence)


def print_text(args: Namespace, results: Iterable[Prediction]) -> None:
    cells: dict[Any, str] = {}
    for _, label, score, *_ in results:
        cell = cells.get(label) or terminal_safe(label)
        if not isinstance(label, float):
            cells[label] = cell
        print(f"{cell}\t{score:.8g}" if args.scores else cell)


def print_jsonl(args: Namespace, results: Iterable[Prediction]) -> None:
    for example, label, score, probabilities, evidence in results:
        record = {"id": example.id, "label": label, "score": score}
        more = {"probabilities": probabilities, "evidence": evidence}
        output.print_json(record | {name: own for name, own in more.items() if own})


def print_trec(args: Namespace, results: Iterable[Prediction]) -> None:
    """A run file: ``group Q0 id rank score relsvm``. It keeps only ids and scores meanwhile."""
    groups: dict[str, dict[str, float]] = defaultdict(dict)
    for position, (example, _, score, *_) in enumerate(results):
        if example.group is None:
            raise InputError(
                f"a run file needs groups, and example {position} has none: name their column "
                "with --group-column"
            )
        name = str(position) if example.id is None else _word(example.id)
        own = groups[_word(example.group)]
        if name in own:
            raise InputError(f"the group {example.group!r} has two examples with the id {name!r}")
        own[name] = score
    for group, own in groups.items():
        for rank, name in enumerate(sorted(own, key=lambda name: -own[name]), 1):
            print(group, "Q0", name, rank, repr(own[name]), "relsvm")


PRINTERS = {"text": print_text, "jsonl": print_jsonl, "trec": print_trec}


def _word(name: str) -> str:
    """trec_eval divides a line at white space."""
    return terminal_safe("_".join(name.split()))
