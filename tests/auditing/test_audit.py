import csv
import json
from collections import Counter

import numpy as np
import pytest

from relsvm import Example, Pair, RelationalSVC, RelationalSVR, audit, read_examples, write_examples
from relsvm.cli import main
from relsvm.data.examples import SentencePair
from relsvm.errors import InputError
from relsvm.kernels import RuleKernel
from relsvm.sample import sample_path

HOSTILE = '=cmd <script>document.title="owned"</script><img src=x onerror="document.title=1">'


def pair(number, word, **more):
    sentences = {"text": f"Thing{number} runs.", "hypothesis": f"Thing{number} {word}."}
    trees = (f"(S (N[1] thing{number}) (V {verb}))" for verb in ("runs", word))
    return Pair(*trees, id=f"p{number}", columns=sentences | more)


@pytest.fixture(scope="module")
def planted():
    """The hypothesis's verb gives the label away, but for two mistakes. Number 2 occurs twice."""
    X = [pair(n, ("moves", "sleeps")[n % 2]) for n in range(100)]
    y = [("yes", '"><b>no')[n % 2] for n in range(100)]
    X[7], y[7] = pair(7, "sleeps", text=HOSTILE), "yes"
    return [*X, pair(2, "moves", text="thing2  runs")], [*y, '"><b>no']


@pytest.fixture(scope="module")
def report(planted):
    others = [SentencePair("Thing4 runs", "thing4 moves."), SentencePair("Thing4 runs.", "New.")]
    return audit(*planted, RelationalSVC(RuleKernel(swaps=True)), against=[*others, ("A.", "B.")])


def test_it_finds_what_was_planted(report):
    assert sorted(report.suspects) == [7, 100]
    doubt = next(own for own in report.doubts if own.position == 7)
    assert (doubt.label, doubt.suggested) == ("yes", '"><b>no')
    assert doubt.why == "the hypothesis adds “sleeps” as a clause"
    accuracy = {name: own["accuracy"] for name, own in report.baselines.items()}
    assert accuracy["the hypothesis alone"] == accuracy["the full model"] == 99 / 101
    assert (
        max(accuracy[name] for name in ("the majority", "the text alone", "word overlap alone"))
        < 0.6
    )
    assert {(a.side, a.word, a.label, a.counts[a.label]) for a in report.artefacts} == {
        ("hypothesis", "moves", "yes", 50),
        ("hypothesis", "sleeps", '"><b>no', 49),
    }
    assert [(own.positions, own.conflicts) for own in report.duplicates] == [([2, 100], True)]
    assert report.shared == (3, [(0, 4)], 1)


def test_changed_labels_are_suspected_and_shuffled_ones_show_no_artefact(data):
    X, y = (part[:3000] for part in read_examples(data / "linked/snli_dev.jsonl.gz"))
    model, random = RelationalSVC(RuleKernel(swaps=True), solver="linear"), np.random.default_rng(0)
    classes, codes = np.unique(y, return_inverse=True)
    changed = random.permutation(len(y))[:150]
    codes[changed] = (codes[changed] + random.integers(1, 3, 150)) % 3
    found = audit(X, classes[codes], model)
    assert len({*found.suspects[:150]} & {*changed}) > 4 * 150 * 0.05
    assert any(own.side == "hypothesis" for own in found.artefacts)
    for own in found.artefacts[:3]:
        having = [own.word in getattr(pair, own.side).words() for pair in X]
        assert +Counter(own.counts) == Counter(classes[codes][having].tolist())
    assert audit(X, random.permutation(y), model).artefacts == []


@pytest.mark.parametrize(
    ("kind", "baselines"),
    [("relations", ["spans", "context"]), ("sentences", ["words"]), ("vectors", [])],
)
def test_other_kinds_of_data(english_pipeline, kind, baselines):
    X, y = read_examples(sample_path("places.csv"))
    if kind != "relations":
        X = [e.text if kind == "sentences" else Example((), [[len(e.text), 1]]) for e in X]
    found = audit(X, y, folds=3)
    names = ["the majority", *(f"the {side} alone" for side in baselines), "the full model"]
    assert list(found.baselines) == names
    assert bool(found.rules) == (kind != "vectors")
    assert json.dumps(found.to_dict()) and found.to_html() and str(found)


@pytest.mark.filterwarnings("ignore::relsvm.errors.DataWarning")
def test_a_fold_may_have_only_one_class_to_learn_from(planted):
    found = audit(planted[0][:12], ["a"] * 11 + ["b"], RelationalSVC(RuleKernel()), folds=2)
    assert found.baselines["the text alone"]["accuracy"] == 11 / 12
    assert json.dumps(found.to_dict(), allow_nan=False)


def test_two_unnamed_trees_are_a_pair(planted):
    X = [Example(["(S (N it) (V runs))", own.hypothesis]) for own in planted[0][:20]]
    found = audit(X, planted[1][:20], RelationalSVC(RuleKernel()))
    assert found.duplicates == [] and "the hypothesis alone" in found.baselines


def test_it_needs_classes(planted):
    with pytest.raises(InputError, match="an audit needs classes"):
        audit(*planted, RelationalSVR())


def test_the_command_writes_text_as_text(planted, tmp_path, capsys):
    write_examples(tmp_path / "x.jsonl", *planted)
    command = ["audit", str(tmp_path / "x.jsonl"), "--kernel=rules"]
    assert not main([*command, "--csv", str(tmp_path / "s.csv"), "--json"])
    printed = json.loads(capsys.readouterr().out)
    with (tmp_path / "s.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [int(row["position"]) for row in rows] == [
        own["position"] for own in printed["suspects"]
    ]
    assert f"'{HOSTILE}" in [row["text"] for row in rows]
    assert main([*command, "--html", str(tmp_path / "x.jsonl")]) == 1
    assert "would be overwritten" in capsys.readouterr().err


def test_the_page_in_a_browser(report, browser, tmp_path):
    report.save_html(tmp_path / "audit.html")
    browser.get((tmp_path / "audit.html").as_uri())

    def shown(section):
        items = browser.find_elements("css selector", f"#{section} .item")
        return [item.text for item in items if item.is_displayed()]

    assert browser.title == "Audit" and not browser.find_elements("css selector", "img")
    assert any(HOSTILE in text for text in shown("suspects"))
    for width in (1280, 360):
        metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        assert browser.execute_script("return document.documentElement.scrollWidth") <= width
    browser.find_element("id", "search").send_keys("SLEEPS")
    assert [len(shown(name)) for name in ("suspects", "artefacts", "duplicates")] == [1, 1, 0]
    browser.find_element("css selector", "option[value=yes]").click()
    assert [len(shown(name)) for name in ("suspects", "artefacts")] == [1, 0]
    assert browser.find_element("css selector", "#artefacts output").text == "0 of 2"
