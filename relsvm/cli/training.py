"""``relsvm train``."""

from argparse import Namespace

from relsvm.cli import inputs, output, reading
from relsvm.cli.arguments.common import given
from relsvm.data.examples import AnyExample
from relsvm.errors import InputError
from relsvm.svm import AnyModel, Classifier, Ranker, Regressor
from relsvm.svm.prepare import Plan

# Flags that suit only one task: None stands for classification.
_ONLY_FOR = {"epsilon": "regression", "class_weight": None, "probability": None}


def train(args: Namespace) -> None:
    inputs.check_output(args.model, args.data)
    X, y = reading.read_labelled(args, args.data, regression=args.regression)
    plan = plan_in_place(args, X)
    model = planned_model(args, plan).fit(X, y, client=args.scheduler)
    model.save(args.model)
    support = len(model.support_)
    learnt = "a linear model" if plan.solver == "linear" else f"{support:,} support vectors"
    output.report_work(
        args,
        f"wrote {args.model}: {describe(plan)}; {learnt} of {len(X):,} examples, trained",
        model.stats_,
        examples=len(X),
        support_vectors=support,
        C=model.C_,
        kernel=model.kernel_.to_dict(),
        preset=plan.preset,
        solver=plan.solver,
    )


def describe(plan: Plan) -> str:
    return f"preset {plan.preset}" + (f" ({plan.linker.summary()})" if plan.linker else "")


def plan_in_place(args: Namespace, X: list[AnyExample]) -> Plan:
    """X then holds the plan's examples, so that nothing is parsed twice."""
    task = "regression" if args.regression else "rank" if args.rank else None
    for name, suited in _ONLY_FOR.items():
        if getattr(args, name) is not None and task != suited:
            how = f"applies only to --{suited}" if suited else f"does not apply to --{task}"
            raise InputError(f"--{name.replace('_', '-')} {how}")
    plan = inputs.plan(args, X)
    X[:] = plan.examples
    return plan


def planned_model(args: Namespace, plan: Plan) -> AnyModel:
    params = {
        **{n: getattr(plan, n) for n in ("kernel", "linker", "C", "solver", "landmarks")},
        **given(args, "repair", "tol", "max_iter", "cache_mb", "store", "probability"),
        "n_jobs": args.jobs,
    }
    if args.regression:
        return Regressor(**params, epsilon=plan.epsilon)
    if args.rank:
        return Ranker(**params)
    return Classifier(
        **params, class_weight=None if plan.class_weight == "none" else plan.class_weight
    )
