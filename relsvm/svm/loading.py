"""Reading a saved model into the kind of object that wrote it."""

from typing import Any, TypeVar

from relsvm._util import hdf5
from relsvm._util.arrays import index_range
from relsvm._util.atomic import PathLike
from relsvm.errors import InputError
from relsvm.svm.classifier import Classifier
from relsvm.svm.model_file import SavedModel, read_model
from relsvm.svm.regressor import Regressor
from relsvm.svmlight import is_model_file, load_model

C = TypeVar("C", bound=Classifier)
R = TypeVar("R", bound=Regressor)


def load_as(path: PathLike, classifier: type[C], regressor: type[R]) -> C | R:
    """A model of relsvm or of SVM-light-TK, as whichever of the two types it is."""
    if is_model_file(path):
        return _from_svmlight(path, classifier())
    with hdf5.open_file(path, "model") as file:
        saved = read_model(file)
        model = classifier() if "classes" in saved.description else regressor()
        try:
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
    return model
