"""``relsvm gram`` and ``relsvm store``."""

from argparse import ArgumentParser
from typing import Any

from relsvm.cli.arguments.common import add_json, add_number, add_running, command, family
from relsvm.cli.arguments.kernel import add_kernel
from relsvm.cli.arguments.reading import DATA, add_reading


def add_commands(commands: Any) -> None:
    gram = command(commands, "gram", "matrices:gram", "write a kernel matrix to one HDF5 file")
    gram.add_argument("data", metavar="DATA", help=DATA)
    gram.add_argument("output", metavar="OUT.h5", help="the file to write")
    _add_matrix_options(gram, store=True)
    _add_store_commands(
        family(commands, "store", "fill, inspect, compact or clean a store of kernel values")
    )


def _add_matrix_options(parser: ArgumentParser, *, store: bool) -> None:
    add_block_options(parser)
    add_json(parser)
    add_kernel(parser)
    add_running(parser, store=store, cluster=True)
    add_reading(parser)


def add_block_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--against", metavar="TRAIN", help="the columns' examples, if not DATA itself"
    )
    add_number(parser, "--block-size", int, "rows and columns in one block")


def _add_store_commands(actions: Any) -> None:
    info = command(actions, "info", "stores:info", "show what a store holds and what it cost")
    verify = command(actions, "verify", "stores:verify", "check every value against its digest")
    compact = command(
        actions, "compact", "stores:compact", "rewrite a store as few files, with each value once"
    )
    clean = command(actions, "clean", "stores:clean", "remove the store's own files, and no others")
    fill = command(
        actions, "fill", "matrices:fill", "compute a whole matrix into a store, ahead of use"
    )
    for parser in (info, verify, compact, clean, fill):
        parser.add_argument("store", metavar="STORE", help="the store's folder")
    add_json(info)
    clean.add_argument("--damaged", action="store_true", help="only damaged and unfinished files")
    fill.add_argument("data", metavar="DATA", help=DATA)
    _add_matrix_options(fill, store=False)
