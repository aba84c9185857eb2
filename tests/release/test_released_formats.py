import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from relsvm import RelationalSVC, load, read_examples
from relsvm.kernels import PairKernel, TreeKernel
from relsvm.store import Store
from relsvm.study import read_results, write_report

V1 = Path(__file__).parents[1] / "fixtures" / "v1"
EXPECTED = json.loads((V1 / "expected.json").read_text())
X, y = read_examples(V1 / "pairs.jsonl")

pytestmark = pytest.mark.filterwarnings("error::relsvm.DataWarning")


@pytest.mark.parametrize("name", ["classifier", "regressor"])
def test_a_model_opens_whole(name):
    model, expected = load(V1 / f"{name}.h5"), EXPECTED[name]
    np.testing.assert_allclose(model.decide(X)[0][:, 0], expected["decisions"], atol=1e-12)
    assert model.support_.tolist() == expected["support"]
    assert model.support_vectors_ == [X[at] for at in model.support_]
    assert expected["parameters"].items() <= model.get_params().items()
    assert model.stats_.delta_iterations == expected["delta_iterations"]


def test_a_store_still_serves_its_values(tmp_path):
    folder, expected = shutil.copytree(V1 / "store", tmp_path / "store"), EXPECTED["store"]
    assert Store(folder).verify() == {}
    assert expected["info"].items() <= asdict(Store(folder).info()).items()

    kernel = PairKernel("mean", normalize="pair") + TreeKernel()
    model = RelationalSVC(kernel, tol=1e-9, store=folder).fit(X[:16], y[:16])
    values, stats = model.decide(X[16:])
    assert model.stats_.delta_iterations == stats.delta_iterations == 0
    np.testing.assert_allclose(values[:, 0], expected["decisions"], atol=1e-7)


def test_a_study_opens_whole_and_is_reported(tmp_path):
    results = read_results(V1 / "study.h5")
    assert results.description == EXPECTED["study"]["description"]
    assert results.runs == EXPECTED["study"]["runs"]
    report = write_report(shutil.copy(V1 / "study.h5", tmp_path)).read_text(encoding="utf-8")
    assert report.count(".png") == 5
