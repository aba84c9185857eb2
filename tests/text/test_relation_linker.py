import itertools
import json
import pickle
import re

import numpy as np
import pytest
from sklearn.base import clone

from relsvm import (
    DataWarning,
    DependencyLinker,
    InputError,
    LimitError,
    RelationalSVC,
    RelationLinker,
    Sentence,
    SpanPair,
    load,
    read_examples,
    span_pairs,
)
from relsvm.cli import main
from relsvm.explain.parts import named_texts
from relsvm.kernels import PatternKernel
from relsvm.sample import sample_path
from relsvm.text import linker_from_dict
from relsvm.text.dependency.pipelines import Pipeline
from relsvm.text.encoder import Encoder

pytestmark = pytest.mark.usefixtures("english_pipeline")

FIRE = "The <e1>fire</e1> was caused by a <e2>spark</e2>."
PROTEINS = "MMP2 binds TIMP-2 and Ln5-induced p21."
MENTIONS = [((0, 4), "gene"), ((11, 17), "gene"), ((22, 25), "gene"), ((34, 37), "drug")]


@pytest.fixture(scope="module")
def places():
    return read_examples(sample_path("places.csv"))


@pytest.fixture(scope="module")
def model(places):
    return RelationalSVC().fit(*places)


def patterns(example, **params):
    (linked,) = RelationLinker(embeddings=None, **params).transform([example])
    return PatternKernel().features(linked)


def test_patterns_read_as_the_sentence_does():
    found = patterns(FIRE)
    assert {"X was caused by a Y", "caused by a", "distance: 4", "in X: fire"} <= found.keys()
    assert "whole path: X ←nsubjpass cause →agent by →pobj Y" in found
    assert found["in Y: spark"] == pytest.approx(0.5 / 2**0.5)


def test_the_kernel_is_the_dot_product_of_its_patterns(places):
    X, kernel = RelationLinker(embeddings=None).transform(places[0][:12]), PatternKernel()
    listed = [kernel.features(example) for example in X]
    dots = [[sum(v * b.get(name, 0) for name, v in a.items()) for b in listed] for a in listed]
    np.testing.assert_allclose(kernel(X), dots, atol=1e-12)


@pytest.mark.parametrize("blind", [False, True])
@pytest.mark.parametrize(
    ("first", "second", "distance"),
    [
        ((0, 14), (0, 5), "X holds Y|same"),
        ((0, 14), (6, 20), "mixed|same"),
        ([(0, 5), (15, 20)], (21, 26), "0"),
        ((0, 5), (28, 30), "[45]"),
        ((2, 5), (15, 20), "1"),
        ((21, 26), (0, 5), "2"),
    ],
    ids=["nested", "overlapping", "pieces", "two sentences", "inside a word", "turned"],
)
def test_spans_may_lie_anyhow(first, second, distance, blind):
    found = patterns(SpanPair("Heavy rainfall harms crops. It is wet.", first, second), blind=blind)
    (layout,) = (name for name in found if name.startswith("distance: "))
    assert re.fullmatch(distance, layout.removeprefix("distance: "))


def test_blinding_hides_every_mention_behind_its_type():
    found = patterns(span_pairs(PROTEINS, MENTIONS)[2], blind=True)
    assert {"X binds GENE", "GENE - induced", "types: gene, drug"} <= found.keys()
    assert not any(word in name for name in found for word in ("mmp2", "timp", "ln5", "p21"))


def test_blinding_leaves_how_the_mentions_stand_to_each_other():
    text = "TRKB receptor binds BDNF and TRKB."
    pairs = span_pairs(text, [(0, 4), (0, 13), (20, 24), (29, 33)])
    facts = [
        {n for n in patterns(pair, blind=True) if "mention" in n or "recurs" in n or "alike" in n}
        for pair in pairs[1:4]
    ]
    assert facts == [
        {"X is within a mention", "X recurs"},
        {"X is within a mention", "X and Y are alike"},
        {"X holds a mention"},
    ]


