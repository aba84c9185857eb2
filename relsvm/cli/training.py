"""``relsvm train``."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

from relsvm.cli import inputs, output, reading
from relsvm.cli.accounts import Account, positive_of
from relsvm.cli.arguments.common import given
from relsvm.compute.linear_machine import check_needs_no_trees
from relsvm.svm import AnyModel, Classifier, Ranker, Regressor
from relsvm.svm.prepare import FOR_GROUPS, TrainingPlan

_MODELS = {"classification": Classifier, "regression": Regressor, "ranking": Ranker}


def train(args: Namespace) -> None:
    inputs.check_output(args.model, args.data)
    model, plan, y, account = planned(args)
    model.fit(plan, y, client=args.scheduler).save(args.model, sentences=not args.no_sentences)
    support, examples = len(model.support_), len(plan.examples)
    learnt = "a linear model" if plan.solver == "linear" else f"{support:,} support vectors"
    derived = f" and {len(plan.derived_pairs):,} derived pairs" if plan.derived_pairs else ""
    choices = tell_choices(args, replace(plan, C=model.C_), account)
    output.report_work(
        args,
        f"wrote {args.model}: {describe(plan)}; {learnt} of {examples:,} examples{derived}, "
        "trained",
        model.stats_,
        examples=examples,
        support_vectors=support,
        kernel=model.kernel_.to_dict(),
        **choices,
    )


def planned(args: Namespace, data: Any = None) -> tuple[AnyModel, TrainingPlan, Any, Account]:
    """The model that the flags ask for, its plan for the data, the labels, and their account."""
    X, y = data or reading.read_labelled(args, args.data, regression=args.regression)
    account = Account.of(X, positive_of(args, X, y))
    plan = inputs.plan(args, X, y)
    if vars(args).get("no_sentences"):
        check_needs_no_trees(plan.kernel)
    params = given(args, "repair", "tol", "max_iter", "cache_mb", "store", "probability")
    return _MODELS[plan.task](**params, n_jobs=args.jobs).following(plan), plan, y, account


def describe(plan: TrainingPlan) -> str:
    return f"preset {plan.preset}" + (f" ({plan.linker.summary()})" if plan.linker else "")


def tell_choices(args: Namespace, plan: TrainingPlan, account: Account) -> dict[str, Any]:
    """Say what was chosen and why, and return the same for JSON."""
    if output.table_style(args) != "json":
        output.note(args, plan.summary())
        is_for_groups = any(FOR_GROUPS in why for why in plan.reasons.values())
        if plan.task == "classification" and is_for_groups and not plan.schema.spans:
            output.note(args, "if the groups only keep folds apart, give -C 1 --class-weight none")
        account.tell(args)
    told = {"columns": account.columns, "positive": account.positive and account.positive.label}
    return plan.choices() | {"reasons": plan.reasons} | told
