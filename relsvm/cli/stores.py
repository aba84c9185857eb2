"""``relsvm store info``, ``verify`` and ``clean``."""

from argparse import Namespace
from dataclasses import asdict

from relsvm.cli import output
from relsvm.errors import InputError
from relsvm.store import Store


def info(args: Namespace) -> None:
    figures = asdict(Store(args.store).info())
    families = {} if args.json else figures.pop("families")
    output.print_figures(args, figures)
    for family, values in families.items():
        print(f"{values:>14,} values: {family}")


def verify(args: Namespace) -> None:
    faults = Store(args.store).verify()
    for fault in faults.values():
        print(fault)
    if faults:
        raise InputError(
            f"{len(faults)} blocks are damaged; `relsvm store clean --damaged` removes them"
        )
    print("every block is sound")


def clean(args: Namespace) -> None:
    print(f"removed {Store(args.store).clean(damaged_only=args.damaged)} files")
