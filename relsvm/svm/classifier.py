"""The classifier."""

from __future__ import annotations

import dataclasses
import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from relsvm._util import hdf5
from relsvm._util.arrays import Floats, Indices
from relsvm._util.atomic import PathLike
from relsvm._util.checks import check_choice, check_count, check_flag, check_number
from relsvm.compute.budget import CacheSize
from relsvm.data.examples import AnyExample
from relsvm.data.labels import BY_ALPHABET, BY_NAMES, VERDICTS, Positive, identity, output_of
from relsvm.data.spans import NONE, are_candidates
from relsvm.errors import DataWarning, InputError
from relsvm.formats.options import positive_for
from relsvm.metrics import make_folds
from relsvm.metrics.groups import fold_units
from relsvm.solvers.qp import Repair
from relsvm.svm.calibration import Calibration
from relsvm.svm.changes import Changes
from relsvm.svm.model import Model
from relsvm.svm.model_file import SavedModel, plain_value
from relsvm.svm.prepare import TrainingPlan
from relsvm.svm.tasks import Classes, Task
from relsvm.svm.training import Folds, Trainer, Training
from relsvm.text.relations.sharing import sharing_parses

if TYPE_CHECKING:
    from relsvm.data.documents import Document
    from relsvm.explain import Explanation, RuleRecord
    from relsvm.explain.evidence import Evidence
    from relsvm.svm.relations.extraction import Extractor, Relation
    from relsvm.svm.relations.learning import RelationKnowledge, RelationLearner


# So many distinct fractions are scores to regress on, not the names of classes.
_MAX_FRACTIONAL_CLASSES = 10
_CALIBRATION_FOLDS = 5


