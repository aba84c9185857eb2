"""The options of the estimators."""

from argparse import ArgumentParser

from relsvm.cli.arguments.common import add_number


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
    task = group.add_mutually_exclusive_group()
    task.add_argument("--regression", action="store_true", help="the labels are scores")
    task.add_argument("--rank", action="store_true", help="learn an order within each group")
    group.add_argument(
        "--probability", action="store_true", default=None, help="calibrate probabilities"
    )
    add_number(group, "--epsilon", float, "for --regression (default: 0.1)")
    group.add_argument(
        "--solver",
        choices=["smo", "linear", "qp", "averaged", "auto"],
        help="smo and qp are exact, averaged is the mean of exact models on parts, linear learns "
        "weights, and auto goes by the data's size (default: the preset's, or smo)",
    )
    add_number(
        group,
        "--landmarks",
        int,
        "for the linear solver: approximate other kernels through N examples",
    )
    add_number(group, "--part-size", int, "the most examples to solve at once (default: 32000)")
    group.add_argument(
        "--repair",
        choices=["clip", "flip", "shift"],
        help="how qp makes an indefinite matrix valid",
    )
    add_number(group, "--tol", float, "the stopping tolerance (default: the solver's)")
    add_number(group, "--max-iter", int, "the limit on iterations")
    group.add_argument(
        "--cache-mb",
        type=megabytes,
        metavar="MB",
        help="memory for kernel values (default: auto, which is 4096 or half of the free memory)",
    )


def megabytes(text: str) -> float | str:
    return text if text == "auto" else float(text)
