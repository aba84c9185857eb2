"""One cross-validation, and all that follows from it."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from relsvm._util.arrays import Floats, Indices
from relsvm.auditing.duplicates import duplicates_in, shared_by
from relsvm.auditing.report import Audit, Doubt
from relsvm.auditing.sides import artefacts_of, baseline_predictions, sides_of
from relsvm.compute.tally import Tally
from relsvm.compute.weights import listed_rows, listing_of, terms_with_rules
from relsvm.data.examples import Example
from relsvm.data.wording import sentences_of
from relsvm.errors import InputError
from relsvm.explain.evidence import Evidence
from relsvm.formats.tables.frames import examples_from
from relsvm.kernels import Kernel, RuleKernel
from relsvm.kernels.axis import Axis
from relsvm.kernels.context import Context
from relsvm.metrics import classification_metrics, make_folds
from relsvm.svm import Classifier
from relsvm.svm.scoring import none_of

_RULES_A_CLASS = 20


def audit(
    X: Any, y: Any, model: Any = None, *, against: Any = None, folds: int = 5, seed: int = 0
) -> Audit:
    """Find the likely wrong labels, the artefacts, the rules and the duplicates of a data set.

    Parameters
    ----------
    X, y
        As for ``RelationalSVC.fit``: pairs, single sentences or candidates for relations.
    model : RelationalSVC, optional
        What to cross-validate, over one cache. By default the preset that suits the data.
    against : examples, optional
        Such as a test set, to find what it shares with X. They are not parsed.
    folds, seed : int
        Examples of one ``group``, or else of one text, stay in one fold.
    """
    if model is None:
        model = Classifier(preset="auto", n_jobs=-1)
    if not isinstance(model, Classifier):
        raise InputError("an audit needs classes, and so a RelationalSVC")
    with model._progress():
        plan, (known, codes), _ = model._checked_plan(X, y)
    others = None if against is None else examples_from(against, plan.schema.reading)
    examples, classes, labels = plan.examples, known.tolist(), known[codes].tolist()
    splits = make_folds(examples, labels, folds, seed)
    values = model.cross_decide(plan, y, splits)[0][0]
    values = np.hstack([-values, values]) / 2 if len(classes) == 2 else values

    sides = sides_of(examples)
    predictions = baseline_predictions(sides, codes, splits) | {
        "the full model": values.argmax(axis=1)
    }
    none = none_of(model, examples, classes, None)
    named = {"none_label": none, "positive_label": plan.positive and plan.positive.label}
    evidence = _evidence(plan.kernel, examples, classes, codes)
    return Audit(
        classes=dict(zip(classes, np.bincount(codes).tolist(), strict=True)),
        folds=folds,
        baselines={
            name: classification_metrics(labels, known[own].tolist(), classes, **named)
            for name, own in predictions.items()
        },
        doubts=_doubts(examples, classes, codes, values, evidence),
        artefacts=artefacts_of(sides, codes, classes, seed),
        rules=[rule for label in classes for rule in evidence.rules(label, None, _RULES_A_CLASS)],
        duplicates=duplicates_in(examples, labels),
        shared=None if others is None else shared_by(examples, others),
    )


def _evidence(
    kernel: Kernel, examples: list[Example], classes: list[Any], codes: Indices
) -> Evidence:
    """By the kernel's own rules, or else by those of the trees."""
    terms, tallies = terms_with_rules(kernel), {}
    if not terms and all(example.trees for example in examples):
        terms = {"rules": RuleKernel(paths=True, swaps=True)}
    for name, term in terms.items():
        rows, keys = listed_rows(term, Axis(examples), Context())
        tallies[name] = Tally.of(
            listing_of(term), rows, keys, examples, codes, np.empty((0, len(keys)))
        )
    return Evidence.of(terms, tallies, examples, classes, codes)


def _doubts(
    examples: Sequence[Example],
    classes: list[Any],
    codes: Indices,
    values: Floats,
    evidence: Evidence,
) -> list[Doubt]:
    """The examples that the others would label otherwise, by how far that label leads."""
    leads = values.max(axis=1) - values[np.arange(len(codes)), codes]
    ranks = {(rule.term, rule.spelling): rank for rank, rule in enumerate(evidence.plain)}

    @cache
    def told(rank: int, code: int) -> str:
        rule = evidence.plain[rank]
        record = evidence.record(rule, classes[code]) if rule.code == code else None
        return f"{record.reading}: {classes[code]} in {record.seen}" if record else ""

    doubts = []
    for at in np.argsort(-leads, kind="stable")[: np.count_nonzero(leads > 0)].tolist():
        example, code = examples[at], int(values[at].argmax())
        own = (
            ranks.get((name, spelling))
            for name, term in evidence.terms.items()
            for spelling in listing_of(term).of(example)[0]
        )
        reasons = (told(rank, code) for rank in sorted(rank for rank in own if rank is not None))
        why = next(filter(None, reasons), f"it resembles the examples labelled {classes[code]}")
        label, lead = classes[codes[at]], float(leads[at])
        doubts.append(Doubt(at, example.id, label, classes[code], lead, why, sentences_of(example)))
    return doubts
