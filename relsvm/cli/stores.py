"""``relsvm store info``, ``verify``, ``compact`` and ``clean``."""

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


def compact(args: Namespace) -> None:
    store = Store(args.store)
    before, after = (
        f"{info.blocks:,} blocks of {info.bytes / 1e6:,.1f} MB"
        for info in (store.info(), store.compact())
    )
    print(f"compacted {before} to {after}")


def clean(args: Namespace) -> None:
    print(f"removed {Store(args.store).clean(damaged_only=args.damaged)} files")