class Classifier(Model):
    """``RelationalSVC`` describes the parameters and attributes."""

    _SAVED = (*Model._SAVED, "class_weight", "probability", "derived")
    _TASK = "classification"

    class_weight: Any
    probability: bool = False
    derived: bool | None = None
    _calibration: Calibration | None = None
    _knowledge: RelationKnowledge | None = None
    # The position among ``classes_`` of each support vector's class.
    _support_classes: list[int] | None = None
    # An ``Evidence``, or the bytes of a saved one.
    _evidence: Any = None

    def __init__(
        self,
        kernel: Any = None,
        C: float | None = None,
        solver: str | None = None,
        tol: float | None = None,
        cache_mb: CacheSize = "auto",
        class_weight: Mapping[Any, float] | str | None = None,
        store: PathLike | None = None,
        n_jobs: int | None = None,
        *,
        linker: Any = None,
        max_iter: int | None = None,
        repair: Repair | None = None,
        verbose: bool = False,
        preset: str | None = None,
        landmarks: int | None = None,
        part_size: int | None = None,
        probability: bool = False,
        derived: bool | None = None,
        changes: Mapping[str, Any] | Changes | None = None,
    ) -> None:
        self._set(locals())

    @cached_property
    def positive_(self) -> Positive | None:
        """Set by ``fit``. A model that was stored without it has the one that it had then."""
        classes = self.classes_.tolist()
        found = positive_for(classes, self.schema_.reading)
        if found and found.reason == BY_NAMES and all(identity(own) in VERDICTS for own in classes):
            return Positive(max(classes), BY_ALPHABET)
        return found

    @property
    def positive_class_(self) -> Any:
        return self.positive_ and self.positive_.label

    @property
    def predict_proba(self) -> Any:
        """With ``probability=True``: each example's probability of each of ``classes_``."""
        # A property, since scikit-learn asks hasattr whether an estimator gives probabilities.
        if not self.probability:
            raise AttributeError("predict_proba needs probability=True")
        return self._predict_proba

    def _predict_proba(self, X: Any, *, client: Any = None) -> Floats:
        return self.probabilities_for(self.decide(X, client=client)[0])

    _predict_proba.__name__ = "predict_proba"  # by which scikit-learn tells what it returns

    def probabilities_for(self, values: Floats) -> Floats:
        """The probabilities that the decision values from ``decide`` stand for."""
        if self._calibration is None:
            raise InputError("the model was fitted without probability=True: fit it again")
        return self._calibration.probabilities(values)

    def decision_function(self, X: Any, *, client: Any = None) -> Floats:
        """Of shape (examples,) for two classes, else (examples, classes)."""
        values = self.decide(X, client=client)[0]
        return values[:, 0] if len(self.classes_) == 2 else values

    def predict(self, X: Any, *, client: Any = None) -> NDArray[Any]:
        """The class of each example, in the labels that training used."""
        return self.labels_for(self.decide(X, client=client)[0])

    def labels_for(self, values: Floats) -> NDArray[Any]:
        """The classes that the decision values from ``decide`` stand for."""
        # A threshold that was learnt for F1 is not where a probability passes one half.
        return self.classes_[_winners(values, None if self._knowledge else self._calibration)]

    def scores_for(self, values: Floats) -> Floats:
        """Of two classes the positive one's decision value, and of more the highest."""
        if (positive := self.positive_class_) is None:
            return values.max(axis=1)
        return self._output_of(positive)[1] * values[:, 0]

    @property
    def mention_types_(self) -> list[str | None]:
        """The types of mention that a model of relations finds in plain text."""
        return self._knowledge.finder.types if self._knowledge and self._knowledge.finder else []

    def extract(
        self, X: Any, *, precision: float | None = None, terms: Any = None, none_label: Any = None
    ) -> Iterator[Relation]:
        """The relations that a model of the preset ``relations`` finds, as they are found.

        Parameters
        ----------
        X : iterable
            Texts, Documents, spaCy Docs or candidates. Where they bring no mentions, the model
            finds some like those that it was trained on.
        precision : float, optional
            Keep only relations as probable as those that reached this precision on the folds.
        terms : dict from names to types, optional
            Each is a mention wherever plain text has it.
        none_label : label, optional
            The class to leave out, if it has no usual name.
        """
        judged = self._extractor(none_label, precision, terms).judged(X)
        return (relation for sentence in judged for relation in sentence.relations)

    def annotate(
        self, X: Any, *, precision: float | None = None, terms: Any = None
    ) -> list[Document]:
        """As ``extract``, but a Document for each text, with its mentions and relations."""
        from relsvm.svm.relations.extraction import documents_in

        return list(documents_in(self._extractor(None, precision, terms).judged(X)))

    def suggest(
        self, X: Any, top: int = 50, *, terms: Any = None, exclude: Any = ()
    ) -> list[Document]:
        """The ``top`` sentences of X that are most worth annotating, each pre-annotated.

        None is nearly the same as another, or as one of the Documents or texts to ``exclude``.
        """
        from relsvm.svm.relations.suggestion import suggestions

        check_count("top", top, at_least=1)
        extractor = self._extractor(None, None, terms)
        return suggestions(extractor.judged(X), top, exclude, extractor.language)

    def _extractor(self, none_label: Any, precision: float | None, terms: Any) -> Extractor:
        from relsvm.svm.relations.extraction import Extractor

        self._check_fitted()
        return Extractor(self, none_label, precision, terms)

    def explain(self, example: Any, *, label: Any = None, top: int = 5) -> Explanation:
        """Why one example got its score, with the ``top`` support vectors that weigh most.

        The score is the one for ``label``: by default the positive one of two classes, and the
        predicted one of more.
        """
        from relsvm.explain import explain  # late, so that predicting starts sooner

        (prepared,) = self.prepare([example])
        values = self._allowed(free := self.machine_.decide([prepared]), [prepared])
        predicted = self.labels_for(values).tolist()[0]
        if label is None:
            label = self.positive_.label if self.positive_ else predicted
        labels = self._support_classes and self.classes_[self._support_classes].tolist()
        output = self._output_of(label)
        more = self._for_explaining()
        if (best := self.labels_for(free).tolist()[0]) != predicted:
            ruled_out = f"{best} scores best, but training never has it between these two types."
            more["note"] = f"The class {ruled_out} {more.get('note', '')}".strip()
        return explain(self.machine_, prepared, *output, label, predicted, top, labels, **more)

    def rules(
        self,
        label: Any = None,
        search: str | None = None,
        top: int = 20,
        *,
        group: str | None = None,
        by: str = "evidence",
    ) -> list[RuleRecord]:
        """The ``top`` rules that go with a class in the training data, or with each in turn.

        Parameters
        ----------
        label : class, optional
        search : str, optional
            Words or relations that a rule must have, such as "sleep" or "nsubj".
        top : int
        group : str, optional
            One kind of rule, as for ``top_rules``.
        by : {"evidence", "weight"}
            By how well the training data bears a rule out, or by what it adds to the score.
        """
        from relsvm.explain.listing import heaviest_records
        from relsvm.explain.rules import checked_terms

        self._check_fitted()
        check_count("top", top, at_least=0)
        if not isinstance(search, str | None):
            raise InputError(f"search must be a string of words, got {search!r}")
        check_choice("by", by, ("evidence", "weight"))
        checked_terms(self.kernel_, group)
        evidence, found = self._read_evidence(), []
        if by == "evidence" and evidence is None:
            cause = "the model was trained before relsvm counted evidence"
            warnings.warn(f"{cause}, so its rules are ranked by weight", DataWarning, stacklevel=2)
        for own in self.classes_.tolist() if label is None else [label]:
            asked = self._output_of(own), own, search, top, group
            if by == "evidence" and evidence:
                found += evidence.rules(*asked[1:])
            else:
                found += heaviest_records(self.machine_, self.support_, evidence, *asked)
        return found

    def _read_evidence(self) -> Evidence | None:
        if not isinstance(saved := self._evidence, np.ndarray):
            return saved
        from relsvm.explain.evidence_file import evidence_from_json

        own = self.kernel_.terms(), self.classes_.tolist(), self.machine_.support
        self._evidence = evidence = evidence_from_json(saved, *own)
        return evidence

    def _saved_parts(self, sentences: bool) -> dict[str, Any]:
        finder = self._knowledge and self._knowledge.finder
        arrays = finder.arrays() if finder else {}
        return {"evidence": self._saved_evidence(sentences), "mention_arrays": arrays}

    def _allowed(self, values: Floats, examples: Sequence[AnyExample]) -> Floats:
        return self._knowledge.allowed(values, examples) if self._knowledge else values

    def _held_out(self, plan: TrainingPlan, task: Any, folds: Folds, values: Floats) -> Floats:
        learner = _learner(plan, task)
        return np.array([learner.held_out(folds, own) for own in values]) if learner else values

    def _fit(self, *arguments: Any, **more: Any) -> None:
        with sharing_parses():
            super()._fit(*arguments, **more)

    def _saved_evidence(self, sentences: bool) -> Any:
        from relsvm.explain.evidence_file import evidence_to_json

        if (evidence := self._read_evidence()) is None:
            return None
        evidence = evidence if sentences else evidence.without_examples()
        return hdf5.json_array(evidence_to_json(evidence, self.machine_.support))

    def top_rules(
        self, n: int = 10, *, label: Any = None, group: str | None = None
    ) -> list[tuple[str, float]]:
        """The ``n`` rules that speak most for ``label``, with their weights.

        Of two classes the default is the positive one. ``group`` is a ``RuleKernel``'s "fragments",
        "rules", "edits", "words", "paths" or "swaps", or "features" for your own kernels'.
        """
        from relsvm.explain import top_rules

        self._check_fitted()
        if label is None and len(self.classes_) > 2:
            raise InputError(f"choose a class with label=: one of {self.classes_.tolist()}")
        label = self.positive_class_ if label is None else label
        return top_rules(self.machine_, *self._output_of(label), n, group)

    def _output_of(self, label: Any) -> tuple[int, int]:
        return output_of(self.classes_.tolist(), label)

    def _targets(
        self, y: Any, examples: Sequence[AnyExample], **more: Any
    ) -> tuple[NDArray[Any], Indices]:
        check_flag("probability", self.probability)
        classes, codes = _encode(y)
        _class_weights(self.class_weight, classes, codes)
        return classes, codes

    def _task(self, plan: TrainingPlan, targets: Any, weights: Floats) -> tuple[Task, Floats]:
        classes, codes = targets
        factors = _class_weights(plan.class_weight, classes, codes)
        known = classes.tolist()
        if strangers := [own.label for own in plan.derived_pairs if own.label not in known]:
            raise InputError(
                f"the plan's derived pairs have the class {strangers[0]!r}, which y lacks: give "
                "plan.examples, or a plan that was made for these labels"
            )
        derived = [known.index(own.label) for own in plan.derived_pairs]
        codes = np.r_[codes, derived].astype(np.int64)
        weights = weights[plan.sources] * factors[codes]
        return _Labelled(classes, codes, weights), weights

    def _classes(self, y: Any) -> list[Any]:
        return _encode(y)[0].tolist()

    def _held_out_predictions(
        self, plan: TrainingPlan, task: Any, trainer: Trainer, folds: Folds, Cs: Any, values: Floats
    ) -> NDArray[Any]:
        winners = np.empty(values.shape[:2], np.intp)
        for trained, held in folds:
            is_calibrated = self.probability and not _is_of_relations(plan)
            found = _calibrated(plan, task, trainer, Cs, trained) if is_calibrated else None
            for at, own in enumerate(values):
                winners[at, held] = _winners(own[held], found[at] if found else None)
        return task.classes[winners]

    def _adopt(self, plan: TrainingPlan, task: Any, trainer: Trainer, C: float | None) -> Training:
        everyone = np.arange(len(plan.examples))
        learner = _learner(plan, task)
        knowledge, shift, calibration = learner.learn(trainer, C) if learner else (None, 0.0, None)
        if self.probability and not calibration:
            calibration = _calibrated(plan, task, trainer, [C], everyone)[0]
        training = super()._adopt(plan, task, trainer, C)
        self._knowledge, self.machine_.intercepts = knowledge, self.intercept_ + shift
        self.classes_, self._calibration, self._evidence = task.classes, calibration, None
        self.positive_ = plan.positive
        self._support_classes, codes = task.codes[training.rows].tolist(), task.codes[everyone]
        if tallies := trainer.tallies(training.solutions, codes):
            from relsvm.explain.evidence import Evidence

            terms, classes = self.kernel_.terms(), self.classes_.tolist()
            self._evidence = Evidence.of(terms, tallies, plan.examples, classes, codes)
        return training

    def _describe(self) -> dict[str, Any]:
        return super()._describe() | {
            "classes": [plain_value(label) for label in self.classes_],
            "positive": self.positive_ and list(map(plain_value, self.positive_)),
            "support_classes": self._support_classes,
            "relations": self._knowledge and self._knowledge.to_saved(),
            "calibration": self._calibration and dataclasses.asdict(self._calibration),
        }

    def _restore(self, saved: SavedModel) -> None:
        super()._restore(saved)
        if isinstance(self.class_weight, list):
            self.class_weight = dict(self.class_weight)
        self.classes_ = _label_array([plain_value(label) for label in saved.description["classes"]])
        outputs = 1 if len(self.classes_) == 2 else len(self.classes_)
        if len(self.classes_) < 2 or outputs != len(self.intercept_):
            raise InputError("its classes do not fit its coefficients")
        self._evidence = saved.evidence
        if positive := saved.description.get("positive"):
            self.positive_ = Positive(positive[0], str(positive[1]))
            if outputs != 1 or self.positive_class_ not in self.classes_.tolist():
                raise InputError("its positive class is not one of two classes")
        if codes := saved.description.get("support_classes"):
            self._support_classes = [range(len(self.classes_)).index(code) for code in codes]
            if len(codes) != len(saved.support):
                raise InputError("its support vectors do not fit their classes")
        if found := saved.description.get("relations"):
            from relsvm.svm.relations.learning import RelationKnowledge

            parts = found, saved.mention_arrays, len(self.classes_)
            self._knowledge = RelationKnowledge.from_saved(*parts)
        if found := saved.description.get("calibration"):
            self._calibration = Calibration(float(found["slope"]), [*map(float, found["offsets"])])
            if len(self._calibration.offsets) != len(self.classes_):
                raise InputError("its probabilities do not fit its classes")


