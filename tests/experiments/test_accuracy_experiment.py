import gzip
import json

import numpy as np
import pytest
from scipy import stats

from experiments.accuracy import __main__ as command
from experiments.accuracy import measure, resampling, sentences
from experiments.accuracy.systems import SYSTEMS
from relsvm import Pair
from relsvm.sample import sample_path


def terms(right):
    return np.column_stack([right, np.ones(len(right))])


def test_the_bootstrap_interval_is_the_binomials():
    interval = resampling.bootstrap_interval(terms(np.arange(400) < 240))
    assert interval == pytest.approx(np.divide(stats.binom.interval(0.95, 400, 0.6), 400), abs=3e-3)


def test_the_paired_test_is_mcnemars_exact_test_on_accuracy():
    ours, theirs = terms([1] * 20 + [0] * 10 + [1] * 70), terms([0] * 20 + [1] * 80)
    expected = stats.binomtest(20, 30).pvalue
    assert resampling.paired_p_value(ours, theirs) == pytest.approx(expected, abs=0.01)
    assert resampling.paired_p_value(ours, ours) == 1


def test_confidence_limits():
    assert resampling.confidence_limit([1, 2, 3, 4, 5]) == pytest.approx(2.132 * 0.5**0.5, abs=1e-3)


@pytest.mark.parametrize(
    ("scorer", "name"),
    [
        (measure.score_accuracy, "accuracy"),
        (measure.score_f1, "f1"),
        (measure.score_ranking, "map"),
    ],
)
def test_the_resampled_terms_add_up_to_the_reported_figure(scorer, name):
    random = np.random.default_rng(0)
    pairs = [Pair("(A a)", "(A a)", group=at // 5) for at in range(60)]
    figures, own = scorer(measure.Corpus(pairs, random.random(60) < 0.4), random.normal(size=60))
    assert own[:, 0].sum() / own[:, 1].sum() == pytest.approx(figures[name])


def test_the_command_writes_every_table(tmp_path, monkeypatch, capsys):
    records = list(map(json.loads, sample_path("test.jsonl").read_text().splitlines()))
    grouped = [record | {"group": at // 10} for at, record in enumerate(records)]
    files = {f"parsed/rte{n}_{part}.jsonl": records for n in "12" for part in ("dev", "test")}
    files |= {f"parsed/trecqa_{part}.jsonl": grouped for part in ("train", "test")}
    files |= {f"ave/AVE2007-{part}-EN.xml": grouped for part in ("Dev", "annotated-test")}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("\n".join(map(json.dumps, content)))
    monkeypatch.setattr("sys.argv", ["accuracy", "--data", str(tmp_path), "--out", str(tmp_path)])
    command.main()

    results = json.loads((tmp_path / "accuracy.json").read_text())
    assert [tuple(column) for column in results.values()] == [SYSTEMS] * 6
    best = results["RTE1"]["best"]
    assert 0.8 < best["low"] <= best["accuracy"] <= best["high"]  # it was trained on these pairs
    printed = capsys.readouterr().out
    assert f"| best |  | {best['accuracy']:.3f} (" in printed
    assert "| LK + K_max | 0.631 |" in printed


def test_the_table_of_sentences_compares_two_systems(english_pipeline, tmp_path):
    rows = sample_path("sentences.csv").read_text().splitlines(keepends=True)[:13]
    (tmp_path / "med").mkdir()
    for part in ("train", "test"):
        (tmp_path / f"med/{part}.tsv.gz").write_bytes(gzip.compress("".join(rows).encode()))
    results = sentences.measure_sentences(tmp_path, ["MED"])
    assert results["MED"]["units"] == 12
    assert results["MED"]["first"] > 0.8  # it was trained on these pairs
    assert f"| MED | accuracy | {results['MED']['second']:.3f} |" in sentences.report_sentences(
        results
    )
