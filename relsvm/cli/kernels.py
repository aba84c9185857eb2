"""From the command line's arguments to a kernel."""

from argparse import Namespace

from relsvm.cli.arguments.common import given
from relsvm.cli.arguments.kernel import KERNEL_OPTIONS
from relsvm.errors import InputError
from relsvm.kernels import Kernel, PairKernel, TreeKernel


def change_kernel(args: Namespace, kernel: Kernel) -> Kernel:
    """The preset's or the default kernel, as the options change it."""
    on_trees = [basic for basic in kernel.basics() if isinstance(basic, PairKernel | TreeKernel)]
    for name, value in given(args, *KERNEL_OPTIONS).items():
        takers = [basic for basic in on_trees if name in basic.get_params()]
        if not takers:
            raise InputError(
                f"--{name.replace('_', '-')} does not apply to this data's kernel, {kernel!r}"
            )
        for basic in takers:
            basic.set_params(
                **{name: _normalization(basic, value) if name == "normalize" else value}
            )
    kernel.check()
    return kernel


def _normalization(kernel: Kernel, value: str) -> str | bool | None:
    if isinstance(kernel, PairKernel):
        return None if value == "none" else value
    if value == "pair":
        raise InputError("--normalize pair is for pairs, and this data holds single trees")
    return value == "tree"
