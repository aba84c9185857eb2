"""The preset ``relations`` on SemEval-2010 and AIMed, whole and term by term."""

from pathlib import Path
from typing import Any

import numpy as np

from relsvm import RelationalSVC, RelationLinker, read_examples
from relsvm.kernels import Kernel
from relsvm.presets import get_preset
from relsvm.svm.scoring import outcome_of
from relsvm.svm.validation import Validation


def measure_relations(data: Path) -> dict[str, Any]:
    folder = data / "relations"
    train, labels = read_examples(folder / "TRAIN_FILE.TXT")
    test, gold = read_examples(folder / "TEST_FILE_FULL.TXT")
    linker = RelationLinker().fit(train)
    fitted, scored = linker.transform(train), linker.transform(test)
    parts: Any = [read_examples(folder / f"AIMed-{part}.xml") for part in ("train", "test")]
    proteins = RelationLinker().fit_transform([*parts[0][0], *parts[1][0]])
    interacts = np.concatenate([y for _, y in parts])

    def figures(kernel: Kernel) -> dict[str, float]:
        model = RelationalSVC(kernel, preset="relations")
        validation = Validation(model, proteins, interacts, folds=10, seed=0)
        plan = model.plan(proteins, interacts)
        folds = validation.summary(validation.run(plan, [plan.C])[0])
        semeval = outcome_of(model.fit(fitted, labels), scored, gold).figures()
        return {"SemEval": semeval["official_f1"], "F1": folds["f1"].mean, "AUC": folds["auc"].mean}

    whole = get_preset("relations", fitted).kernel
    return {name: figures(kernel) for name, kernel in {**whole.terms(), "all": whole}.items()}


def report_relations(results: dict[str, Any]) -> str:
    rows = ["| terms | SemEval: official F1 | AIMed: F1 | AUC |", "|---|---|---|---|"]
    for name, figures in results.items():
        rows.append(f"| {name} | {' | '.join(f'{value:.3f}' for value in figures.values())} |")
    return "\n".join(rows) + "\n"
