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
    preset = inputs.choose_preset(args, next(iter(read.values()))[0])
    data = {name: (inputs.linked(preset, X), y) for name, (X, y) in read.items()}
    run_study(args.folder, data, test and inputs.linked(preset, test), plan)
    report(args)


def report(args: Namespace) -> None:
    written = write_report(args.folder, plots=args.plots, titles=args.titles)
    output.note(args, f"wrote {written}")
