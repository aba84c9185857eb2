"""``relsvm gram`` and ``relsvm store fill``."""

from argparse import Namespace
from typing import Any

from relsvm._util.replaceable import check_may_hold_a_matrix
from relsvm.cli import inputs, output, reading
from relsvm.cli.destinations import check_output, sources_of
from relsvm.compute.gram import fill_store, write_gram


def gram(args: Namespace) -> None:
    check_output(args.output, *sources_of(args))
    check_may_hold_a_matrix(args.output)
    job, labels = _job(args)
    stats = write_gram(args.output, store=args.store, **job, **labels)
    output.report_work(args, f"wrote {args.output}", stats)


def fill(args: Namespace) -> None:
    output.report_work(args, f"filled {args.store}", fill_store(args.store, **_job(args)[0]))


def _job(args: Namespace) -> tuple[dict[str, Any], dict[str, Any]]:
    """The matrix's arguments, with the kernel and linker that training would choose; its labels."""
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
