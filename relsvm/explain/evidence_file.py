"""``Evidence`` as the JSON that a model file holds."""

from collections.abc import Mapping, Sequence
from typing import Any

from relsvm._util import hdf5
from relsvm.data.examples import Example
from relsvm.data.spans import with_only_its_sentences
from relsvm.errors import InputError
from relsvm.explain.evidence import Counted, Evidence
from relsvm.formats import from_record, to_record
from relsvm.kernels import Kernel

_KINDS = (str, str, str, int, list, list, list, list)


def evidence_to_json(evidence: Evidence, support: Sequence[Example]) -> dict[str, Any]:
    """An example that is a support vector is only its number among them."""
    numbers = {id(example): number for number, example in enumerate(support)}

    def saved(example: Example) -> Any:
        if id(example) in numbers:
            return numbers[id(example)]
        return to_record(with_only_its_sentences(example).replace(features=None, vectors=()))

    return {
        "sizes": evidence.sizes,
        "rules": [
            rule._replace(weights=[float(f"{weight:.6g}") for weight in rule.weights])
            for rule in evidence.counted
        ],
        "examples": [[at, saved(example)] for at, example in evidence.examples.items()],
    }


def evidence_from_json(
    content: Any, terms: Mapping[str, Kernel], classes: list[Any], support: Sequence[Example]
) -> Evidence:
    """From its bytes. The file need not be trusted."""
    try:
        saved = hdf5.parse_json(content)
        examples: dict[int, Any] = {
            at: support[own] if type(own) is int else from_record(own)
            for at, own in saved["examples"]
        }
        rules, sizes = [Counted(*rule) for rule in saved["rules"]], saved["sizes"]
        fits = _are_counts(sizes) and len(sizes) == len(classes) and min(sizes) > 0
        fits = fits and all(isinstance(example, Example) for example in examples.values())
        if fits and all(_fits(rule, terms, len(classes), examples) for rule in rules):
            return Evidence(terms, classes, sizes, examples, rules)
    except (TypeError, ValueError, LookupError, RecursionError):
        pass
    raise InputError("the model's evidence for its rules is malformed")


def _fits(rule: Counted, terms: Mapping[str, Kernel], classes: int, examples: Any) -> bool:
    return (
        tuple(map(type, rule[:-1])) == _KINDS
        and rule.term in terms
        and rule.group in getattr(terms[rule.term].feature_listing(), "groups", ())
        and 0 <= rule.code < classes == len(rule.counts)
        and _are_counts([*rule.counts, *rule.firsts])
        and [*map(type, rule.weights)] == [float] * (classes if classes > 2 else 1)
        and all(at in examples for at in rule.witnesses)
        and (isinstance(rule.reading, str) or (rule.reading is None and bool(rule.witnesses)))
    )


def _are_counts(numbers: Any) -> bool:
    return all(type(number) is int and 0 <= number < 2**53 for number in numbers)
