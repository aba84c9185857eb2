"""One cross-validation, and all that follows from it."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from relsvm._util.arrays import Floats, Indices
from relsvm.auditing.duplicates import duplicates_in, shared_by
from relsvm.auditing.report import Audit, Doubt, resemblance
from relsvm.auditing.sides import artefacts_of, baseline_predictions, sides_of
from relsvm.compute.tally import Tally
from relsvm.compute.weights import listed_rows, listing_of, terms_with_rules
from relsvm.data.examples import Example
from relsvm.data.labels import output_of
from relsvm.data.wording import sentences_of
from relsvm.errors import InputError
from relsvm.explain import explain
from relsvm.explain.evidence import Evidence
from relsvm.formats.tables.frames import examples_from
from relsvm.kernels import Kernel, RuleKernel
from relsvm.kernels.axis import Axis
from relsvm.kernels.context import Context
from relsvm.metrics import classification_metrics, make_folds
from relsvm.svm import Classifier
from relsvm.svm.calibration import by_class
from relsvm.svm.prepare import TrainingPlan
from relsvm.svm.scoring import none_of

_RULES_A_CLASS = 20


def audit(
    X: Any, y: Any = None, model: Any = None, *, against: Any = None, folds: int = 5, seed: int = 0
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
    X, y = model._labelled(X, y)
    with model._progress():
        plan, (known, codes), _ = model._checked_plan(X, y)
    others = None if against is None else examples_from(against, plan.schema.reading)
    examples, classes, labels = plan.examples, known.tolist(), known[codes].tolist()
    splits = make_folds(examples, labels, folds, seed)
    machines: list[Any] = []
    values = by_class(model.cross_decide(plan, y, splits, machines=machines)[0][0])
    # For each example, the model that has not seen it.
    judges = {at: own for own, (_, held) in zip(machines, splits, strict=True) for at in held}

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
        doubts=_doubts(plan, classes, codes, values, judges),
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
    plan: TrainingPlan,
    classes: list[Any],
    codes: Indices,
    values: Floats,
    judges: Mapping[int, Any],
) -> list[Doubt]:
    """The examples that the others would label otherwise, by how far that label leads."""
    leads = values.max(axis=1) - values[np.arange(len(codes)), codes]
    doubts = []
    for at in np.argsort(-leads, kind="stable")[: np.count_nonzero(leads > 0)].tolist():
        example, code = plan.examples[at], int(values[at].argmax())
        labels, lead = (classes[codes[at]], classes[code]), float(leads[at])
        why = partial(_largest_reason, judges[at], plan, example, classes, classes[code])
        doubts.append(Doubt(at, example.id, *labels, lead, sentences_of(example), why))
    return doubts


def _largest_reason(
    machine: Any, plan: TrainingPlan, example: Example, classes: list[Any], label: Any
) -> str:
    """Of those that speak for the class ``label``."""
    output, sign = output_of(classes, label)
    words = plan.schema.words_of_all
    found = explain(
        machine, example, output, sign, label, label, 0, linker=plan.linker, words_of_all=words
    )
    *reasons, _bias = found.reasons
    return next((own.phrase for own in reasons if own.contribution > 0), resemblance(label))
