"""What a saved model holds of the training data: by default, only what its decisions need."""

from dataclasses import replace
from functools import reduce

import numpy as np

from relsvm._util.arrays import Floats, Indices, index_range
from relsvm.compute.linear_machine import LinearMachine, split_terms
from relsvm.compute.machine import Machine
from relsvm.compute.weights import KEPT_RULES, Weights
from relsvm.data.examples import Example
from relsvm.data.schema import Reads
from relsvm.data.spans import with_only_its_sentences
from relsvm.errors import InputError
from relsvm.kernels import Kernel
from relsvm.kernels.axis import Axis
from relsvm.kernels.base import agree, reads_of, sample_values
from relsvm.kernels.context import Context

AnyMachine = Machine | LinearMachine
# Their values against all, and each one's with itself, show what a user's kernel has lost.
_CHECKED = 3


def stripped(
    machine: AnyMachine, positions: Indices, sentences: bool
) -> tuple[AnyMachine, Indices]:
    """The same decisions from less of the data, with the positions of its support vectors.

    These are -1 in a model that holds weights and no ``sentences``.
    """
    listed, others = split_terms(machine.kernel)
    if not sentences and isinstance(machine, Machine) and _hides_trees_by_folding(machine.kernel):
        weights = {
            name: Weights.folded(term, machine.columns, machine.coefficients, KEPT_RULES)
            for name, term in listed.items()
        }
        kept = slice(None if others else 0)
        support, coefficients = machine.support[kept], machine.coefficients[:, kept]
        machine = LinearMachine(machine.kernel, support, coefficients, machine.intercepts, weights)
    if not sentences and isinstance(machine, LinearMachine):
        weights = {name: own.anonymous() for name, own in machine.weights.items()}
        machine, positions = replace(machine, weights=weights), np.full(len(machine.support), -1)

    comparing = others if isinstance(machine, LinearMachine) else machine.kernel.terms()
    basics = [basic for term in comparing.values() for basic in term.basics()]
    reads = reduce(Reads.__or__, map(reads_of, basics), Reads())
    columns = {name for basic in basics for name in basic.reads_columns}
    support = [_reduced(example, reads, columns, sentences) for example in machine.support]
    for basic in basics:
        if not basic.is_built_in and support:
            _check_loses_nothing(basic, list(machine.support), support)
    return replace(machine, support=support), positions


def check_needs_no_trees(kernel: Kernel) -> None:
    for name, term in split_terms(kernel)[1].items():
        if reads_of(term).trees != ():
            raise InputError(
                f"the model cannot be saved without sentences or trees, since its term {name} "
                "compares with the training examples' trees, which hold their words; the preset "
                "rules and the kernels rules and patterns do not"
            )


def _hides_trees_by_folding(kernel: Kernel) -> bool:
    """Whether weights can stand for trees that no other term reads."""
    listed, others = split_terms(kernel)
    reads_all = any(reads_of(term).trees is None for term in others.values())
    return not reads_all and any(reads_of(term).trees != () for term in listed.values())


def _reduced(example: Example, reads: Reads, columns: set[str], sentences: bool) -> Example:
    """``columns`` are those that a user's kernel reads, which may name the id and the group."""
    cells = {name: cell for name, cell in (example.columns or {}).items() if name in columns}
    if sentences:
        shown = with_only_its_sentences(example).columns or {}
        return example.replace(columns={**shown, **cells} or None)
    names = example.tree_names or ("",) * len(example.trees)
    # With a name that no tree has, a kernel reads a representation that is made from them.
    read = names if reads.trees is None or not {*reads.trees} <= {*names} else reads.trees
    return example.replace(
        trees=[
            tree if name in read else "" for name, tree in zip(names, example.trees, strict=True)
        ],
        vectors=() if example.vector_names and reads.vectors == () else example.vectors,
        columns=cells or None,
        id=example.id if "id" in columns else None,
        group=example.group if "group" in columns else None,
    )


def _check_loses_nothing(basic: Kernel, whole: list[Example], reduced: list[Example]) -> None:
    def values(support: list[Example]) -> Floats:
        own = basic.encoding(support, Axis(support).name, Context())
        diagonal = own.diagonal(index_range(0, len(support)), Context())
        return np.vstack([sample_values(basic, whole[:_CHECKED], support), diagonal])

    expected = values(whole)
    try:
        is_same = agree(values(reduced), expected)
    except Exception:  # whatever the user's code raises for a column that has gone
        is_same = False
    if not is_same:
        raise InputError(
            f"the kernel {basic.saved_name()!r} reads a column, an id or a group, and a model file "
            'keeps only those that it names: give it an attribute such as reads_columns = ["topic"]'
        )
