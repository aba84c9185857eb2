"""``relsvm inspect``, ``prepare``, ``download`` and ``sample``."""

from typing import Any

from relsvm.cli.arguments.common import add_json, add_number, add_running, command
from relsvm.cli.arguments.linking import add_linking
from relsvm.cli.arguments.reading import DATA, add_reading


def add_commands(commands: Any) -> None:
    inspect = command(commands, "inspect", "inspecting:inspect", "show how a data file is read")
    inspect.add_argument("data", metavar="DATA", help=DATA)
    add_number(inspect, "--examples", int, "to show (default: 3)", default=3)
    task = inspect.add_mutually_exclusive_group()
    for flag in ("--regression", "--rank"):
        task.add_argument(flag, action="store_true", help=f"as `train {flag}` would read it")
    inspect.add_argument("--language", metavar="CODE", help="by whose rules to split documents")
    add_json(inspect)
    add_reading(inspect)

    prepare = command(
        commands,
        "prepare",
        "preparing:prepare",
        "parse and link sentences, and write them as JSON Lines",
    )
    prepare.add_argument("data", metavar="RAW", help=DATA)
    prepare.add_argument("output", metavar="OUT", help="the file to write")
    add_linking(prepare)
    prepare.add_argument(
        "--embeddings",
        metavar="NAME",
        help="the encoder that links words: default, static (faster on a large corpus), none, a "
        "Hugging Face repository or a folder",
    )
    prepare.add_argument(
        "--set",
        action="append",
        metavar="NAME=VALUE",
        help="the linker's other parameters, such as focus=false or blind=true",
    )
    add_running(prepare, store=False, cluster=True)
    add_reading(prepare)

    download = command(
        commands, "download", "preparing:download", "get what linking needs, to work offline later"
    )
    download.add_argument(
        "parts",
        nargs="*",
        metavar="PART",
        help="encoder, wordnet or parser (default: what the installed extras use)",
    )
    download.add_argument("--embeddings", metavar="NAME", help="another encoder than the default")
    download.add_argument(
        "--to", metavar="FOLDER", help="for WordNet and the parser (default: NLTK's data folder)"
    )
    download.add_argument("--index-url", metavar="URL", help="a mirror of NLTK's index.xml")
    sample = command(commands, "sample", "preparing:sample", "copy the sample data to a folder")
    sample.add_argument("folder", metavar="FOLDER")