def test_auto_blinds_rare_names_and_says_so(places):
    linker = RelationLinker(embeddings=None).fit(span_pairs(PROTEINS, MENTIONS))
    assert linker.summary().endswith("mentions blinded, as 100% hold a rare word")
    assert linker_from_dict(json.loads(json.dumps(linker.to_dict()))).blind is True
    assert "mentions not blinded" in linker.fit(places[0]).summary()
    with pytest.warns(DataWarning, match="only fit turns blinding on"):
        clone(linker).transform(span_pairs(PROTEINS, MENTIONS) * 4)


def test_a_sentence_is_parsed_and_embedded_once(monkeypatch):
    counts = []
    for owner, name in ((Pipeline, "parse_words"), (Encoder, "start")):
        original = getattr(owner, name)

        def counting(self, texts, *more, original=original):
            counts.append(len(texts))
            return original(self, texts, *more)

        monkeypatch.setattr(owner, name, counting)
    assert len(RelationLinker().transform(span_pairs(PROTEINS, MENTIONS))) == 6
    assert counts == [1, 1]


def test_a_candidate_does_not_depend_on_its_batch(places):
    X = places[0][:20]
    together = RelationLinker(n_jobs=2).transform(X)
    assert together == [RelationLinker(n_jobs=1).transform([example])[0] for example in X]
    assert pickle.loads(pickle.dumps(together)) == together


def test_too_many_mentions_meet_a_limit():
    with pytest.raises(LimitError, match="501 mentions"):
        span_pairs("a " * 501, [(2 * at, 2 * at + 1) for at in range(501)])


def test_german_is_linked_without_an_encoder():
    pytest.importorskip("de_core_news_sm")
    (linked,) = RelationLinker("de").transform(["<e1>Bonn</e1> liegt in <e2>Europa</e2>."])
    assert not linked.vectors
    assert named_texts(linked)["path"].text == "X ←sb liegen →mo in →nk Y"


@pytest.mark.parametrize(
    ("example", "cause"),
    [("No marks.", "needs one sentence with two spans"), ("One <e1>mark</e1>.", "the mark <e2>")],
)
def test_a_sentence_without_both_spans_is_refused(model, example, cause):
    with pytest.raises(InputError, match=f"example 1.*{cause}"):
        model.predict([FIRE, example])


def test_another_linker_reads_marks_as_it_did_and_says_so():
    linker = DependencyLinker(embeddings=None)
    with pytest.warns(DataWarning, match="mark spans"):
        assert linker.transform([FIRE]) == linker.transform([Sentence(FIRE)])


@pytest.mark.parametrize("solver", ["smo", "linear"])
@pytest.mark.parametrize("embeddings", ["default", None])
def test_a_saved_model_decides_alike(places, tmp_path, solver, embeddings):
    model = RelationalSVC(linker=RelationLinker(embeddings=embeddings), solver=solver).fit(*places)
    assert ("vectors" in model.kernel_.terms()) == bool(embeddings)
    model.save(tmp_path / "m.h5")
    asked = [
        "<e1>Laos</e1> borders <e2>Vietnam</e2>.",
        "[E1]Graz[/E1] is a city in [E2]Austria[/E2].",
    ]
    loaded = load(tmp_path / "m.h5")
    assert loaded.predict(asked).tolist() == ["borders", "lies_in"]
    assert loaded.decision_function(asked) == pytest.approx(
        model.decision_function(asked), abs=1e-12
    )
    assert asked[0] in str(loaded.explain(asked[0]))


def test_types_that_training_lacked_change_nothing_or_are_told(model, places):
    plain = SpanPair("Laos borders Vietnam.", (0, 4), (13, 20))
    typed = SpanPair(plain.text, plain.first, plain.second, types=("GPE", "GPE"))
    assert (model.decision_function([typed]) == model.decision_function([plain])).all()
    X = [SpanPair(e.text, e.first, e.second, types=("A", "B")) for e in places[0][:30]]
    with pytest.warns(DataWarning, match="types that training lacked: GPE; it had A, B"):
        RelationalSVC().fit(X, places[1][:30]).predict([typed])
    with pytest.warns(DataWarning, match="second span first"):
        model.predict([SpanPair(plain.text, plain.second, plain.first)])


def test_the_users_own_signal_is_read(places):
    X = [
        SpanPair(e.text, e.first, e.second, features={"n": at}, vectors=[[1.0, at]])
        for at, e in enumerate(places[0][:30])
    ]
    terms = RelationalSVC().fit(X, places[1][:30]).kernel_.terms()
    assert list(terms) == ["patterns", "tree", "vectors", "features", "own_vectors"]


