"""Files that earlier releases wrote."""

import shutil
from dataclasses import asdict

import pytest
from numpy.testing import assert_allclose
from released import FIXTURES, OWN_KERNELS, RELEASES, X, assert_decides, recorded, y

from relsvm import RelationalSVC, load, read_examples
from relsvm.kernels import PairKernel, TreeKernel
from relsvm.store import Store
from relsvm.study import read_results, write_report

V1, V2 = (FIXTURES / release for release in RELEASES)
ON_THE_PAIRS = [
    (release, name)
    for release in RELEASES
    for name in recorded(release)
    if name not in ("store", "study", "rules", "best")
]

pytestmark = pytest.mark.filterwarnings("error::relsvm.DataWarning")


def opened(release, name):
    model = load(FIXTURES / release / f"{name}.h5", kernels=OWN_KERNELS if name == "own" else None)
    expected = recorded(release)[name]
    assert model.support_.tolist() == expected["support"]
    assert expected["parameters"].items() <= model.get_params().items()
    assert model.stats_.delta_iterations == expected["delta_iterations"]
    return model, expected


@pytest.mark.parametrize(("release", "name"), ON_THE_PAIRS)
def test_a_model_opens_whole(release, name):
    model, expected = opened(release, name)
    assert_decides(model, X, expected["decisions"])
    assert model.support_vectors_ == [X[at] for at in model.support_]


@pytest.mark.parametrize("name", ["calibrated", "three_classes"])
def test_a_calibrated_model_gives_its_probabilities(name):
    model, expected = opened("v2", name)
    assert_allclose(model.predict_proba(X), expected["probabilities"], rtol=0, atol=1e-12)
    assert model.predict(X).tolist() == expected["predictions"]


def test_a_linear_model_names_its_rules():
    model, expected = opened("v2", "linear")
    assert list(map(list, model.top_rules(5, label=1))) == expected["rules"]


def test_a_model_decides_a_prepared_file():
    model, expected = opened("v2", "rules")
    assert_decides(model, read_examples(V2 / "prepared.jsonl")[0], expected["decisions"])


def test_a_prepared_file_trains_the_same_model():
    prepared, labels = read_examples(V2 / "prepared.jsonl")
    model = RelationalSVC(preset="auto").fit(prepared[:12], labels[:12])
    assert_decides(model, prepared, recorded("v2")["rules"]["decisions"])


def test_a_model_links_sentences_as_it_did(preset):
    model, expected = opened("v2", preset)
    sentences, _ = read_examples(V2 / "sentences.csv", remembered=model.schema_.reading)
    assert_decides(model, sentences, expected["decisions"])


@pytest.mark.parametrize("release", RELEASES)
def test_a_store_still_serves_its_values(release, tmp_path):
    folder = shutil.copytree(FIXTURES / release / "store", tmp_path / "store")
    expected = recorded(release)["store"]
    assert Store(folder).verify() == {}
    assert expected["info"].items() <= asdict(Store(folder).info()).items()

    kernel = PairKernel("mean", normalize="pair") + TreeKernel()
    model = RelationalSVC(kernel, tol=1e-9, store=folder).fit(X[:16], y[:16])
    values, stats = model.decide(X[16:])
    assert model.stats_.delta_iterations == stats.delta_iterations == 0
    # Version 0.1's solver took another path to the optimum.
    tolerance = 1e-7 if release == "v1" else 1e-12
    assert_allclose(values[:, 0], expected["decisions"], rtol=0, atol=tolerance)


def test_a_study_opens_whole_and_is_reported(tmp_path):
    results, expected = read_results(V1 / "study.h5"), recorded("v1")["study"]
    assert results.description == expected["description"]
    assert results.runs == expected["runs"]
    report = write_report(shutil.copy(V1 / "study.h5", tmp_path)).read_text(encoding="utf-8")
    assert report.count(".png") == 5
