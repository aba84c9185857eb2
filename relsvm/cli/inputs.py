"""From the command line's arguments to an estimator."""

from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from relsvm.cli.arguments.common import given
from relsvm.cli.flags import Flags
from relsvm.data.examples import AnyExample
from relsvm.errors import InputError
from relsvm.svm import AnyModel, Classifier, Ranker, Regressor
from relsvm.svm.prepare import TrainingPlan

_MODELS = {"classification": Classifier, "regression": Regressor, "ranking": Ranker}
_PARAMETERS = (
    *("C", "class_weight", "epsilon", "probability", "solver", "landmarks", "repair"),
    *("tol", "max_iter", "cache_mb", "part_size", "store"),
)


def estimator(args: Namespace) -> AnyModel:
    task = task_of(args)
    parameters: dict[str, Any] = {"epsilon": None} if task == "regression" else {}
    parameters |= given(args, *_PARAMETERS)
    return _MODELS[task](
        **parameters,
        preset=args.preset or "auto",
        changes=Flags(args),
        n_jobs=vars(args).get("jobs"),
    )


def linked(plan: TrainingPlan, examples: Sequence[AnyExample]) -> list[Any]:
    """Further examples, linked as the plan's were."""
    return list(examples if plan.linker is None else plan.linker.transform(examples))


def task_of(args: Namespace) -> str:
    flag = "rank" if vars(args).get("rank") else "regression"
    task = {"rank": "ranking"}.get(flag, flag) if vars(args).get(flag) else "classification"
    if task != "regression" and given(args, "epsilon"):
        raise InputError("--epsilon applies only to --regression")
    for name in given(args, "class_weight", "probability"):
        if task != "classification":
            raise InputError(f"--{name.replace('_', '-')} does not apply to --{flag}")
    return task
