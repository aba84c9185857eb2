"""``relsvm audit``."""

import os
from argparse import Namespace

from relsvm import auditing
from relsvm.cli import inputs, output, reading
from relsvm.cli.accounts import tell_choices
from relsvm.cli.destinations import check_output, sources_of
from relsvm.errors import InputError


def audit(args: Namespace) -> None:
    if args.regression or args.rank:
        raise InputError("an audit needs classes, so it takes neither --regression nor --rank")
    outputs = list(filter(None, (args.html, args.csv)))
    if len(set(map(os.path.realpath, outputs))) < len(outputs):
        raise InputError(f"{args.csv} cannot hold both the page and the suspects")
    for path in outputs:
        check_output(path, *sources_of(args))
    X, y = reading.read_for_training(args)
    others = (
        args.against
        and reading.read(args, args.against, unlabelled="keep", remembered=X.reading)[0]
    )
    model = inputs.estimator(args)
    plan = model.plan(X, y)
    choices = tell_choices(args, plan.choices(), X, plan.positive)
    found = auditing.audit(plan, y, model, against=others, folds=args.folds, seed=args.seed)
    if args.html:
        found.save_html(args.html)
    if args.csv:
        found.save_csv(args.csv)
    if args.json:
        output.print_json(found.to_dict() | {"choices": choices})
    else:
        print(found)
