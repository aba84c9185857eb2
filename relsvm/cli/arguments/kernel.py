"""The options that choose and change the kernel."""

from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from relsvm.cli.arguments.common import add_number
from relsvm.cli.arguments.linking import add_linking

KERNEL_NAMES = ("pair", "tree", "string", "vector", "rules", "patterns", "lexical", "features")
# Options that set the parameter of the same name in whichever kernels on trees have it.
KERNEL_OPTIONS = (
    "kind",
    "aggregate",
    "combine",
    "method",
    "beam_width",
    "beam_start",
    "on_limit",
    "decay",
    "mu",
    "terminal_factor",
    "max_subsequence",
    "threshold",
    "symbols",
    "normalize",
    "fragments",
    "rules",
    "edits",
    "words",
)


def add_kernel(parser: ArgumentParser) -> None:
    add_linking(parser)
    parser.add_argument(
        "--embeddings",
        metavar="SOURCE",
        help="the encoder that gives words their vectors: default, static (faster on a large "
        "corpus), none, a Hugging Face repository or a folder. --kind sptk takes a word2vec or "
        "GloVe text file too",
    )
    group = parser.add_argument_group(
        "kernel", "These replace or change the preset's kernel, or the default one."
    )
    group.add_argument(
        "--set",
        action="append",
        metavar="NAME=VALUE",
        help="any parameter of the kernel, as in interactions__gamma=0.5, rules__weight=2 or "
        "decay=0.2; repeat it for more. A name that is not known lists the kernel's. For --preset "
        "rules, derived=false adds no derived pairs, and focus=false reads whole passages",
    )
    group.add_argument(
        "--kernel",
        type=_kernel_names,
        action="extend",
        metavar="NAME[,NAME]",
        help=f"use this kernel, or the sum of these: {', '.join(KERNEL_NAMES)}",
    )
    group.add_argument(
        "--representation",
        type=_names,
        action="extend",
        metavar="NAME[,NAME]",
        help="read only the trees or vectors of this name, such as KeLP's lct or bow; several "
        "give a sum. A dependency parse has grct, lct and loct",
    )
    group.add_argument(
        "--kind",
        choices=["sst", "st", "sst_bow", "st_bow", "ptk", "sptk", "st_v12"],
        help="the kind of fragments to count; the pair kernel has only sst and ptk (default: sst)",
    )
    add_number(
        group, "--decay", float, "λ in (0, 1], by which large fragments weigh less (default: 0.4)"
    )
    group.add_argument(
        "--normalize",
        choices=["tree", "pair", "none"],
        help="normalise each tree's kernel, the whole pair's, or nothing (default: tree)",
    )
    group.add_argument(
        "--normalize-vectors", action="store_true", help="normalise the vector kernel too"
    )
    group.add_argument(
        "--symbols",
        choices=["words", "characters", "children"],
        help="what --kernel string compares (default: words)",
    )
    _add_pairs(parser.add_argument_group("pair kernel"))
    _add_partial_trees(parser.add_argument_group("partial trees", "For --kind ptk and sptk."))
    _add_rules(
        parser.add_argument_group(
            "rule kernel",
            "For --kernel rules and --preset rules. The preset also lists paths and swaps, which "
            "--set paths=true, --set swaps=false and their like turn on or off.",
        )
    )


def _add_pairs(group: Any) -> None:
    group.add_argument(
        "--aggregate",
        choices=["max", "sum", "mean", "none"],
        help="how to join the values under all correspondences of placeholders; none ignores the "
        "placeholders (default: max)",
    )
    group.add_argument(
        "--combine",
        choices=["sum", "product"],
        help="how to join the texts' kernel and the hypotheses' (default: sum)",
    )
    group.add_argument(
        "--method",
        choices=["exact", "naive", "fast", "beam"],
        help="how to compute it; only beam approximates (default: exact)",
    )
    add_number(group, "--beam-width", int, "for --method beam (default: 5)")
    group.add_argument(
        "--beam-start",
        choices=["assignment", "empty"],
        help="start from a good correspondence, or from none as in the paper (default: assignment)",
    )
    group.add_argument(
        "--on-limit",
        choices=["error", "best"],
        help="where a search passes the work limit: stop, or take the best value found and warn "
        "(default: error)",
    )


def _add_partial_trees(group: Any) -> None:
    add_number(group, "--mu", float, "μ, in (0, 1] (default: 0.4)")
    add_number(group, "--terminal-factor", float, "a factor on leaves (default: 1)")
    group.add_argument(
        "--max-subsequence",
        type=_length,
        metavar="N",
        help="the most children, or symbols of a string, in a match; none, as in KeLP, is no "
        "limit (default: 5)",
    )
    add_number(
        group, "--threshold", float, "in sptk, a cosine below this counts as 0 (default: 0.01)"
    )


def _add_rules(group: Any) -> None:
    add_number(group, "--fragments", int, "the most productions in a fragment (default: 2)")
    for name in ("rules", "edits", "words"):
        group.add_argument(
            f"--no-{name}", dest=name, action="store_const", const=False, help=f"list no {name}"
        )


def _names(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",")]
    if not all(names):
        raise ArgumentTypeError(f"{text!r} is not a name, or names with commas between them")
    return names


def _kernel_names(text: str) -> list[str]:
    names = _names(text.replace("+", ","))
    for name in names:
        if name not in KERNEL_NAMES:
            raise ArgumentTypeError(
                f"{name!r} is not one of {', '.join(KERNEL_NAMES)}; "
                "--kind chooses among the tree kernels"
            )
    return names


def _length(text: str) -> int | str:
    if text.lower() == "none":
        return "none"
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text!r} is neither a whole number nor none")
    return int(text)
