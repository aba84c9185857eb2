"""``relsvm study run`` and ``relsvm study report``."""

from argparse import Namespace
from pathlib import Path

from relsvm.cli import inputs, output, reading
from relsvm.cli.arguments.common import given
from relsvm.errors import InputError
from relsvm.study import Plan, run_study, write_report


def run(args: Namespace) -> None:
    plan = Plan(**given(args, "studies", "methods", "cap", "steps", "repeats", "seed"))
    read = {Path(path).stem: reading.read_labelled(args, path) for path in args.data}
    if len(read) < len(args.data):
        raise InputError("the data files need different names, which label the plots")
    test = reading.read(args, args.test, unlabelled="keep")[0] if args.test else None
    chosen = inputs.estimator(args).plan(next(iter(read.values()))[0])
    data = {
        name: (inputs.linked(chosen, X) if number else chosen.examples, y)
        for number, (name, (X, y)) in enumerate(read.items())
    }
    run_study(args.folder, data, test and inputs.linked(chosen, test), plan)
    report(args)


def report(args: Namespace) -> None:
    written = write_report(args.folder, plots=args.plots, titles=args.titles)
    output.note(args, f"wrote {written}")
