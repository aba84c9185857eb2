"""Reading a saved model into the estimator that it came from."""

from typing import Any

from relsvm import hdf5
from relsvm.arrays import index_range
from relsvm.atomic import PathLike
from relsvm.errors import InputError
from relsvm.estimators.classifier import RelationalSVC
from relsvm.estimators.regressor import RelationalSVR
from relsvm.model_file import SavedModel, read_model
from relsvm.svmlight import is_model_file, load_model


def load(path: PathLike) -> RelationalSVC | RelationalSVR:
    """Read a model that ``save`` wrote, or one of SVM-light-TK 1.2 or 1.5. No code is run.

    SVM-light-TK's files do not say whether they regress, so they load as classifiers of -1 and 1,
    whose ``decision_function`` gives the file's predictions either way.
    """
    if is_model_file(path):
        return _from_svmlight(path)
    with hdf5.open_file(path, "model") as file:
        saved = read_model(file)
        model = RelationalSVC() if "classes" in saved.description else RelationalSVR()
        try:
            model._restore(saved)
        except AttributeError as error:
            raise InputError(f"its description is malformed: {error}") from None
    return model


def _from_svmlight(path: PathLike) -> RelationalSVC:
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
    model = RelationalSVC()
    model._restore(SavedModel(machine, index_range(0, len(machine.support)), description))
    return model
