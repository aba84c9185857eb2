"""Taking a decision value apart."""

import math
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

import numpy as np

from relsvm._util.checks import check_count
from relsvm.compute.backend import Backend
from relsvm.compute.linear_machine import LinearMachine
from relsvm.compute.machine import Machine
from relsvm.data.examples import AnyExample, Example, Pair
from relsvm.data.trees import Tree
from relsvm.errors import DataWarning, LimitError
from relsvm.explain.explanation import Explanation
from relsvm.explain.fragments import shared_fragments
from relsvm.explain.parts import Fragment, Link, Support, named_trees
from relsvm.explain.shares import shares_of
from relsvm.kernels import Kernel, LexicalKernel, PairKernel, TreeKernel
from relsvm.kernels.axis import Axis
from relsvm.kernels.context import Context
from relsvm.kernels.dots import DotKernel
from relsvm.kernels.slots import by_channel
from relsvm.kernels.tree import plain_trees

# The caption of the example's tree, that tree, a support vector's, and the sign of their kernel.
_Meeting = tuple[str, Tree, Tree, float]

_FRAGMENTS_SHOWN = 5
_SHARES_SHOWN = 10
_LINK_NAMES = "XYZWVUTSRQ"


def explain(
    machine: Machine | LinearMachine,
    example: AnyExample,
    output: int,
    sign: int,
    label: Any,
    predicted: Any,
    top: int,
) -> Explanation:
    """Explain ``sign`` × the machine's ``output``."""
    check_count("top", top, at_least=0)
    axis = Axis([example])
    terms = sign * machine.contributions([example])[:, 0, output]
    bias = sign * float(machine.intercepts[output])
    return Explanation(
        axis.examples[0],
        float(terms.sum()) + bias,
        bias,
        dict(zip(machine.kernel.terms(), terms.tolist(), strict=True)),
        # A landmark is drawn at random, and says nothing of why.
        _supports(machine, axis, output, sign, top) if isinstance(machine, Machine) else [],
        label,
        predicted,
        shares_of(machine, axis.examples[0], output, sign),
        max(top, _SHARES_SHOWN),
        _representations(machine.kernel),
    )


def _supports(machine: Machine, axis: Axis, output: int, sign: int, top: int) -> list[Support]:
    coefficients = sign * machine.coefficients[output]
    source = Backend(Context()).source(machine.kernel, axis, machine.columns)
    values = source.block(np.zeros(1, np.int64))[0]
    heaviest = np.argsort(-np.abs(coefficients * values), kind="stable")[:top]
    supports = []
    for index in heaviest[coefficients[heaviest] != 0].tolist():
        support = machine.support[index]
        links, fragments = _shared(machine.kernel, axis.examples[0], support)
        supports.append(
            Support(
                index, support, float(coefficients[index]), float(values[index]), links, fragments
            )
        )
    return supports


def _representations(kernel: Kernel) -> tuple[str, ...]:
    """The names of the trees that it reads; none if any part reads them all."""
    names: list[Any] = [
        getattr(basic, "representation", None)
        for basic in kernel.basics()
        if not isinstance(basic, DotKernel | LexicalKernel)
    ]
    return tuple(dict.fromkeys(names)) if all(names) else ()


def _shared(
    kernel: Kernel, example: Example, support: Example
) -> tuple[list[Link], list[Fragment]]:
    """Under the first of the kernel's parts that links placeholders or counts subset trees."""
    for basic in kernel.basics():
        if isinstance(basic, PairKernel):
            ours, theirs = Pair(*example.trees), Pair(*support.trees)
            if basic.aggregate == "none":
                ours, theirs = (Pair(*plain_trees(pair, None)) for pair in (ours, theirs))
            links = [] if basic.aggregate == "none" else _links(basic, ours, theirs)
            if basic.kind != "sst":
                return links, []
            meetings = zip(named_trees(ours), ours.trees, theirs.trees, (1, 1), strict=True)
            return links, _fragments(meetings, links, basic.decay, basic.normalize == "tree")
        if isinstance(basic, TreeKernel) and basic.kind in ("sst", "sst_bow"):
            return [], _fragments(
                _meetings(basic, example, support), [], basic.decay, basic.normalize
            )
    return [], []


def _meetings(kernel: TreeKernel, example: Example, support: Example) -> Iterator[_Meeting]:
    """The trees that the kernel's slots compare."""

    def laid_out(own: Example) -> list[tuple[tuple[str, Tree], int, float]]:
        captions = named_trees(own, _representations(kernel))
        trees = (Tree(tree, literal_labels=True) for tree in kernel.trees_of(own))
        return by_channel(list(zip(captions, trees, strict=True)), kernel.slots)

    for ours, theirs in product(laid_out(example), laid_out(support)):
        ((caption, first), channel, sign), ((_, second), other_channel, other_sign) = ours, theirs
        if channel == other_channel:
            yield caption, first, second, sign * other_sign


def _links(kernel: PairKernel, ours: Pair, theirs: Pair) -> list[Link]:
    our_words, their_words = _words_by_placeholder(ours), _words_by_placeholder(theirs)
    return [
        Link(
            _LINK_NAMES[n] if n < len(_LINK_NAMES) else f"X{n}", a, b, our_words[a], their_words[b]
        )
        for n, (a, b) in enumerate(kernel.correspondence(ours, theirs).items())
    ]


def _words_by_placeholder(pair: Pair) -> dict[str, str]:
    """The words under each name's lowest nodes: in the hypothesis, or else in the text."""
    words: dict[str, str] = {}
    for tree in pair.trees:
        root = tree.to_node()
        found: dict[str, list[str]] = {}
        for node in root.walk() if root else ():
            if node.placeholder and all(c.placeholder != node.placeholder for c in node.children):
                found.setdefault(node.placeholder, []).extend(node.words())
        words |= {name: " ".join(own) for name, own in found.items()}
    return words


def _fragments(
    meetings: Iterable[_Meeting], links: list[Link], decay: float, normalize: bool
) -> list[Fragment]:
    names = (
        {link.placeholder: link.name for link in links},
        {link.support_placeholder: link.name for link in links},
    )
    totals: dict[tuple[str, str], float] = defaultdict(float)
    for slot, first, second, sign in meetings:
        try:
            weights = shared_fragments(first, second, names, decay)
        except LimitError as error:
            left_out = f"the explanation lists no fragments of the {slot}, since {error}"
            warnings.warn(left_out, DataWarning, stacklevel=1)
            continue
        own = TreeKernel(decay=decay, normalize=False).diag([first, second])
        norms = math.prod(np.sqrt(own)) if normalize else 1
        for brackets, weight in weights.items():
            totals[brackets, slot] += float(sign * weight / norms)
    fragments = [Fragment(*key, weight) for key, weight in totals.items() if weight]
    return sorted(fragments, key=lambda fragment: -abs(fragment.weight))[:_FRAGMENTS_SHOWN]
