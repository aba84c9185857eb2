"""Taking a decision value apart."""

import math
import warnings
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from relsvm._util.checks import check_count
from relsvm.compute.backend import Backend
from relsvm.compute.linear_machine import LinearMachine
from relsvm.compute.machine import Machine
from relsvm.data.examples import AnyExample, Example
from relsvm.data.wording import sentences_of
from relsvm.errors import DataWarning, LimitError
from relsvm.explain.explanation import Explanation
from relsvm.explain.fragments import shared_fragments
from relsvm.explain.parts import Fragment, Link, Support, named_trees
from relsvm.explain.reasons import reasons_of
from relsvm.explain.shares import shares_of
from relsvm.explain.word_shares import word_shares
from relsvm.kernels import Kernel, TreeKernel
from relsvm.kernels.axis import Axis
from relsvm.kernels.base import ComparedTrees
from relsvm.kernels.context import Context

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
    labels: Sequence[Any] | None = None,
    note: str = "",
    linker: Any = None,
    words_of_all: Collection[str] = (),
) -> Explanation:
    """Explain ``sign`` × the machine's ``output``. ``labels`` are those of its support vectors.

    The ``words_of_all`` training examples are no reasons.
    """
    check_count("top", top, at_least=0)
    axis = Axis([example])
    terms = sign * machine.contributions([example])[:, 0, output]
    bias = sign * float(machine.intercepts[output])
    components = dict(zip(machine.kernel.terms(), terms.tolist(), strict=True))
    shares = shares_of(machine, axis.examples[0], output, sign)
    if by_word := word_shares(machine, linker, axis.examples[0], output, sign, words_of_all):
        divided = {share.term for share in by_word}
        others = [own for own in shares if own.term not in divided]
        shares = sorted([*others, *by_word], key=lambda share: -abs(share.contribution))
    # A landmark is drawn at random, and says nothing of why.
    supports = _supports(machine, axis, output, sign, top) if isinstance(machine, Machine) else []
    return Explanation(
        axis.examples[0],
        float(terms.sum()) + bias,
        bias,
        components,
        [replace(own, label=labels[own.index]) if labels else own for own in supports],
        label,
        predicted,
        shares,
        max(top, _SHARES_SHOWN),
        _representations(machine.kernel),
        reasons_of(
            machine.kernel,
            machine.support,
            axis.examples[0],
            shares,
            components,
            bias,
            words_of_all,
        ),
        note,
    )


def _supports(machine: Machine, axis: Axis, output: int, sign: int, top: int) -> list[Support]:
    coefficients = sign * machine.coefficients[output]
    source = Backend(Context()).source(machine.kernel, axis, machine.columns)
    values = source.block(np.zeros(1, np.int64))[0]
    heaviest = np.argsort(-np.abs(coefficients * values), kind="stable")[:top]
    supports = []
    for index in heaviest[coefficients[heaviest] != 0].tolist():
        support = machine.support[index]
        if support.trees and not any(sentences_of(support).values()):  # saved without them
            continue
        links, fragments = _shared(machine.kernel, axis.examples[0], support)
        supports.append(
            Support(
                index, support, float(coefficients[index]), float(values[index]), links, fragments
            )
        )
    return supports


def _representations(kernel: Kernel) -> tuple[str, ...]:
    """The names of the trees that it reads; none if any part reads them all."""
    read = [basic.reads().trees for basic in kernel.basics()]
    return () if None in read else tuple(dict.fromkeys(n for names in read for n in names or ()))


def _shared(
    kernel: Kernel, example: Example, support: Example
) -> tuple[list[Link], list[Fragment]]:
    """Under the first of the kernel's parts that links placeholders or counts subset trees."""
    for basic in kernel.basics():
        if compared := basic.compared_trees(example, support):
            links = _links(compared) if compared.links else []
            captions = list(named_trees(compared.examples[0], _representations(basic)))
            return links, _fragments(compared, captions, links)
    return [], []


def _links(compared: ComparedTrees) -> list[Link]:
    our_words, their_words = map(_words_by_placeholder, compared.examples)
    return [
        Link(
            _LINK_NAMES[n] if n < len(_LINK_NAMES) else f"X{n}", a, b, our_words[a], their_words[b]
        )
        for n, (a, b) in enumerate(compared.links.items())
    ]


def _words_by_placeholder(pair: Example) -> dict[str, str]:
    """The words under each name's lowest nodes: in the hypothesis, or else in the text."""
    words: dict[str, str] = {}
    for tree in pair.trees:
        if (root := tree.to_node()) is None:
            continue
        found: dict[str, list[str]] = {}
        for node in root.walk():
            if node.placeholder and all(c.placeholder != node.placeholder for c in node.children):
                found.setdefault(node.placeholder, []).extend(node.words())
        words |= {name: " ".join(own) for name, own in found.items()}
    return words


def _fragments(compared: ComparedTrees, captions: list[str], links: list[Link]) -> list[Fragment]:
    names = (
        {link.placeholder: link.name for link in links},
        {link.support_placeholder: link.name for link in links},
    )
    totals: dict[tuple[str, str], float] = defaultdict(float)
    for at, first, second, sign in compared.meetings:
        slot, decay = captions[at], compared.decay
        try:
            weights = shared_fragments(first, second, names, decay)
        except LimitError as error:
            left_out = f"the explanation lists no fragments of the {slot}, since {error}"
            warnings.warn(left_out, DataWarning, stacklevel=1)
            continue
        own = TreeKernel(decay=decay, normalize=False).diag([first, second])
        norms = math.prod(np.sqrt(own)) if compared.normalize else 1
        for brackets, weight in weights.items():
            totals[brackets, slot] += float(sign * weight / norms)
    fragments = [Fragment(*key, weight) for key, weight in totals.items() if weight]
    return sorted(fragments, key=lambda fragment: -abs(fragment.weight))[:_FRAGMENTS_SHOWN]
