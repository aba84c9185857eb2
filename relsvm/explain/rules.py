"""The heaviest rules of a model."""

import warnings
from dataclasses import dataclass
from itertools import chain

from relsvm._util.checks import check_choice, check_count
from relsvm.compute.linear_machine import LinearMachine
from relsvm.compute.machine import Machine
from relsvm.compute.weights import KEPT_RULES, listing_of, terms_with_rules
from relsvm.errors import DataWarning, InputError
from relsvm.explain.shares import weights_of
from relsvm.kernels import Kernel


@dataclass(frozen=True)
class Rule:
    """A feature of a kernel that lists them, such as ``RuleKernel``, and its weight in a model.

    Attributes
    ----------
    spelling : str
    group : str
        One of its kernel's, such as "edits" or "path"; "features" for your own.
    weight : float
        What the score gains for each unit of the feature.
    examples : int
        How many training examples have it; for a kernel model, how many support vectors.
    position, id
        Of one of those that gave it its weight; None in a model that was saved without sentences.
    term : str
        The name of its kernel in the model's sum.
    """

    spelling: str
    group: str
    weight: float
    examples: int
    position: int | None
    id: str | None
    term: str

    @property
    def example(self) -> str | None:
        if self.id is None and self.position is not None:
            return f"number {self.position}"
        return self.id


def top_rules(
    machine: Machine | LinearMachine, output: int, sign: int, n: int, group: str | None = None
) -> list[tuple[str, float]]:
    """The spellings and weights of the ``n`` rules that most raise ``sign`` × ``output``."""
    return [
        (rule.spelling, rule.weight) for rule in heaviest_rules(machine, output, sign, n, group)
    ]


def heaviest_rules(
    machine: Machine | LinearMachine, output: int, sign: int, n: int, group: str | None = None
) -> list[Rule]:
    """The same, with their counts and examples."""
    check_count("the number of rules", n, at_least=0)
    rules = []
    for name in checked_terms(machine.kernel, group):
        weights = weights_of(machine, name, n)
        values = sign * weights.values[output]
        found = [
            Rule(weight=float(values[column]), term=name, **seen._asdict())
            for column, seen in weights.sightings.items()
            if values[column] > 0 and group in (None, seen.group)
        ]
        is_partial = isinstance(machine, LinearMachine) and len(weights.sightings) < len(values)
        if is_partial and min(n, len(found) + 1) > KEPT_RULES:
            kept = f"a linear model can list only its {KEPT_RULES} heaviest rules for a class"
            warnings.warn(f"{kept} and group; explain lists all of an example's", DataWarning, 3)
            n = KEPT_RULES
        rules += found
    return sorted(rules, key=lambda rule: -rule.weight)[:n]


def checked_terms(kernel: Kernel, group: str | None) -> list[str]:
    """The names of its terms with rules, of which one has that group."""
    if not (terms := terms_with_rules(kernel)):
        raise InputError(
            f"the model lists no rules, since its kernel, {kernel!r}, has no RuleKernel "
            "as a term: train with one (--kernel rules)"
        )
    groups = chain.from_iterable(listing_of(term).groups for term in terms.values())
    check_choice("group", group, [None, *dict.fromkeys(groups)])
    return list(terms)
