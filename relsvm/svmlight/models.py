"""SVM-light-TK's model files: flags and counts, one a line, then a line a support vector."""

import os
from collections.abc import Iterator
from itertools import islice

import numpy as np

from relsvm._util.atomic import PathLike, replacing
from relsvm._util.replaceable import check_may_hold_a_model
from relsvm.compute.machine import Machine
from relsvm.data.examples import Example, Pair, name_of
from relsvm.data.labels import as_number
from relsvm.data.vectors import SparseVector
from relsvm.errors import InputError, placed
from relsvm.formats.origin import quoted
from relsvm.formats.source import Source, read_source
from relsvm.formats.trees.svmlight import svmlight_line, svmlight_rows
from relsvm.kernels import Kernel
from relsvm.svmlight.flags import KERNEL_FLAGS, Flags
from relsvm.svmlight.translation import TREES_AND_VECTORS, flags_from_kernel, kernel_from_flags

_SIGNATURE = "SVM-light Version "
_V12, _V15 = "V5.01-TK-1.2", "V5.01-TK-1.5"
# The lines are read by position.
_SHARED_FLAGS = ("-t", "-d", "-g", "-s", "-r", "-u", "-L", "-T", "-C", "-F", "-S")
_FLAG_LINES = {
    _V12: (*_SHARED_FLAGS, "-D", "-N", "-V", "-W"),
    _V15: (*_SHARED_FLAGS, "-M", "-N", "-V", "-W", "-U"),
}
_SUPPORT, _THRESHOLD = "number of support vectors plus 1", "threshold b"
_NUMBER_LINES = ("highest feature index", "number of training documents", _SUPPORT, _THRESHOLD)


def is_model_file(path: PathLike) -> bool:
    """Whether a regular file starts as SVM-light's models do. A pipe is left unread."""
    if not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            return _SIGNATURE.encode() in file.read(len(_SIGNATURE) + 3)  # and a byte-order mark
    except OSError:
        return False


def load_model(path: PathLike) -> Machine:
    """Read a model of version 1.2 or 1.5. Its one output is svm_classify's decision value."""
    source = read_source(path)
    lines = source.lines()
    version = _version(source, next(lines, (1, ""))[1])
    kernel = _kernel(source, _header(source, lines, _FLAG_LINES[version]))
    numbers = {}
    for name, (line, text) in _header(source, lines, _NUMBER_LINES).items():
        if (number := as_number(text)) is None:
            raise source.error(line, f"the {name} is {quoted(text)}, not a number")
        numbers[name] = number

    rows = list(svmlight_rows(source, lines))
    source.tell()
    support = [example for _, example, _ in rows]
    if len(support) != numbers[_SUPPORT] - 1:
        raise InputError(
            f"{source.name} is truncated or damaged: it declares {numbers[_SUPPORT] - 1:.0f} "
            f"support vectors and holds {len(support)}"
        )
    closer = b"|EV|" if any(example.vectors for example in support) else b"|ET|"
    if not source.data.rstrip(b" ").endswith((b"\n", closer)):
        raise InputError(f"{source.name} is truncated: its last line is not finished")
    if version == _V12:
        _check_v12_preference(kernel, support, source.name)
    coefficients = np.array([[as_number(label) for _, _, label in rows]], dtype=np.float64)
    return Machine(kernel, support, coefficients, np.array([-numbers[_THRESHOLD]]))


def _version(source: Source, first_line: str) -> str:
    if not first_line.startswith(_SIGNATURE):
        raise InputError(f"{source.name} is not an SVM-light-TK model: its first line names none")
    version = first_line.removeprefix(_SIGNATURE).strip()
    if version not in _FLAG_LINES:
        raise InputError(
            f"{source.name} is a model of SVM-light {quoted(version)}; "
            f"only {_V12} and {_V15} are read"
        )
    return version


