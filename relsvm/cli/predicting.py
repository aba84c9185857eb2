"""``relsvm predict`` and ``relsvm explain``."""

import warnings
from argparse import Namespace
from typing import Any

from relsvm.cli import inputs, output, reading
from relsvm.cli.linking import place_linker
from relsvm.cli.scoring import AnyModel, positive_scores
from relsvm.data.coercion import as_examples
from relsvm.data.examples import AnyExample, Pair
from relsvm.data.labels import positive_label
from relsvm.errors import InputError
from relsvm.formats import csv_safe
from relsvm.svm import Classifier, Regressor, load_as


def predict(args: Namespace) -> None:
    model = load_model(args)
    X = _examples(args)
    values, _ = model.decide(X, client=args.scheduler)
    if isinstance(model, Regressor):
        labels = scores = values[:, 0].tolist()
    else:
        labels = model.labels_for(values).tolist()
        two = len(model.classes_) == 2
        scores = (positive_scores(model, values) if two else values.max(axis=1)).tolist()
    for example, label, value in zip(X, labels, scores, strict=True):
        if args.json:
            output.print_json({"id": example.id, "label": label, "score": value})
        else:
            cell = csv_safe(" ".join(str(label).split()))
            print(f"{cell}\t{value:.8g}" if args.scores else cell)


def explain(args: Namespace) -> None:
    if args.html:
        inputs.check_output(args.html, args.model, args.data)
    model = load_model(args)
    which: dict[str, Any] = {}
    if not isinstance(model, Regressor) and len(model.classes_) == 2:
        which["label"] = positive_label(model.classes_.tolist())
    explanation = model.explain(_chosen(args, _examples(args)), top=args.top, **which)
    if args.html:
        explanation.save_html(args.html)
    if args.json:
        output.print_json(explanation.to_dict())
    else:
        print(explanation)


def load_model(args: Namespace) -> AnyModel:
    model = load_as(args.model, Classifier, Regressor)
    model.n_jobs, model.store = getattr(args, "jobs", None), getattr(args, "store", None)
    if model.linker_ is not None:
        place_linker(model.linker_, args)
    elif args.resources:
        warnings.warn(
            f"{args.model} has no linker, so --resources has no effect; set NLTK_DATA", stacklevel=1
        )
    return model


def _examples(args: Namespace) -> list[AnyExample]:
    typed = [part for part in (args.text, args.hypothesis) if part is not None]
    if args.data is not None and not typed:
        return reading.read(args, args.data, unlabelled="keep")[0]
    if args.data is not None or args.text is None:
        raise InputError("give either DATA, or --text and --hypothesis")
    if len(typed) == 1 and not args.text.lstrip().startswith("("):
        raise InputError("--text needs --hypothesis, unless it is a single tree")
    (example,) = as_examples([typed])
    if args.literal_labels and isinstance(example, Pair):
        return [Pair(*typed, literal_labels=True)]
    return [example]


def _chosen(args: Namespace, X: list[AnyExample]) -> AnyExample:
    if args.id is not None:
        X = [example for example in X if example.id == args.id]
        if len(X) != 1:
            raise InputError(f"{args.data} has {len(X)} examples with the id {args.id!r}")
    elif args.index is not None:
        if not 0 <= args.index < len(X):
            raise InputError(f"--index must be from 0 to {len(X) - 1}, got {args.index}")
        return X[args.index]
    elif len(X) > 1:
        raise InputError(f"{args.data} has {len(X):,} examples: choose one with --id or --index")
    return X[0]