def test_docs_give_their_entities(model):
    import spacy

    nlp = spacy.load("en_core_web_sm")
    marked = "<e1>Spain</e1> borders <e2>France</e2>."
    first, second = model.decision_function([nlp("Spain borders France."), marked])
    assert first == pytest.approx(second)
    assert [found.label for found in model.extract([Sentence(marked)])] == ["borders"]
    doc = nlp("It rained. Spain borders France.")
    assert span_pairs(doc) == [
        SpanPair(
            "Spain borders France.",
            (0, 5),
            (14, 20),
            types=("GPE", "GPE"),
            mentions=[((0, 5), "GPE"), ((14, 20), "GPE")],
        )
    ]
    assert [found.label for found in model.extract([doc])] == ["borders"]


def test_an_entity_is_found_in_a_later_sentence_of_its_doc():
    import spacy

    doc = spacy.blank("en")("Go. Spain borders France, they say.")
    sentence, ends = doc[2:], [doc[2:3], doc[4:5]]
    for pair in (SpanPair(sentence, *ends, mentions=ends), *span_pairs(sentence, ends)):
        assert pair.with_marks() == "<e1>Spain</e1> borders <e2>France</e2>, they say."
        assert tuple(pair.mentions) == pair.ends
    with pytest.raises(InputError, match="the text lacks 'Spain'"):
        SpanPair(sentence.text, *ends)


def test_extraction_is_lazy(model):
    texts = itertools.repeat("Spain shares a border with France.", 3000)
    assert next(model.extract(texts)).to_dict()["second"]["text"] == "France"
    assert next(texts, None)


def test_a_text_without_full_stops_is_taken_in_parts(model):
    text = "a b " * 3000 + "Spain shares a border with France."
    assert [own.tail.start for own in model.extract(text)][-1] == text.index("France")


def test_a_relation_has_the_score_of_its_own_class(places):
    X, y = places[0][:40], np.where(places[1][:40] == "lies_in", "inside", "without")
    model = RelationalSVC(linker=RelationLinker(embeddings=None)).fit(X, y)
    scores = [found.score for found in model.extract(X, none_label="without")]
    assert scores == pytest.approx([-value for value in model.decision_function(X) if value < 0])
    assert scores


def test_the_command_line_goes_from_marks_to_relations(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    marked, plain = (str(sample_path(name)) for name in ("places.csv", "places.txt"))
    assert main(["prepare", marked, "kept.jsonl", "-q"]) == 0
    assert main(["prepare", marked, "blind.jsonl", "--set", "blind=true", "-q"]) == 0
    assert main(["train", "kept.jsonl", "m.h5"]) == 0
    assert "preset relations: the default for two spans" in capsys.readouterr().err

    def extracted(path):
        assert main(["extract", "m.h5", path]) == 0
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    found = extracted(plain)
    assert [(r["first"]["text"], r["label"], r["second"]["text"]) for r in found] == [
        ("Valencia", "lies_in", "Spain"),
        ("Slovenia", "borders", "Croatia"),
        ("Croatia", "contains", "Zagreb"),
    ]
    assert found[1]["sentence"][found[1]["second"]["start"] :] == "Croatia."
    assert extracted("kept.jsonl") == extracted(marked)
    assert main(["evaluate", "m.h5", "blind.jsonl"]) == 1
    assert "it was prepared with" in capsys.readouterr().err


def test_a_bracket_in_a_pattern_stays_text(tmp_path):
    X = ["<e1>Oslo</e1> (<e2>Norway</e2>) is cold.", "<e1>Oslo</e1> and <e2>Rome</e2> differ."]
    model, page = tmp_path / "m.h5", tmp_path / "rules.html"
    RelationalSVC(linker=RelationLinker(embeddings=None)).fit(X, ["in", "none"]).save(
        model, sentences=True
    )
    assert main(["rules", str(model), "--by=weight", "--top=100", "--html", str(page)]) == 0
    html = page.read_text("utf-8")
    assert "<code>X ( Y</code>" in html
    assert "<svg" not in html and "hypothesis" not in html
