"""``relsvm rules``."""

from argparse import Namespace
from dataclasses import asdict, replace
from typing import Any

from relsvm._util.atomic import replacing
from relsvm._util.checks import check_count
from relsvm.cli import inputs, output
from relsvm.compute.linear_machine import LinearMachine
from relsvm.errors import InputError
from relsvm.explain.rule_lists import rules_page, rules_text
from relsvm.explain.rules import heaviest_rules
from relsvm.svm import Classifier, Ranker, Regressor, load_as


def rules(args: Namespace) -> None:
    check_count("--top", args.top, at_least=0)
    if args.html:
        inputs.check_output(args.html, args.model)
    model = load_as(args.model, Classifier, Regressor, Ranker)
    is_linear = isinstance(model.machine_, LinearMachine)
    lists = {}
    for label, direction in _directions(model, args.label).items():
        found = heaviest_rules(model.machine_, *direction, args.top, args.group)
        if not is_linear:
            found = [replace(r, position=int(model.support_[r.position])) for r in found]
        lists[label] = found

    headed = {f"for {label}": found for label, found in lists.items()}
    counted = "examples" if is_linear else "support vectors"
    if args.html:
        with replacing(args.html) as temporary:
            temporary.write_text(rules_page(headed, counted), encoding="utf-8")
    if args.json:
        for label, found in lists.items():
            for rule in found:
                output.print_json({"label": label, **asdict(rule)})
    else:
        print(rules_text(headed, counted))


def _directions(model: Any, wanted: str | None) -> dict[Any, tuple[int, int]]:
    """For each label, the output that speaks of it and the sign that speaks for it."""
    if not isinstance(model, Classifier):
        if wanted is not None:
            raise InputError("--label names a class, and this model has none")
        return {"a higher score": (0, 1), "a lower score": (0, -1)}
    classes = model.classes_.tolist()
    chosen = [label for label in classes if wanted in (None, str(label))]
    if not chosen:
        raise InputError(f"the model has no class {wanted!r}; it has {classes}")
    return {label: model._output_of(label) for label in chosen}
