"""Groups of options that several commands share."""

from argparse import ArgumentParser

# Options that set the parameter of the same name in whichever kernels have it.
KERNEL_OPTIONS = (
    "aggregate",
    "combine",
    "method",
    "beam_width",
    "decay",
    "kind",
    "mu",
    "normalize",
)
READING_OPTIONS = (
    "format",
    "text_column",
    "hypothesis_column",
    "label_column",
    "id_column",
    "group_column",
    "literal_labels",
    "encoding",
)


def add_reading(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "reading data", "Formats and columns are found from the content."
    )
    group.add_argument("--format", choices=["jsonl", "csv", "tsv", "xml", "svmlight", "kelp"])
    for role in ("text", "hypothesis", "label", "id", "group"):
        group.add_argument(
            f"--{role}-column", metavar="NAME", help=f"the column that holds the {role}"
        )
    group.add_argument(
        "--literal-labels", action="store_true", help="read S[dcl] as a label, not a placeholder"
    )
    group.add_argument("--encoding", metavar="NAME", help="such as latin-1")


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


def add_kernel(parser: ArgumentParser) -> None:
    add_linking(parser)
    group = parser.add_argument_group(
        "kernel", "These change the preset's kernel, or the default one."
    )
    group.add_argument(
        "--aggregate",
        choices=["max", "sum", "mean", "none"],
        help="over the correspondences of placeholders (default: max; none ignores them)",
    )
    group.add_argument(
        "--combine", choices=["sum", "product"], help="the two trees' kernels (default: sum)"
    )
    group.add_argument(
        "--method",
        choices=["exact", "naive", "fast", "beam"],
        help="of computing it (default: exact)",
    )
    group.add_argument("--beam-width", type=int, metavar="N", help="for --method beam (default: 5)")
    group.add_argument("--decay", type=float, metavar="X", help="λ, in (0, 1] (default: 0.4)")
    group.add_argument("--normalize", choices=["tree", "pair", "none"], help="(default: tree)")
    group.add_argument(
        "--kind",
        choices=["sst", "st", "sst_bow", "ptk", "st_v12"],
        help="for single trees (default: sst)",
    )
    group.add_argument("--mu", type=float, metavar="X", help="μ, for --kind ptk (default: 0.4)")


def add_solver(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("solver")
    group.add_argument(
        "-C",
        "--C",
        type=float,
        metavar="X",
        help="the cost of errors (default: the preset's, or SVM-light's)",
    )
    group.add_argument(
        "--class-weight", choices=["balanced", "none"], help="balanced weighs rare classes up"
    )
    group.add_argument("--regression", action="store_true", help="the labels are scores")
    group.add_argument("--epsilon", type=float, metavar="X", help="for --regression (default: 0.1)")
    group.add_argument("--solver", choices=["smo", "qp"], help="(default: smo)")
    group.add_argument(
        "--repair", choices=["clip", "flip", "shift"], help="an indefinite matrix, for qp"
    )
    group.add_argument(
        "--tol", type=float, metavar="X", help="the stopping tolerance (default: 0.001)"
    )
    group.add_argument("--max-iter", type=int, metavar="N", help="the limit on iterations")
    group.add_argument(
        "--cache-mb", type=float, metavar="MB", help="memory for kernel rows (default: 512)"
    )


def add_running(parser: ArgumentParser, *, store: bool = True, cluster: bool = False) -> None:
    group = parser.add_argument_group("running")
    group.add_argument(
        "-j",
        "--jobs",
        "--n-jobs",
        type=int,
        default=-1,
        metavar="N",
        help="threads (default: one for each core)",
    )
    if store:
        group.add_argument("--store", metavar="FOLDER", help="keep kernel values here between runs")
    if cluster:
        group.add_argument("--scheduler", metavar="ADDRESS", help="compute on this Dask cluster")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_block_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--against", metavar="TRAIN", help="the columns' examples, if not DATA itself"
    )
    parser.add_argument("--block-size", type=int, metavar="N", help="rows and columns in one block")
