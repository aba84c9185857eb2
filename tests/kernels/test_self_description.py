import re
from pathlib import Path

import relsvm
from relsvm.cli.arguments.kernel import KERNEL_NAMES
from relsvm.kernels.base import BUILT_IN


def test_no_module_outside_the_kernels_asks_for_a_kernels_class():
    names = "|".join([*(kind.__name__ for kind in BUILT_IN.values()), "DotKernel", "BasicKernel"])
    asks = re.compile(rf"(isinstance\([^)]*|type\(\w+\) (is|in|==)[^:\n]*)\b({names})\b")
    root = Path(relsvm.__file__).parent
    outside = [path for path in root.rglob("*.py") if path.parent != root / "kernels"]
    assert len(outside) > 100
    assert not [path for path in outside if asks.search(path.read_text("utf-8"))]


def test_the_command_line_names_every_kernel_on_examples():
    assert set(KERNEL_NAMES) == BUILT_IN.keys() - {"sum", "product", "precomputed"}
