"""``relsvm gram`` and ``relsvm store fill``."""

from argparse import Namespace
from typing import Any

from relsvm._util.replaceable import check_may_hold_a_matrix
from relsvm.cli import inputs, output, reading
from relsvm.cli.destinations import check_output, sources_of
from relsvm.cli.settings import fixed_settings
from relsvm.compute.gram import fill_store, write_gram
from relsvm.errors import InputError
from relsvm.kernels import Kernel
from relsvm.kernels.context import Stats
from relsvm.svm.prepare import DEFAULTS


def gram(args: Namespace) -> None:
    check_output(args.output, *sources_of(args))
    check_may_hold_a_matrix(args.output)
    job, labels = _job(args)
    stats = write_gram(args.output, store=args.store, **job, **labels)
    _report(args, f"wrote {args.output}", job["kernel"], stats)


def fill(args: Namespace) -> None:
    job, _ = _job(args)
    _report(args, f"filled {args.store}", job["kernel"], fill_store(args.store, **job))


def _report(args: Namespace, done: str, kernel: Kernel, stats: Stats) -> None:
    """With the kernel, since a preset may have chosen it."""
    output.report_work(args, f"{done} with {kernel!r}", stats, kernel=kernel.to_dict())


def _job(args: Namespace) -> tuple[dict[str, Any], dict[str, Any]]:
    """The matrix's arguments, with the kernel and linker that training would choose; its labels."""
    if of_training := sorted(fixed_settings(args).keys() & DEFAULTS.keys()):
        raise InputError(f"--set {of_training[0]} is for training, and changes no kernel value")
    X, y = reading.read(args, args.data, unlabelled="keep")
    Y, y_columns = (
        reading.read(args, args.against, unlabelled="keep") if args.against else (None, None)
    )
    plan = inputs.estimator(args).plan(Y or X)
    job = {
        "kernel": plan.kernel,
        "X": inputs.linked(plan, X) if Y else plan.examples,
        "Y": Y and plan.examples,
        "client": args.scheduler,
        "n_jobs": args.jobs,
        "block_size": args.block_size,
    }
    return job, {"row_labels": y, "column_labels": y_columns}
