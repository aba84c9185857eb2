"""The commands and their arguments. Each names its handler as module:function."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from typing import Any, NoReturn

from relsvm import __version__
from relsvm.cli import options

_EXAMPLES = """\
examples:
  relsvm sample demo
  relsvm train demo/train.jsonl model.h5
  relsvm evaluate model.h5 demo/test.jsonl
  relsvm explain model.h5 --text "The cat chased a mouse." --hypothesis "A mouse was chased."

`relsvm COMMAND --help` describes each command."""
_DATA = "examples, as JSON Lines, CSV, TSV, XML, or SVM-light-TK or KeLP data; - is standard input"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"relsvm: error: {message} (see `{self.prog} --help`)\n")


def build_parser() -> ArgumentParser:
    parser = _Parser(
        prog="relsvm",
        description="Support vector machines on parse trees and on pairs of them.",
        epilog=_EXAMPLES,
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"relsvm {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    _add_model_commands(commands)
    _add_data_commands(commands)
    _add_store_commands(
        _family(commands, "store", "fill, inspect or clean a store of kernel values")
    )
    _add_study_commands(
        _family(commands, "study", "time the methods on your data, and plot the results")
    )
    # Listed only: these two parse their own flags.
    commands.add_parser("learn", help="train with the flags of SVM-light-TK's svm_learn")
    commands.add_parser("classify", help="predict with the flags of SVM-light-TK's svm_classify")
    return parser


def _command(commands: Any, name: str, handler: str, summary: str) -> ArgumentParser:
    # Without abbreviations, a new option can never break a script.
    description = f"{summary[0].upper()}{summary[1:]}."
    parser: ArgumentParser = commands.add_parser(
        name, help=summary, description=description, allow_abbrev=False
    )
    parser.add_argument("-q", "--quiet", action="store_true", help="no progress bars or summary")
    parser.set_defaults(handler=handler)
    return parser


def _family(commands: Any, name: str, summary: str) -> Any:
    parser = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
    return parser.add_subparsers(title="actions", metavar="ACTION", required=True)


def _add_model_commands(commands: Any) -> None:
    train = _command(commands, "train", "training:train", "train a model and save it")
    train.add_argument("data", metavar="DATA", help=_DATA)
    train.add_argument("model", metavar="MODEL", help="the HDF5 file to write")
    validate = _command(
        commands,
        "cross-validate",
        "training:cross_validate",
        "score a configuration on folds that keep groups together",
    )
    validate.add_argument("data", metavar="DATA", help=_DATA)
    validate.add_argument("--folds", type=int, default=5, metavar="N", help="(default: 5)")
    validate.add_argument(
        "--seed", type=int, default=0, metavar="N", help="for the shuffle (default: 0)"
    )
    for parser in (train, validate):
        options.add_json(parser)
        options.add_kernel(parser)
        options.add_solver(parser)
        options.add_running(parser)
        options.add_reading(parser)

    predict = _command(
        commands, "predict", "predicting:predict", "print one label for each example"
    )
    evaluate = _command(
        commands, "evaluate", "predicting:evaluate", "score a model on labelled examples"
    )
    explain = _command(
        commands, "explain", "predicting:explain", "show why a model decides as it does"
    )
    for parser in (predict, evaluate, explain):
        parser.add_argument("model", metavar="MODEL", help="a model of relsvm or of SVM-light-TK")
        parser.add_argument(
            "data", metavar="DATA", nargs=None if parser is evaluate else "?", help=_DATA
        )
        if parser is not evaluate:
            parser.add_argument("--text", help="a sentence or a tree, in place of DATA")
            parser.add_argument("--hypothesis", help="the second sentence or tree of that pair")
        options.add_json(parser)
        options.add_resources(parser)
        options.add_reading(parser)
        if parser is not explain:
            options.add_running(parser, cluster=True)
    predict.add_argument(
        "--scores",
        action="store_true",
        help="after each label, its decision value: above 0 for the positive class",
    )
    chosen = explain.add_mutually_exclusive_group()
    chosen.add_argument("--id", help="the example of DATA to explain")
    chosen.add_argument("--index", type=int, metavar="N", help="or its position, from 0")
    explain.add_argument(
        "--top", type=int, default=3, metavar="N", help="support vectors to show (default: 3)"
    )
    explain.add_argument("--html", metavar="PAGE", help="also write a page with the trees drawn")


def _add_data_commands(commands: Any) -> None:
    prepare = _command(
        commands,
        "prepare",
        "preparing:prepare",
        "parse and link pairs, and write them as JSON Lines",
    )
    prepare.add_argument("data", metavar="RAW", help=_DATA)
    prepare.add_argument("output", metavar="OUT", help="the file to write")
    options.add_linking(prepare)
    options.add_running(prepare, store=False)
    options.add_reading(prepare)

    download = _command(
        commands, "download", "preparing:download", "get WordNet and the parser's model"
    )
    download.add_argument("--to", metavar="FOLDER", help="(default: NLTK's data folder)")
    sample = _command(commands, "sample", "preparing:sample", "copy the sample data to a folder")
    sample.add_argument("folder", metavar="FOLDER")

    gram = _command(commands, "gram", "matrices:gram", "write a kernel matrix to one HDF5 file")
    gram.add_argument("data", metavar="DATA", help=_DATA)
    gram.add_argument("output", metavar="OUT.h5", help="the file to write")
    _add_matrix_options(gram, store=True)


def _add_matrix_options(parser: ArgumentParser, *, store: bool) -> None:
    options.add_block_options(parser)
    options.add_json(parser)
    options.add_kernel(parser)
    options.add_running(parser, store=store, cluster=True)
    options.add_reading(parser)


def _add_store_commands(actions: Any) -> None:
    info = _command(actions, "info", "stores:info", "show what a store holds and what it cost")
    verify = _command(actions, "verify", "stores:verify", "check every value against its digest")
    clean = _command(
        actions, "clean", "stores:clean", "remove the store's own files, and no others"
    )
    fill = _command(
        actions, "fill", "matrices:fill", "compute a whole matrix into a store, ahead of use"
    )
    for parser in (info, verify, clean, fill):
        parser.add_argument("store", metavar="STORE", help="the store's folder")
    options.add_json(info)
    clean.add_argument("--damaged", action="store_true", help="only damaged and unfinished files")
    fill.add_argument("data", metavar="DATA", help=_DATA)
    _add_matrix_options(fill, store=False)


def _add_study_commands(actions: Any) -> None:
    run = _command(actions, "run", "studies:run", "measure, or resume measuring, then report")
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
    run.add_argument(
        "--cap",
        type=int,
        metavar="N",
        help="compare the methods on pairs with at most N placeholders (default: 7)",
    )
    run.add_argument(
        "--steps", type=int, metavar="N", help="sizes of the data to time (default: 10)"
    )
    run.add_argument(
        "--repeats", type=int, metavar="N", help="timed runs of each case (default: 3)"
    )
    run.add_argument("--seed", type=int, metavar="N", help="for the subsets (default: 0)")
    options.add_linking(run)
    options.add_reading(run)
    report = _command(
        actions, "report", "studies:report", "redraw the plots and report, without measuring"
    )
    report.add_argument("folder", metavar="FOLDER", help="a study's folder")
