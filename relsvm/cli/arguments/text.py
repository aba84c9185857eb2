"""``relsvm prepare``, ``download`` and ``sample``."""

from typing import Any

from relsvm.cli.arguments.common import add_running, command
from relsvm.cli.arguments.linking import add_linking
from relsvm.cli.arguments.reading import DATA, add_reading


def add_commands(commands: Any) -> None:
    prepare = command(
        commands,
        "prepare",
        "preparing:prepare",
        "parse and link pairs, and write them as JSON Lines",
    )
    prepare.add_argument("data", metavar="RAW", help=DATA)
    prepare.add_argument("output", metavar="OUT", help="the file to write")
    add_linking(prepare)
    add_running(prepare, store=False)
    add_reading(prepare)

    download = command(
        commands, "download", "preparing:download", "get WordNet and the parser's model"
    )
    download.add_argument("--to", metavar="FOLDER", help="(default: NLTK's data folder)")
    sample = command(commands, "sample", "preparing:sample", "copy the sample data to a folder")
    sample.add_argument("folder", metavar="FOLDER")