def _header(
    source: Source, lines: Iterator[tuple[int, str]], names: tuple[str, ...]
) -> dict[str, tuple[int, str]]:
    """The line number and the value of each of the next lines."""
    values = [
        (number, line.partition("#")[0].strip()) for number, line in islice(lines, len(names))
    ]
    if len(values) < len(names):
        raise InputError(f"{source.name} is truncated: it ends before {names[len(values)]}")
    return dict(zip(names, values, strict=True))


def _kernel(source: Source, header: dict[str, tuple[int, str]]) -> Kernel:
    given = {name: text for name, (_, text) in header.items()}
    if "-D" in given:
        del given["-F"]  # version 1.2 stores it, and never reads it
    flags = Flags(KERNEL_FLAGS, given)
    try:
        flags["-U"]  # with 1, the kernel's parameters are in another file
        return kernel_from_flags(flags)
    except InputError as error:
        raise placed(source.name, error) from None


def _check_v12_preference(kernel: Kernel, support: list[Example], name: str) -> None:
    """Version 1.2 reads only slots 0 and 1, and leaves one of the vectors' terms unnormalised."""
    for basic in kernel.basics():
        params, is_trees = basic.get_params(), basic.reads().trees != ()
        if params["slots"] != "preference":
            continue
        refusal = f"{name}: version 1.2's {'-W' if is_trees else '-V'} R is not supported"
        if any(len(example.trees if is_trees else example.vectors) > 3 for example in support):
            raise InputError(f"{refusal} past three slots")
        if params["normalize"] and not is_trees:
            raise InputError(f"{refusal} with normalised vectors")


def save_model(machine: Machine, path: PathLike, *, n_examples: int | None = None) -> None:
    """Write a model for svm_classify 1.5, or for 1.2 if its tree kernel is ``"st_v12"``.

    ``n_examples`` is the size of the training set, which the file states for the record.
    """
    if len(machine.intercepts) != 1:
        raise InputError(f"an SVM-light-TK model has two classes, not {len(machine.intercepts)}")
    given, scale = flags_from_kernel(machine.kernel)
    flags = Flags(KERNEL_FLAGS, given)
    if named := [b for b in machine.kernel.basics() if b.get_params()["representation"]]:
        raise InputError(f"SVM-light-TK's files have no names, which {named[0]!r} reads")
    kernel_type, combination = flags["-t"], flags["-C"]
    support = [_used_part(example, kernel_type, combination) for example in machine.support]
    indices = [int(v.indices[-1]) for e in support for v in e.vectors if len(v.indices)]
    threshold = -float(machine.intercepts[0])
    numbers = max(indices, default=0) + 1, n_examples or len(support), len(support) + 1, threshold

    version = _V12 if "-D" in given else _V15
    if version == _V12:
        _check_v12_preference(machine.kernel, support, os.fspath(path))
    lines = [f"{_SIGNATURE}{version}\n", *(_flag_line(n, given) for n in _FLAG_LINES[version])]
    lines += [f"{number!r} # {name}\n" for name, number in zip(_NUMBER_LINES, numbers, strict=True)]
    for at, coefficient in enumerate((scale * machine.coefficients[0]).tolist()):
        try:
            lines.append(svmlight_line(repr(coefficient), support[at]))
        except InputError as error:
            raise placed(f"support {name_of(machine.support[at], at)}", error) from None
    check_may_hold_a_model(path)
    with replacing(path) as temporary:
        temporary.write_bytes("".join(lines).encode())


def _flag_line(name: str, given: dict[str, str]) -> str:
    # The custom kernel's parameter runs up to the #, spaces included.
    value = "empty" if name == "-u" else f"{given.get(name, KERNEL_FLAGS[name].default)} "
    return f"{value}# kernel {'type' if name == '-t' else f'parameter {name} '}\n"


def _used_part(example: Example, kernel_type: int, combination: str) -> Example:
    """What the kernel reads of an example; the rest need not fit the format."""
    if kernel_type != TREES_AND_VECTORS:
        return Example((), example.vectors[:1] or [SparseVector()])
    trees = example.trees if combination != "V" else ()
    if isinstance(example, Pair):
        trees = tuple(tree.without_placeholders() for tree in trees)
    return Example(trees, example.vectors if combination != "T" else ())
