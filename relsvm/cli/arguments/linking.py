"""The options that choose a preset and its linker."""

from argparse import ArgumentParser


def add_resources(parser: ArgumentParser) -> None:
    """For the commands that read a model: where the things that it needs are on this computer."""
    _add_nltk_folder(parser)
    parser.add_argument("--embeddings", metavar="PATH", help="its word vectors, if moved")
    parser.add_argument("--pipeline", metavar="PATH", help="its spaCy pipeline, if moved")


def _add_nltk_folder(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--resources",
        metavar="FOLDER",
        help="where WordNet and the parser's model are, if not in NLTK's folders",
    )


def add_linking(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--preset",
        metavar="NAME",
        help="rules, sentences, relations, best, qa or paper: a linker, a kernel and C; none: take "
        "the trees as they are (default: rules for pairs of sentences; sentences for one text a "
        "row; relations for two spans; best for pairs of trees with a lexical score or without "
        "placeholders, or qa if they answer questions; else none)",
    )
    parser.add_argument(
        "--language", metavar="CODE", help="the sentences' language, such as de (default: en)"
    )
    parser.add_argument(
        "--pipeline",
        metavar="NAME",
        help="a spaCy pipeline's name or folder (default: the language's smallest installed)",
    )
    parser.add_argument(
        "--linker",
        choices=["wordnet", "stem"],
        help="how best, qa and paper compare words; stem needs no WordNet",
    )
    _add_nltk_folder(parser)
