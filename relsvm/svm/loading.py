"""Reading a saved model into the kind of object that wrote it."""

from collections.abc import Mapping
from typing import Any, TypeVar

from relsvm._util import hdf5
from relsvm._util.arrays import index_range
from relsvm._util.atomic import PathLike
from relsvm.data.schema import Schema
from relsvm.errors import InputError
from relsvm.svm.classifier import Classifier
from relsvm.svm.model_file import SavedModel, read_model
from relsvm.svm.ranker import Ranker
from relsvm.svm.regressor import Regressor
from relsvm.svmlight import is_model_file, load_model

AnyModel = Classifier | Regressor | Ranker
C = TypeVar("C", bound=Classifier)
R = TypeVar("R", bound=Regressor)


def load_as(
    path: PathLike,
    classifier: type[C],
    regressor: type[R],
    ranker: type[Ranker] = Ranker,
    kernels: Mapping[str, Any] | None = None,
) -> C | R | Ranker:
    """A model of relsvm or of SVM-light-TK, as whichever of the types it is."""
    if is_model_file(path):
        return _from_svmlight(path, classifier())
    kinds: dict[str, Any] = {kind._TASK: kind for kind in (classifier, regressor, ranker)}
    with hdf5.open_file(path, "model") as file:
        saved = read_model(file, kernels)
        implied = "classification" if "classes" in saved.description else "regression"
        try:
            model = kinds[saved.description.get("task", implied)]()
            model._restore(saved)
        except AttributeError as error:
            raise InputError(f"its description is malformed: {error}") from None
    return model


def _from_svmlight(path: PathLike, model: C) -> C:
    machine = load_model(path)
    description: dict[str, Any] = {
        "classes": [-1, 1],
        "parameters": {},
        "linker": None,
        "C": None,
        "stats": {},
        "n_iter": [],
        "objective": [],
        "kkt_gap": [],
    }
    model._restore(SavedModel(machine, index_range(0, len(machine.support)), description))
    # Its file keeps only the parts of an example that its kernel reads, so they show no more.
    model.schema_ = Schema.shown_by(machine.support).kind_only()
    return model