class _Labelled(Classes):
    """Two classes have one output, and more have one each, against the rest."""

    def __init__(self, classes: NDArray[Any], codes: Indices, weights: Floats) -> None:
        winners = np.arange(len(classes))[1 if len(classes) == 2 else 0 :]
        super().__init__(np.where(codes == winners[:, None], 1.0, -1.0))
        self.classes, self.codes, self.weights = classes, codes, weights


def _is_of_relations(plan: TrainingPlan) -> bool:
    return hasattr(plan.linker, "analyser") and are_candidates(plan.examples)


def _learner(plan: TrainingPlan, task: _Labelled) -> RelationLearner | None:
    if not _is_of_relations(plan):
        return None
    from relsvm.svm.relations.learning import RelationLearner  # late, since it loads the linker

    return RelationLearner(plan, task)


def _winners(values: Floats, calibration: Calibration | None) -> Indices:
    if calibration is not None:
        return calibration.probabilities(values).argmax(axis=1)
    return (values[:, 0] > 0).astype(np.int64) if values.shape[1] == 1 else values.argmax(axis=1)


def _calibrated(
    plan: TrainingPlan, task: _Labelled, trainer: Trainer, Cs: Any, among: Indices
) -> list[Calibration]:
    """For each C, of a model that is trained on the examples ``among``."""
    examples, codes = [plan.examples[at] for at in among], task.codes[among]
    counts = np.sort(np.bincount(codes, minlength=2))
    groups = len(set(fold_units(examples, 2).tolist()))
    if counts[-2] < 2 or groups < 2:
        raise InputError(
            "probability=True cross-validates, so two classes need two examples each, in the "
            "training part of every fold too"
        )
    folds = make_folds(examples, task.classes[codes], min(_CALIBRATION_FOLDS, counts[-1], groups))
    held_out = trainer.held_out([(among[trained], among[held]) for trained, held in folds], Cs)
    return [Calibration.fitted(values[among], codes, task.weights[among]) for values in held_out]


