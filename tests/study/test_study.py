import csv
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from relsvm import InputError
from relsvm.cli import main
from relsvm.study import Plan, cases, read_results, run_study, write_report
from relsvm.study.corpora import self_pair

PLAN = Plan(
    cap=3, steps=2, repeats=2, most_placeholders=5, beam_widths=(1, 50), cache_percents=(0, 100)
)


@pytest.fixture(scope="module")
def study(sample, held_out, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    run_study(folder, {"=sample": sample}, held_out[0], PLAN)
    return folder, read_results(folder)


def test_the_methods_meet_the_same_pairs_under_the_cap(study, sample):
    _, results = study
    above = sum(len(pair.placeholders) > 3 for pair in sample[0])
    assert results.description["data"]["=sample"]["above_cap"] == above > 0
    last = {run["method"]: run for run in results.select(study="training", x=100).runs}
    assert {last[method]["examples"] for method in PLAN.methods} == {150 - above}
    assert last["exact, all pairs"]["examples"] == 150
    for name in ("training", "testing"):
        naive, fast, exact = (
            results.select(study=name, x=100, method=method).distinct("delta_iterations")
            for method in ("naive", "fast", "exact")
        )
        # One value each: a repeat that started warm would count less.
        assert len(naive + fast + exact) == 3 and naive > fast > exact


def test_the_further_studies(study, sample):
    _, results = study
    assert results.select(study="placeholders", method="naive").distinct("x") == [1, 2, 3]
    assert results.select(study="placeholders", method="exact").distinct("x") == [1, 2, 3, 4, 5]
    assert len(self_pair(sample[0][0].text.without_placeholders(), 4, 0).placeholders) == 4
    narrow, wide = results.select(study="beam", method="beam").series("mean_error").median
    assert narrow > wide
    assigned = results.select(method="beam from an assignment").series("mean_error").median
    assert assigned[0] < narrow
    small, large = results.select(study="cache").series("kernel_evaluations").median
    assert small > 150**2 > large


def test_the_report_comes_from_the_file_alone(study, monkeypatch):
    folder, results = study
    monkeypatch.delattr(cases, "RelationalSVC")
    assert "left out by the cap" in write_report(folder).read_text(encoding="utf-8")
    assert {path.stem for path in folder.glob("*.png")} == set(PLAN.studies)
    with open(folder / "study.csv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [float(row["seconds"]) for row in rows] == [run["seconds"] for run in results.runs]
    assert rows[0]["data"] == "'=sample"


def test_an_interrupted_study_resumes(sample, tmp_path, monkeypatch):
    plan, fit, calls = replace(PLAN, studies=["training"]), cases._fit, []

    def interrupted_once(*args):
        calls.append(args)
        if len(calls) == 8:
            raise KeyboardInterrupt
        return fit(*args)

    monkeypatch.setattr(cases, "_fit", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        run_study(tmp_path, {"sample": sample}, plan=plan)
    first = read_results(tmp_path).runs
    runs = run_study(tmp_path, {"sample": sample}, plan=plan).runs
    assert (len(first), len(runs), len(calls)) == (7, 20, 21)
    assert runs[:7] == first
    with pytest.raises(InputError, match="differs in its plan"):
        run_study(tmp_path, {"sample": sample}, plan=replace(plan, cap=2))


def test_a_corpus_name_stays_text_in_the_report_and_the_plots(sample, tmp_path):
    name = "<b>a|b</b> [c](d) $e$ -->\n# f"
    plan = Plan(studies=["training"], methods=["exact"], steps=1, repeats=1)
    run_study(tmp_path, {name: sample, "pairs": sample}, plan=plan)
    report = write_report(tmp_path, plots=["svg"]).read_text(encoding="utf-8")
    assert report.count(r"&#60;b&#62;a\|b&#60;/b&#62; \[c\](d) &#36;e&#36; --&#62;\\n\# f") == 2
    drawing = ElementTree.parse(tmp_path / "training.svg")
    assert not [node for node in drawing.iter() if node.tag.endswith("}b")]


def test_plots_for_a_paper(sample, tmp_path):
    run_study(tmp_path, {"sample": sample}, plan=replace(PLAN, studies=["cache"], repeats=1))
    drawn = {}
    for titles in ("--titles", "--no-titles"):
        assert main(["study", "report", str(tmp_path), titles, "--plots", "pdf", "svg"]) == 0
        drawn[titles] = "Cache size against" in (tmp_path / "cache.svg").read_text("utf-8")
    assert drawn == {"--titles": True, "--no-titles": False}
    pdf = (tmp_path / "cache.pdf").read_bytes()
    assert pdf.startswith(b"%PDF") and b"/Type3" not in pdf
    assert "(cache.svg)\n[PDF](cache.pdf)" in (tmp_path / "report.md").read_text("utf-8")
    with pytest.raises(InputError, match="gif"):
        write_report(tmp_path, plots=["gif"])
