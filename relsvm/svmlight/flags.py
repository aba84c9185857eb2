"""The flags of svm_learn and svm_classify: their defaults, and the values that are supported."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from relsvm._util.checks import check_number
from relsvm.data.labels import as_number
from relsvm.errors import InputError
from relsvm.formats.origin import quoted


@dataclass(frozen=True)
class Flag:
    """``parse`` takes the flag's name and its text, and refuses what is not supported."""

    default: str | None
    parse: Callable[[str, str], Any]
    help: str


def _one_of(*choices: int | str) -> Callable[[str, str], int | str]:
    def parse(name: str, text: str) -> int | str:
        for choice in choices:
            if choice in (text, as_number(text)):
                return choice
        supported = ", ".join(map(str, choices))
        shown = text if text.isprintable() and 0 < len(text) < 20 else quoted(text)
        raise InputError(f"{name} {shown} is not supported; {name} takes {supported}")

    return parse


def _number(**bounds: float) -> Callable[[str, str], float | None]:
    def parse(name: str, text: str) -> float | None:
        number = as_number(text)
        check_number(name, text[:50] if number is None else number, **bounds)
        return number

    return parse


def _degree(name: str, text: str) -> int:
    number = as_number(text)
    if number is None or not number.is_integer() or not 0 <= number < 2**31:
        raise InputError(f"{name} must be a whole number, at least 0, got {quoted(text)}")
    return int(number)


_DECAY = _number(above=0, at_most=1)

KERNEL_FLAGS = {
    "-t": Flag(
        "0",
        _one_of(0, 1, 2, 3, 5),
        "0 linear, 1 polynomial, 2 RBF, 3 sigmoid, on the first vector; 5 trees and vectors",
    ),
    "-C": Flag("T", _one_of("T", "V", "+", "*"), "with -t 5: T trees, V vectors, + sum, * product"),
    "-F": Flag("1", _one_of(0, 1, 2, 3, 6), "tree kernel: 0 ST, 1 SST, 2 SST-bow, 3 PTK, 6 string"),
    "-D": Flag(None, _one_of(0, 1), "version 1.2's tree kernel: 0 its ST, 1 SST"),
    "-L": Flag("0.4", _DECAY, "the tree kernel's decay, lambda"),
    "-M": Flag("0.4", _DECAY, "PTK's decay, mu"),
    "-T": Flag("1", _number(at_least=0), "the weight of the trees in -C +"),
    "-W": Flag("S", _one_of(*"SAR"), "trees: S slot by slot, A all against all, R re-ranking"),
    "-V": Flag("S", _one_of(*"SAR"), "vectors: the same choices"),
    "-S": Flag("1", _one_of(0, 1, 2, 3), "with -t 5, the vector kernel, numbered as for -t"),
    "-N": Flag(
        "3", _one_of(0, 1, 2, 3), "with -t 5, normalise: 0 none, 1 trees, 2 vectors, 3 both"
    ),
    "-d": Flag("3", _degree, "d in the polynomial (s x.y + r)^d"),
    "-s": Flag("1", _number(), "s in the polynomial, and in the sigmoid tanh(s x.y + r)"),
    "-r": Flag("1", _number(), "r in both"),
    "-g": Flag("1", _number(), "g in the RBF exp(-g |x - y|^2)"),
    "-U": Flag("0", _one_of(0), "only 0: no file of parameters for each slot"),
}
LEARN_FLAGS = {
    **KERNEL_FLAGS,
    "-z": Flag("c", _one_of("c", "r"), "c classification, r regression"),
    "-c": Flag("0", _number(at_least=0), "the trade-off C; 0 chooses it from the data"),
    "-j": Flag("1", _number(above=0), "in classification, positive examples get the bound j C"),
    "-w": Flag("0.1", _number(at_least=0), "in regression, the width of the tube"),
    "-e": Flag("0.001", _number(above=0), "the stopping tolerance"),
    "-m": Flag("40", _number(at_least=0, at_most=1e12), "the kernel cache, in MB"),
    "-a": Flag(None, lambda _name, path: path, "write each example's alpha y to this file"),
    "-v": Flag("1", _one_of(0, 1, 2, 3), "0 prints nothing, 1 to 3 a summary"),
    "-b": Flag("1", _one_of(1), "only 1: the hyperplane has a bias"),
    "-f": Flag("1", _one_of(1), "only 1: all examples are checked before stopping"),
    "-i": Flag("0", _one_of(0), "only 0: no examples are removed"),
    "-x": Flag("0", _one_of(0), "only 0: no leave-one-out estimate"),
}
CLASSIFY_FLAGS = {
    "-v": Flag("2", _one_of(0, 1, 2, 3), "from 2 on, print accuracy, precision, recall and F1"),
    "-f": Flag("1", _one_of(0, 1), "1 one decision value a line, 0 the old two-column form"),
}


@dataclass(frozen=True)
class Flags:
    """``flags["-L"]`` is the checked value of the text that was given, or of the default.

    Checks wait for that, since a model file also lists flags that its kernel never reads.
    """

    known: Mapping[str, Flag]
    given: Mapping[str, str]

    def __getitem__(self, name: str) -> Any:
        text = self.given.get(name, self.known[name].default)
        return None if text is None else self.known[name].parse(name, text)


def parse_arguments(argv: list[str], known: Mapping[str, Flag]) -> tuple[Flags, list[str]]:
    """The flags, each with one value, and the file names that follow them."""
    given = {}
    rest = list(argv)
    while rest and _is_flag(rest[0]):
        name = rest.pop(0)
        if name not in known:
            raise InputError(f"the flag {name} is not supported; --help lists those that are")
        if not rest:
            raise InputError(f"the flag {name} needs a value")
        given[name] = rest.pop(0)
        known[name].parse(name, given[name])
    if late := next(filter(_is_flag, rest), None):
        raise InputError(f"the flag {late} follows a file name; flags come first")
    return Flags(known, given), rest


def describe(known: Mapping[str, Flag]) -> str:
    return "\n".join(f"  {name} {flag.default or '':<6}{flag.help}" for name, flag in known.items())


def _is_flag(argument: str) -> bool:
    return argument.startswith("-") and argument != "-"
