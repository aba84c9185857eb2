"""Taking a decision value apart."""

import math
import warnings
from typing import Any

import numpy as np

from relsvm._util.checks import check_count
from relsvm.compute.backend import Backend
from relsvm.compute.machine import Machine
from relsvm.data.examples import AnyExample, Example, Pair
from relsvm.data.trees import Tree
from relsvm.errors import DataWarning, LimitError
from relsvm.explain.explanation import Explanation
from relsvm.explain.fragments import shared_fragments
from relsvm.explain.parts import Fragment, Link, Support, named_trees
from relsvm.kernels import Kernel, PairKernel, TreeKernel
from relsvm.kernels.axis import Axis
from relsvm.kernels.context import Context

_FRAGMENTS_SHOWN = 5
_LINK_NAMES = "XYZWVUTSRQ"


def explain(
    machine: Machine,
    example: AnyExample,
    output: int,
    sign: int,
    label: Any,
    predicted: Any,
    top: int,
) -> Explanation:
    """Explain ``sign`` × the machine's ``output``."""
    check_count("top", top, at_least=0)
    side = Axis([example])
    terms = sign * machine.contributions([example])[:, 0, output]
    bias = sign * float(machine.intercepts[output])
    coefficients = sign * machine.coefficients[output]
    values = (
        Backend(Context())
        .source(machine.kernel, side, machine.columns)
        .block(np.zeros(1, np.int64))[0]
    )

    heaviest = np.argsort(-np.abs(coefficients * values), kind="stable")[:top]
    supports = []
    for index in heaviest[coefficients[heaviest] != 0].tolist():
        support = machine.support[index]
        links, fragments = _shared(machine.kernel, side.examples[0], support)
        supports.append(
            Support(
                index, support, float(coefficients[index]), float(values[index]), links, fragments
            )
        )
    components = dict(zip(machine.kernel.terms(), terms.tolist(), strict=True))
    return Explanation(
        side.examples[0], float(terms.sum()) + bias, bias, components, supports, label, predicted
    )


def _shared(
    kernel: Kernel, example: Example, support: Example
) -> tuple[list[Link], list[Fragment]]:
    """Under the first of the kernel's parts that counts subset trees, if there is one."""
    for basic in kernel.basics():
        if isinstance(basic, PairKernel):
            ours, theirs = Pair(*example.trees), Pair(*support.trees)
            if basic.aggregate == "none":
                return [], _fragments(
                    _plain(ours), _plain(theirs), [], basic.decay, basic.normalize == "tree"
                )
            links = _links(basic, ours, theirs)
            return links, _fragments(ours, theirs, links, basic.decay, basic.normalize == "tree")
        if isinstance(basic, TreeKernel) and basic.kind in ("sst", "sst_bow"):
            return [], _fragments(
                _plain(example), _plain(support), [], basic.decay, basic.normalize
            )
    return [], []


def _plain(example: Example) -> Example:
    """As a kernel without correspondences reads it."""
    if isinstance(example, Pair):
        return Pair(*(tree.without_placeholders() for tree in example.trees))
    return Example([Tree(tree, literal_labels=True) for tree in example.trees])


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
    ours: Example, theirs: Example, links: list[Link], decay: float, normalize: bool
) -> list[Fragment]:
    names = (
        {link.placeholder: link.name for link in links},
        {link.support_placeholder: link.name for link in links},
    )
    fragments = []
    for (slot, first), second in zip(named_trees(ours).items(), theirs.trees, strict=False):
        try:
            weights = shared_fragments(first, second, names, decay)
        except LimitError as error:
            left_out = f"the explanation lists no fragments of the {slot}, since {error}"
            warnings.warn(left_out, DataWarning, stacklevel=1)
            continue
        own = TreeKernel(decay=decay, normalize=False).diag([first, second])
        norms = math.prod(np.sqrt(own)) if normalize else 1
        for brackets, weight in weights.items():
            fragments.append(Fragment(brackets, slot, float(weight / norms)))
    return sorted(fragments, key=lambda fragment: -fragment.weight)[:_FRAGMENTS_SHOWN]
