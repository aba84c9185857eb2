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


def lead_with(parser: ArgumentParser, *flags: str) -> None:
    """Move these to the top of the help, and keep the rest out of its usage line."""
    leading = parser.add_argument_group("what most runs need")
    for action in map(parser._option_string_actions.__getitem__, flags):
        owner = next(group for group in parser._action_groups if action in group._group_actions)
        owner._group_actions.remove(action)
        leading._group_actions.append(action)
    parser._action_groups.insert(1, parser._action_groups.pop())
    places = " ".join(str(action.metavar) for action in parser._get_positional_actions())
    parser.usage = f"%(prog)s {places} [options]"


def add_number(group: Any, flag: str, kind: type, help: str, default: int | None = None) -> None:
    metavar = "N" if kind is int else "X"
    group.add_argument(flag, type=kind, default=default, metavar=metavar, help=help)


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def given(args: Namespace, *names: str) -> dict[str, Any]:
    """Those of the options that the user set."""
    return {name: getattr(args, name) for name in names if vars(args).get(name) is not None}
