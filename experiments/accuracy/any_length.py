"""Single sentences beside the usual baselines, and claims against passages."""

import random
from pathlib import Path
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from relsvm import RelationalSVC, read_examples
from relsvm.metrics import make_folds
from relsvm.text import DependencyLinker

_OTHER_SENTENCES = 14


def measure_any_length(data: Path) -> dict[str, Any]:
    single = {name: _single(data / "sentences", name) for name in ("trec", "banking")}
    return single | {"SICK's trial pairs": _among_others(data), "QAGS": _claims(data)}


def report_figures(results: dict[str, Any]) -> str:
    rows = [f"| {d} | {n} | {v:.3f} |" for d, own in results.items() for n, v in own.items()]
    return "\n".join(["| data | system | figure |", "|---|---|---|", *rows]) + "\n"


def _read(path: Path) -> tuple[Any, Any]:
    return read_examples(path)


def _single(folder: Path, name: str) -> dict[str, float]:
    (X, y), (X_test, y_test) = (_read(folder / f"{name}_{part}.csv") for part in ("train", "test"))
    linked = [DependencyLinker().fit_transform(own) for own in (X, X_test)]
    inputs = {
        "the preset": (RelationalSVC(), linked),
        "without an encoder": (
            RelationalSVC(linker=DependencyLinker(embeddings=None)),
            (X, X_test),
        ),
        "logistic regression on the vector": (
            LogisticRegression(C=100, max_iter=1000),
            [[example.vectors[0].values for example in own] for own in linked],
        ),
    }
    for longest in (1, 2):
        words = TfidfVectorizer(ngram_range=(1, longest), sublinear_tf=True)
        texts = [[example.text for example in own] for own in (X, X_test)]
        inputs[f"TF-IDF up to {longest} word(s)"] = make_pipeline(words, LinearSVC()), texts
    return {n: model.fit(own[0], y).score(own[1], y_test) for n, (model, own) in inputs.items()}


def _among_others(data: Path) -> dict[str, float]:
    (train, labels), (X, y) = (_read(data / f"sick/SICK_{n}.txt") for n in ("train", "trial"))
    model, rng, passages = RelationalSVC().fit(train, labels), random.Random(0), []
    for pair in X:
        sentences = [other.text for other in rng.sample(train[:3000], _OTHER_SENTENCES)]
        sentences.insert(rng.randrange(_OTHER_SENTENCES + 1), pair.text)
        passages.append((" ".join(f"{own.rstrip('.')}." for own in sentences), pair.hypothesis))
    return {"alone": model.score(X, y), "among other sentences": model.score(passages, y)}


def _claims(data: Path) -> dict[str, float]:
    raw, y = _read(data / "claims/qags_cnndm.jsonl.gz")
    X, is_supported = DependencyLinker().fit_transform(raw), y == "supported"
    scores = cross_val_score(
        RelationalSVC(), X, is_supported, scoring="roc_auc", cv=make_folds(X, y)
    )
    return {"AUC in five folds by article": float(scores.mean())}
