"""``relsvm rules``."""

from argparse import Namespace

from relsvm._util.atomic import replacing
from relsvm._util.checks import check_count
from relsvm.cli import output
from relsvm.cli.destinations import check_output
from relsvm.cli.predicting import class_named
from relsvm.explain import RuleRecord
from relsvm.explain.listing import heaviest_records
from relsvm.explain.rule_lists import rules_page, rules_text
from relsvm.svm import Classifier, Ranker, Regressor, load_as


def rules(args: Namespace) -> None:
    check_count("--top", args.top, at_least=0)
    check_count("--examples", args.examples, at_least=0)
    if args.html:
        check_output(args.html, args.model)
    model = load_as(args.model, Classifier, Regressor, Ranker)
    wanted, asked = class_named(model, args.label), (args.search, args.top)
    lists: dict[str, list[RuleRecord]] = {}
    if isinstance(model, Classifier):
        labels = model.classes_.tolist() if wanted is None else [wanted]
        found = model.rules(wanted, *asked, group=args.group, by=args.by)
        lists = {f"for {label}": [r for r in found if r.label == label] for label in labels}
    else:
        for label, sign in (("a higher score", 1), ("a lower score", -1)):
            lists[f"for {label}"] = heaviest_records(
                model.machine_, model.support_, None, (0, sign), label, *asked, args.group
            )
    if args.html:
        with replacing(args.html) as temporary:
            temporary.write_text(rules_page(lists, model.sentences_note), encoding="utf-8")
    if args.json:
        for rule in (rule for own in lists.values() for rule in own):
            output.print_json(rule.to_dict())
    else:
        print(rules_text(lists, args.examples))
        if model.sentences_note and args.examples:
            print(f"\n{model.sentences_note}")
