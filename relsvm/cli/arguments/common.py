"""What every command's arguments are built from."""

from argparse import ArgumentParser, Namespace
from typing import Any


def command(commands: Any, name: str, handler: str, summary: str) -> ArgumentParser:
    # Without abbreviations, a new option can never break a script.
    description = f"{summary[0].upper()}{summary[1:]}."
    parser: ArgumentParser = commands.add_parser(
        name, help=summary, description=description, allow_abbrev=False
    )
    parser.add_argument("-q", "--quiet", action="store_true", help="no progress bars or summary")
    parser.set_defaults(handler=handler)
    return parser


def family(commands: Any, name: str, summary: str) -> Any:
    parser = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
    return parser.add_subparsers(title="actions", metavar="ACTION", required=True)


def add_running(parser: ArgumentParser, *, store: bool = True, cluster: bool = False) -> None:
    group = parser.add_argument_group("running")
    group.add_argument(
        "-j",
        "--jobs",
        "--n-jobs",
        type=int,
        default=-1,
        metavar="N",
        help="threads (default: one for each core)",
    )
    if store:
        group.add_argument("--store", metavar="FOLDER", help="keep kernel values here between runs")
    if cluster:
        group.add_argument("--scheduler", metavar="ADDRESS", help="compute on this Dask cluster")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def given(args: Namespace, *names: str) -> dict[str, Any]:
    """Those of the options that the user set."""
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}
