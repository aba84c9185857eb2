"""``relsvm audit``."""

import os
from argparse import Namespace

from relsvm import auditing
from relsvm.auditing.running import preset_to_audit
from relsvm.cli import inputs, output, reading
from relsvm.cli.linking import asks_for_a_linker
from relsvm.cli.training import planned, tell_choices
from relsvm.errors import InputError


def audit(args: Namespace) -> None:
    if args.regression or args.rank:
        raise InputError("an audit needs classes, so it takes neither --regression nor --rank")
    outputs = list(filter(None, (args.html, args.csv)))
    if len(set(map(os.path.realpath, outputs))) < len(outputs):
        raise InputError(f"{args.csv} cannot hold both the page and the suspects")
    for path in outputs:
        inputs.check_output(path, args.data, args.against)
    X, y = reading.read_labelled(args, args.data)
    others = args.against and reading.read(args, args.against, unlabelled="keep")[0]
    if args.preset is None and not asks_for_a_linker(args) and preset_to_audit(X) != "auto":
        args.preset = preset_to_audit(X)
    model, plan, y, account = planned(args, (X, y))
    choices = tell_choices(args, plan, account)
    found = auditing.audit(plan, y, model, against=others, folds=args.folds, seed=args.seed)
    if args.html:
        found.save_html(args.html)
    if args.csv:
        found.save_csv(args.csv)
    if args.json:
        output.print_json(found.to_dict() | {"choices": choices})
    else:
        print(found)
