"""``relsvm study``."""

from argparse import BooleanOptionalAction
from typing import Any

from relsvm.cli.arguments.common import add_number, command, family
from relsvm.cli.arguments.linking import add_linking
from relsvm.cli.arguments.reading import add_reading


def add_commands(commands: Any) -> None:
    actions = family(commands, "study", "time the methods on your data, and plot the results")
    run = command(actions, "run", "studies:run", "measure, or resume measuring, then report")
    run.add_argument("data", metavar="DATA", nargs="+", help="one or more labelled files of pairs")
    run.add_argument("folder", metavar="FOLDER", help="for the results, plots and report")
    run.add_argument(
        "--test", metavar="FILE", help="pairs to time prediction on (default: the first DATA)"
    )
    studies = ["training", "testing", "placeholders", "beam", "cache"]
    run.add_argument("--studies", nargs="+", choices=studies, help="(default: all)")
    run.add_argument(
        "--methods", nargs="+", choices=["naive", "fast", "beam", "exact"], help="(default: all)"
    )
    add_number(
        run, "--cap", int, "compare the methods on pairs with at most N placeholders (default: 7)"
    )
    add_number(run, "--steps", int, "sizes of the data to time (default: 10)")
    add_number(run, "--repeats", int, "timed runs of each case (default: 3)")
    add_number(run, "--seed", int, "for the subsets (default: 0)")
    add_linking(run)
    add_reading(run)
    report = command(
        actions, "report", "studies:report", "redraw the plots and report, without measuring"
    )
    report.add_argument("folder", metavar="FOLDER", help="a study's folder")
    for parser in (run, report):
        parser.add_argument(
            "--plots",
            nargs="+",
            choices=["png", "pdf", "svg"],
            default=["png"],
            help="the formats to draw them in (default: png)",
        )
        parser.add_argument(
            "--titles",
            action=BooleanOptionalAction,
            default=True,
            help="on the plots; leave them out for a paper that has captions",
        )
