"""``relsvm evaluate`` and ``relsvm cross-validate``."""

from argparse import Namespace

import numpy as np

from relsvm._util.progress import progress
from relsvm.cli import output, reading
from relsvm.cli.predicting import load_model
from relsvm.cli.scoring import score
from relsvm.cli.training import configured_model
from relsvm.metrics import make_folds
from relsvm.svm import Regressor


def evaluate(args: Namespace) -> None:
    model = load_model(args)
    X, y = reading.read_labelled(args, args.data, regression=isinstance(model, Regressor))
    output.print_figures(args, score(model, X, y, args.scheduler))


def cross_validate(args: Namespace) -> None:
    X, y = reading.read_labelled(args, args.data, regression=args.regression)
    folds = make_folds(X, None if args.regression else y, args.folds, args.seed)
    model = configured_model(args, X)
    if model.linker is not None:
        X = list(model.linker.transform(X))  # once, since linking learns nothing from the data
    results = []
    with progress("cross-validating", len(folds), "folds") as advance:
        for trained, held_out in folds:
            model.fit([X[at] for at in trained], y[trained])
            results.append(score(model, [X[at] for at in held_out], y[held_out]))
            advance(1)

    names = [
        n for n, v in results[0].items() if isinstance(v, float) and all(n in r for r in results)
    ]
    table = {name: np.array([result[name] for result in results]) for name in names}
    if args.json:
        output.print_json(
            {**{name: values.mean() for name, values in table.items()}, "folds": results}
        )
        return
    spread = {n: f"{values.mean():.4f} ± {values.std(ddof=1):.4f}" for n, values in table.items()}
    output.print_figures(args, {"folds": len(folds), **spread})
