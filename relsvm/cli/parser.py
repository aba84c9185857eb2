"""The commands and their arguments. Each names its handler as module:function."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from typing import Any, NoReturn

from relsvm import __version__
from relsvm.cli.arguments import evaluation, models, stores, studies, text

_EXAMPLES = """\
examples:
  relsvm sample demo
  relsvm train demo/train.jsonl model.h5
  relsvm evaluate model.h5 demo/test.jsonl
  relsvm explain model.h5 --text "The cat chased a mouse." --hypothesis "A mouse was chased."

`relsvm COMMAND --help` describes each command."""


class _Parser(ArgumentParser):
    _is_retrying = False

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """A flag may stand anywhere, even before an optional DATA."""
        parsed, rest = super().parse_known_args(args, namespace)
        if not rest or self._subparsers or self._is_retrying:
            return parsed, rest
        self._is_retrying = True
        # Not left to the top parser, whose error would point to its own help.
        return self.parse_intermixed_args(args, namespace), []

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
    for topic in (models, evaluation, text, stores, studies):
        topic.add_commands(commands)
    # Listed only: these two parse their own flags.
    commands.add_parser("learn", help="train with the flags of SVM-light-TK's svm_learn")
    commands.add_parser("classify", help="predict with the flags of SVM-light-TK's svm_classify")
    return parser
