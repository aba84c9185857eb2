"""The readers of model files, and prediction with whatever they accept."""

from functools import cache
from typing import Any

import h5py
import numpy as np

from fuzz import scratch
from relsvm import Linker, Pair, RelationalSVC, RelationalSVR, load
from relsvm.compute.weights import terms_with_rules
from relsvm.explain.rule_lists import rules_page
from relsvm.kernels import FeatureKernel, PairKernel, RuleKernel, TreeKernel, VectorKernel
from relsvm.svm.model_file import write_datasets
from relsvm.svmlight import save_model
from relsvm.text.constituency.features import FEATURE_NAMES

_PAIRS = [
    Pair(
        f"(S (N[1] a) (V[2] {verb}))",
        f"(S (V[2] {verb}))",
        features=dict.fromkeys(FEATURE_NAMES, score),
        vectors=[[score, 1]],
    )
    for verb, score in [("b", 0.1), ("c", 0.9), ("d", 0.5)]
]
_JSON_PARTS = ("description", "support_vectors", "evidence")


def read_model(data: bytes) -> None:
    _use(load(scratch.holding(data)))


def read_resealed_model(data: bytes) -> None:
    """The JSON parts of a model, under a valid digest, which hides them from ``read_model``."""
    parts = dict(zip(_JSON_PARTS, data.split(b"\n"), strict=False))
    description = parts["description"]
    arrays = {
        **_datasets()[2 if b'"key_version"' in description else b'"classes"' not in description],
        **{name: np.frombuffer(part, np.uint8) for name, part in parts.items()},
    }
    write_datasets(scratch.FILE, arrays)
    _use(load(scratch.FILE))


def svmlight_seeds() -> list[bytes]:
    seeds = []
    for kernel in (
        TreeKernel("ptk", slots="all") + VectorKernel("poly"),
        TreeKernel("st_v12"),
        VectorKernel("rbf", slots="first"),
    ):
        save_model(RelationalSVC(kernel).fit(_PAIRS, [1, -1, 1]).machine_, scratch.FILE)
        seeds.append(scratch.FILE.read_bytes())
    return seeds


def hdf5_seeds() -> list[bytes]:
    kernel = PairKernel() * TreeKernel("ptk") + FeatureKernel() + VectorKernel("poly")
    classifier = RelationalSVC(kernel, class_weight={"no": 2}, linker=Linker(similarity="stem"))
    regressor = RelationalSVR().fit(_PAIRS, [0.5, 4, 2])
    listed = RuleKernel() + FeatureKernel() + VectorKernel("rbf")
    linear = RelationalSVC(listed, solver="linear", landmarks=2).fit(_PAIRS, [1, 2, 3])
    seeds = []
    for model in (classifier.fit(_PAIRS, ["yes", "no", "yes"]), regressor, linear):
        model.save(scratch.FILE)
        seeds.append(scratch.FILE.read_bytes())
    return seeds


def content_seeds() -> list[bytes]:
    return [
        b"\n".join(arrays[name].tobytes() for name in _JSON_PARTS if name in arrays)
        for arrays in _datasets()
    ]


@cache
def _datasets() -> list[dict[str, Any]]:
    """Of the classifier, the regressor and the linear model."""
    found = []
    for seed in hdf5_seeds():
        with h5py.File(scratch.holding(seed)) as file:
            found.append({name: file[name][()] for name in file})
    return found


def _use(model: RelationalSVC | RelationalSVR) -> None:
    assert len(model.predict(_PAIRS)) == len(_PAIRS)
    model.explain(_PAIRS[0]).to_html()
    if isinstance(model, RelationalSVC) and terms_with_rules(model.kernel_):
        rules_page({"all": model.rules()})
    model.save(scratch.FILE)
