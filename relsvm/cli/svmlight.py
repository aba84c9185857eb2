"""``relsvm learn`` and ``relsvm classify``: svm_learn's and svm_classify's command lines."""

import math
import os
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from relsvm._util.arrays import Floats
from relsvm._util.atomic import replacing
from relsvm._util.checks import check_number
from relsvm._util.progress import show_progress
from relsvm.cli.destinations import check_model_output, check_scores_output
from relsvm.data.examples import AnyExample, Example, name_of
from relsvm.data.labels import BY_ALPHABET, choose_positive, polarity
from relsvm.errors import DataWarning, InputError
from relsvm.formats import read_examples
from relsvm.formats.trees.svmlight import FEATURE_ZERO
from relsvm.kernels import Kernel
from relsvm.svm.settings import Settings
from relsvm.svm.tasks import Classes, Scores
from relsvm.svm.training import Training, default_C, open_trainer
from relsvm.svmlight.flags import (
    CLASSIFY_FLAGS,
    LEARN_FLAGS,
    Flag,
    Flags,
    describe,
    parse_arguments,
)
from relsvm.svmlight.models import load_model, save_model
from relsvm.svmlight.translation import TREES_AND_VECTORS, kernel_from_flags

_LEARN_USAGE = "relsvm learn [flags] DATA [MODEL]"
_CLASSIFY_USAGE = "relsvm classify [flags] DATA [MODEL [PREDICTIONS]]"
_DEFAULT_MODEL, _DEFAULT_PREDICTIONS = "svm_model", "svm_predictions"


def learn(argv: list[str]) -> None:
    """Train as svm_learn does, and write its model file (by default svm_model)."""
    if _asks_for_help(argv):
        _print_help(_LEARN_USAGE, "Train as SVM-light-TK's svm_learn does.", LEARN_FLAGS)
        return
    flags, files = parse_arguments(argv, LEARN_FLAGS)
    data, model = _with_defaults(files, [_DEFAULT_MODEL], _LEARN_USAGE)
    kernel = kernel_from_flags(flags)
    is_regression = flags["-z"] == "r"
    if is_regression and flags["-j"] != 1:
        raise InputError("-j is not supported with -z r")
    check_model_output(model, data)
    if flags["-a"]:
        if os.path.realpath(flags["-a"]) == os.path.realpath(model) != os.devnull:
            raise InputError(f"{model} is named both for the model and for -a")
        check_scores_output(flags["-a"], data)

    X, y = read_examples(data, unlabelled="keep", regression=is_regression)
    if y is None:
        raise InputError(f"{data} has no labels")
    _refuse_feature_zero(X, data)
    targets = y.astype(np.float64) if is_regression else _signs(y.tolist(), data)
    labelled = np.flatnonzero(~np.isnan(targets))
    if len(labelled) < len(X):
        warnings.warn(
            f"{data}: skipped {len(X) - len(labelled):,} of {len(X):,} examples without a label; "
            "transduction is not supported",
            DataWarning,
            stacklevel=2,
        )
    with show_progress(flags["-v"] > 0 and sys.stderr.isatty()):
        training = _train(flags, kernel, [X[at] for at in labelled], targets[labelled], data)

    save_model(training.machine, model, n_examples=len(X))
    if flags["-a"]:
        alphas = np.zeros(len(X))
        alphas[labelled] = training.solutions[0].coefficients
        if is_regression:  # two variables an example, the second ones in reverse order
            alphas = np.concatenate([np.maximum(alphas, 0), np.minimum(alphas, 0)[::-1]])
        _write_lines(flags["-a"], (f"{alpha:.8g}" for alpha in alphas.tolist()))
    if flags["-v"] > 0:
        _print_summary(flags, training)


def classify(argv: list[str]) -> None:
    """Predict as svm_classify does, and write its predictions file (by default svm_predictions)."""
    if _asks_for_help(argv):
        _print_help(_CLASSIFY_USAGE, "Predict as SVM-light-TK's svm_classify does.", CLASSIFY_FLAGS)
        return
    flags, files = parse_arguments(argv, CLASSIFY_FLAGS)
    data, model, out = _with_defaults(
        files, [_DEFAULT_MODEL, _DEFAULT_PREDICTIONS], _CLASSIFY_USAGE
    )
    check_scores_output(out, data, model)
    machine = load_model(model)
    X, y = read_examples(data, unlabelled="keep")
    with show_progress(flags["-v"] > 0 and sys.stderr.isatty()):
        scores = machine.decide(X)[:, 0]
    spell = "{:.8g}".format if flags["-f"] else _two_columns
    _write_lines(out, map(spell, scores.tolist()))
    if flags["-v"] >= 2 and y is not None:
        _print_accuracy(y.tolist(), scores)


def _asks_for_help(argv: list[str]) -> bool:
    # With a value, -h is one of svm_learn's flags.
    return "-?" in argv or "--help" in argv or argv == ["-h"]


