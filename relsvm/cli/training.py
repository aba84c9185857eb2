"""``relsvm train`` and ``relsvm cross-validate``."""

from argparse import Namespace
from collections.abc import Sequence

import numpy as np

from relsvm.cli import inputs, output
from relsvm.cli.scoring import AnyModel, score
from relsvm.errors import InputError
from relsvm.examples import AnyExample
from relsvm.metrics import make_folds
from relsvm.models import Classifier, Regressor
from relsvm.progress import progress


def train(args: Namespace) -> None:
    inputs.check_output(args.model, args.data)
    X, y = inputs.read_labelled(args, args.data, regression=args.regression)
    model = _configured_model(args, X).fit(X, y)
    model.save(args.model)
    support = len(model.support_)
    output.report_work(
        args,
        f"wrote {args.model}: {support:,} support vectors of {len(X):,} examples, trained",
        model.stats_,
        examples=len(X),
        support_vectors=support,
        C=model.C_,
        kernel=model.kernel_.to_dict(),
    )


def cross_validate(args: Namespace) -> None:
    X, y = inputs.read_labelled(args, args.data, regression=args.regression)
    folds = make_folds(X, None if args.regression else y, args.folds, args.seed)
    model = _configured_model(args, X)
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


def _configured_model(args: Namespace, X: Sequence[AnyExample]) -> AnyModel:
    preset = inputs.choose_preset(args, X)
    params = {
        "kernel": inputs.choose_kernel(args, preset, X),
        "linker": preset and preset.linker,
        "C": preset and preset.C,
        "n_jobs": args.jobs,
        **inputs.given(args, "C", "solver", "repair", "tol", "max_iter", "cache_mb", "store"),
    }
    if args.regression:
        if args.class_weight:
            raise InputError("--class-weight does not apply to --regression")
        return Regressor(**params, **inputs.given(args, "epsilon"))
    if args.epsilon is not None:
        raise InputError("--epsilon applies only to --regression")
    class_weight = args.class_weight or (preset.class_weight if preset else None)
    return Classifier(**params, class_weight=None if class_weight == "none" else class_weight)
