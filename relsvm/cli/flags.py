"""The command line's flags and ``--set``, as changes to a preset's linker and kernel."""

from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from relsvm.cli import kernels, linking
from relsvm.cli.arguments.common import given
from relsvm.cli.arguments.kernel import KERNEL_OPTIONS
from relsvm.cli.settings import fixed_settings
from relsvm.data.examples import AnyExample
from relsvm.kernels import Kernel
from relsvm.svm.changes import Changes, warn_if_idle
from relsvm.svm.stripping import check_needs_no_trees


class Flags(Changes):
    def __init__(self, args: Namespace) -> None:
        super().__init__(fixed_settings(args))
        self._args = args

    def linker_needs(self) -> set[str]:
        return linking.parameters_asked(self._args)

    def needs_lexical_scores(self) -> bool:
        return "lexical" in (vars(self._args).get("kernel") or ())

    def sets_aggregate(self) -> bool:
        return bool(given(self._args, "aggregate")) or super().sets_aggregate()

    def change_linker(self, linker: Any) -> None:
        linking.configure_linker(linker, self._args)
        for name in self.settings.keys() & linking.without_flags(linker):
            self.of_linker[name] = self.settings.pop(name)  # --set may leave linker__ out
        super().change_linker(linker)

    def other_kernel(self, usual: Kernel, examples: Sequence[AnyExample]) -> Kernel | None:
        return kernels.named_by(self._args, usual, examples) if "kernel" in self._args else None

    def changed_kernel(
        self, kernel: Kernel, examples: Sequence[AnyExample], linker: Any, task: str
    ) -> Kernel:
        if "kernel" not in (args := self._args):  # a command without such flags
            return kernel
        kernels.apply_flags(args, kernel)
        kernel = super().changed_kernel(kernel, examples, linker, task)
        kernel.check()
        kernels.give_embeddings(args, kernel)
        flags = {name: f"--{name.replace('_', '-')}" for name in given(args, *KERNEL_OPTIONS)}
        for name, flag in (flags | {name: f"--set {name}" for name in self.settings}).items():
            warn_if_idle(name, [kernel], flag)
        kernels.check_embeddings_are_read(args, kernel, linker, examples[0])
        if vars(args).get("no_sentences"):
            check_needs_no_trees(kernel)
        return kernel
