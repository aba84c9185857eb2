"""``relsvm evaluate`` and ``cross-validate``."""

from typing import Any

from relsvm.cli.arguments.common import add_json, add_running, command
from relsvm.cli.arguments.linking import add_resources
from relsvm.cli.arguments.models import MODEL, add_training
from relsvm.cli.arguments.reading import DATA, add_reading


def add_commands(commands: Any) -> None:
    evaluate = command(
        commands, "evaluate", "evaluating:evaluate", "score a model on labelled examples"
    )
    evaluate.add_argument("model", metavar="MODEL", help=MODEL)
    evaluate.add_argument("data", metavar="DATA", help=DATA)
    add_json(evaluate)
    add_resources(evaluate)
    add_reading(evaluate)
    add_running(evaluate, cluster=True)

    validate = command(
        commands,
        "cross-validate",
        "evaluating:cross_validate",
        "score a configuration on folds that keep groups together",
    )
    validate.add_argument("data", metavar="DATA", help=DATA)
    validate.add_argument("--folds", type=int, default=5, metavar="N", help="(default: 5)")
    validate.add_argument(
        "--seed", type=int, default=0, metavar="N", help="for the shuffle (default: 0)"
    )
    add_training(validate)
