"""``relsvm train``."""

from argparse import Namespace
from collections.abc import Sequence

from relsvm.cli import inputs, output, reading
from relsvm.cli.arguments.common import given
from relsvm.cli.scoring import AnyModel
from relsvm.data.examples import AnyExample
from relsvm.errors import InputError
from relsvm.svm import Classifier, Regressor


def train(args: Namespace) -> None:
    inputs.check_output(args.model, args.data)
    X, y = reading.read_labelled(args, args.data, regression=args.regression)
    model = configured_model(args, X).fit(X, y)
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


def configured_model(args: Namespace, X: Sequence[AnyExample]) -> AnyModel:
    preset = inputs.choose_preset(args, X)
    params = {
        "kernel": inputs.choose_kernel(args, preset, X),
        "linker": preset and preset.linker,
        "C": preset and preset.C,
        "n_jobs": args.jobs,
        **given(args, "C", "solver", "repair", "tol", "max_iter", "cache_mb", "store"),
    }
    if args.regression:
        if args.class_weight:
            raise InputError("--class-weight does not apply to --regression")
        return Regressor(**params, **given(args, "epsilon"))
    if args.epsilon is not None:
        raise InputError("--epsilon applies only to --regression")
    class_weight = args.class_weight or (preset.class_weight if preset else None)
    return Classifier(**params, class_weight=None if class_weight == "none" else class_weight)