def _print_help(usage: str, purpose: str, known: Mapping[str, Flag]) -> None:
    print(f"usage: {usage}\n\n{purpose} Flags, with their defaults:\n\n{describe(known)}")


def _with_defaults(files: list[str], defaults: list[str], usage: str) -> list[str]:
    if not 1 <= len(files) <= 1 + len(defaults):
        raise InputError(f"got {len(files)} file names; usage: {usage}")
    return files + defaults[len(files) - 1 :]


def _refuse_feature_zero(X: Sequence[AnyExample], data: str) -> None:
    """Before training, since the model file could not hold it."""
    for at, example in enumerate(X):
        if isinstance(example, Example) and any(FEATURE_ZERO in v.indices for v in example.vectors):
            raise InputError(
                f"{data}: {name_of(example, at)} has the feature 0, and SVM-light-TK's models "
                "number features from 1; `relsvm train` reads this file"
            )


def _signs(labels: list[Any], data: str) -> Floats:
    """+1 or -1 for each label, and NaN for none. Of a number, only the sign counts."""
    classes = sorted(set(labels) - {None})
    if isinstance(classes[0], str):
        if (positive := choose_positive(classes)) is None:
            raise InputError(f"{data}: classification needs two classes, not {len(classes)}")
        if positive.reason == BY_ALPHABET:
            warnings.warn(f"{data}: +1 is {positive.label!r}, {BY_ALPHABET}", DataWarning, 2)
        sign = {label: 1.0 if label == positive.label else -1.0 for label in classes}
    else:
        sign = {label: 1.0 if label > 0 else -1.0 for label in classes if label or classes[0] == 0}
    if len(set(sign.values())) < 2:
        raise InputError(f"{data}: classification needs labels both above 0 and not")
    return np.array([sign.get(label, math.nan) for label in labels])


def _train(
    flags: Flags, kernel: Kernel, X: Sequence[AnyExample], targets: Floats, data: str
) -> Training:
    C = flags["-c"] or None
    if C is not None:
        check_number("C", C, above=0)
    if flags["-t"] != TREES_AND_VECTORS:
        if not any(isinstance(x, Example) and x.vectors and x.vectors[0].items() for x in X):
            raise InputError(
                f"{data}: -t {flags['-t']} reads each example's first vector, and all are empty; "
                "-t 5 reads trees and further vectors"
            )
        C = C or default_C(_squared_distances_from_origin(kernel, X))
    settings = Settings(tol=flags["-e"], cache_mb=flags["-m"])
    task = Scores(targets, flags["-w"]) if flags["-z"] == "r" else Classes(targets)
    with open_trainer(
        kernel, X, task, np.where(targets > 0, flags["-j"], 1.0), settings
    ) as trainer:
        return trainer.fit(C)


def _squared_distances_from_origin(kernel: Kernel, X: Sequence[AnyExample]) -> Floats:
    origin = [Example((), [{}])]
    return kernel.diag(X) - 2 * kernel(X, origin)[:, 0] + kernel.diag(origin)


def _write_lines(path: str, lines: Iterable[str]) -> None:
    with replacing(path) as temporary:
        temporary.write_text("".join(f"{line}\n" for line in lines))


def _two_columns(score: float) -> str:
    winner, loser = ("+1", "-1") if score > 0 else ("-1", "+1")
    return f"{abs(score):.8g}:{winner} {-abs(score):.8g}:{loser}"


# Scripts search svm_learn's and svm_classify's output, so these lines keep their wording.
def _print_summary(flags: Flags, training: Training) -> None:
    if not flags["-c"]:
        print(f"Setting default regularization parameter C={training.C:.4f}")
    alphas = training.machine.coefficients[0]
    at_bound = (alphas == training.C * flags["-j"]) | (alphas == -training.C)
    print(f"Number of SV: {len(alphas)} (including {at_bound.sum()} at upper bound)")
    print(f"Number of kernel evaluations: {training.stats.kernel_evaluations}")


def _print_accuracy(labels: list[Any], scores: Floats) -> None:
    polarities = {label: polarity(label) for label in set(labels)}
    if None in polarities.values():
        return
    gold, predicted = np.array([polarities[label] for label in labels]), scores > 0
    right, found, total = (gold == predicted).sum(), (gold & predicted).sum(), len(labels)
    with np.errstate(invalid="ignore"):
        precision, recall = 100 * found / predicted.sum(), 100 * found / gold.sum()
        f1 = 2 * precision * recall / (precision + recall)
    counts = f"{right} correct, {total - right} incorrect, {total} total"
    print(f"Accuracy on test set: {100 * right / total:.2f}% ({counts})")
    print(f"Precision/recall on test set: {precision:.2f}%/{recall:.2f}%")
    print(f"F1-measure on test set: {f1:.2f}%")
