"""The options that choose and change the kernel."""

from argparse import ArgumentParser

from relsvm.cli.arguments.linking import add_linking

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
