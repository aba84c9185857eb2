"""``relsvm train``."""

from argparse import Namespace
from typing import Any

from relsvm.cli import inputs, output, reading
from relsvm.cli.accounts import tell_choices
from relsvm.cli.destinations import check_model_output, sources_of
from relsvm.data.examples import ExampleList
from relsvm.data.labels import none_class
from relsvm.svm import AnyModel


def train(args: Namespace) -> None:
    check_model_output(args.model, *sources_of(args))
    model, (X, y) = inputs.estimator(args), reading.read_for_training(args)
    model.fit(X, y, client=args.scheduler).save(args.model, sentences=args.sentences)
    chosen, support = model.choices_.values, len(model.support_)
    learnt = "a linear model" if chosen["solver"] == "linear" else f"{support:,} support vectors"
    derived = (
        f" and {chosen['derived_pairs']:,} derived pairs" if chosen.get("derived_pairs") else ""
    )
    if types := getattr(model, "mention_types_", None):
        output.note(args, f"mentions learnt: {', '.join(own or 'without a type' for own in types)}")
    if types and none_class(dict.fromkeys(y.tolist()), candidates=True) is None:
        advice = "if one does, train with --label-names ITS_NAME=none"
        output.note(args, f"no class means none, so any two mentions get a relation; {advice}")
    output.report_work(
        args,
        f"wrote {args.model}: {describe(model)}; {learnt} of {len(X):,} examples{derived}, trained",
        model.stats_,
        examples=len(X),
        support_vectors=support,
        kernel=model.kernel_.to_dict(),
        **tell_of(args, model, X),
    )


def describe(model: AnyModel) -> str:
    linker = f" ({model.linker_.summary()})" if model.linker_ else ""
    return f"preset {model.choices_.values['preset']}{linker}"


def tell_of(args: Namespace, model: AnyModel, X: ExampleList) -> dict[str, Any]:
    return tell_choices(args, model.choices_, X, getattr(model, "positive_", None))