def _class_weights(class_weight: Any, classes: NDArray[Any], codes: Indices) -> Floats:
    if class_weight in (None, "none"):
        return np.ones(len(classes))
    if class_weight == "balanced":
        return len(codes) / (len(classes) * np.bincount(codes))
    if not isinstance(class_weight, Mapping):
        raise InputError(f'class_weight must be a dict, "balanced" or "none", got {class_weight!r}')
    known = classes.tolist()
    strangers = [label for label in class_weight if label not in known]
    # A fold may lack a class, so extra keys are a mistake only if some class has none.
    if strangers and any(label not in class_weight for label in known):
        raise InputError(f"class_weight names {strangers[0]!r}, but the classes are {known}")
    for label, weight in class_weight.items():
        check_number(f"the weight of class {label!r}", weight, at_least=0)
    return np.array([class_weight.get(label, 1.0) for label in known], dtype=np.float64)


def _encode(y: Any) -> tuple[NDArray[Any], Indices]:
    """The sorted classes, and each label's position among them."""
    if getattr(y, "ndim", 1) != 1:
        if np.shape(y)[1:] != (1,):
            raise InputError(f"y must hold one label for each example, got shape {np.shape(y)}")
        y = np.ravel(y)
    labels = y.tolist() if hasattr(y, "tolist") else list(y)
    try:
        distinct = list(dict.fromkeys(labels))
    except TypeError as error:
        raise InputError(f"y must hold one label for each example: {error}") from None
    for label in distinct:
        if _is_no_label(label):
            at = next(at for at, other in enumerate(labels) if other is label)
            raise InputError(f"example {at} has no label: {label!r}")
    if len(distinct) < 2:
        if distinct == [NONE]:
            raise InputError("no candidate has a relation, so there is nothing to learn")
        raise InputError(f"training needs two classes, but y has one class: {distinct[0]!r}")
    if sum(isinstance(v, float) and not v.is_integer() for v in distinct) > _MAX_FRACTIONAL_CLASSES:
        raise InputError(
            "the labels are continuous scores, not classes: use RelationalSVR, or --regression"
        )
    try:
        distinct.sort()
    except TypeError:
        distinct.sort(key=repr)
    position = {label: at for at, label in enumerate(distinct)}
    return _label_array(distinct), np.array([position[label] for label in labels], dtype=np.int64)


def _is_no_label(label: Any) -> bool:
    is_pandas = type(label).__name__ in ("NAType", "NaTType")
    return (
        is_pandas
        or label is None
        or (isinstance(label, float | np.floating) and not np.isfinite(label))
    )


def _label_array(labels: list[Any]) -> NDArray[Any]:
    """An array that changes no label, as numpy would in turning [1, "a"] into strings."""
    if len({type(label) for label in labels}) == 1 and np.isscalar(labels[0]):
        return np.array(labels)
    return np.fromiter(labels, dtype=object, count=len(labels))
