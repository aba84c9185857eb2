"""The options that choose a preset and its linker."""

from argparse import ArgumentParser


def add_resources(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--resources",
        metavar="FOLDER",
        help="where WordNet and the parser's model are, if not in NLTK's folders",
    )


def add_linking(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--preset",
        metavar="NAME",
        help="best, qa or paper: a linker, a kernel and C; none: take the trees as they are "
        "(default: best for pairs without placeholders, qa if they have groups, else none)",
    )
    parser.add_argument(
        "--linker",
        choices=["wordnet", "stem"],
        help="how words are compared; stem needs no WordNet",
    )
    add_resources(parser)
