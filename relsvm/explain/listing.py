"""A model's rules in either order, as records."""

from dataclasses import replace

from relsvm._util.arrays import Indices
from relsvm.compute.linear_machine import LinearMachine
from relsvm.compute.machine import Machine
from relsvm.compute.weights import KEPT_RULES
from relsvm.explain.evidence import Evidence, RuleRecord, is_found
from relsvm.explain.readings import has_equal_sides, plain_reading
from relsvm.explain.rules import heaviest_rules


def heaviest_records(
    machine: Machine | LinearMachine,
    support: Indices,
    evidence: Evidence | None,
    direction: tuple[int, int],
    label: object,
    search: str | None,
    top: int,
    group: str | None,
) -> list[RuleRecord]:
    """With the evidence of those that have any. A search reaches as far as the spellings do."""
    is_linear = isinstance(machine, LinearMachine)
    reach = max(top, KEPT_RULES) if is_linear or search is None else 2**31
    counted = {(rule.term, rule.spelling): rule for rule in evidence.counted} if evidence else {}
    records: list[RuleRecord] = []
    for rule in heaviest_rules(machine, *direction, reach, group):
        if len(records) == top:
            break
        if has_equal_sides(rule.spelling) or not is_found(search, rule.spelling):
            continue
        if not is_linear and rule.position is not None:
            rule = replace(rule, position=int(support[rule.position]))
        if evidence and (known := counted.get((rule.term, rule.spelling))):
            record = evidence.record(known, label)
        else:
            reading = plain_reading(machine.kernel.terms()[rule.term], rule.spelling, rule.group)
            record = RuleRecord(
                rule.spelling, reading, label, None, None, [], rule.group, rule.term
            )
        if record:
            records.append(replace(record, weight=rule.weight, sighting=rule))
    return records
