"""From annotated documents to relations in plain text. The texts are model-written."""

import csv
import json
import os
import pickle
import shutil
import unicodedata

import numpy as np
import pytest

from relsvm import (
    Document,
    InputError,
    RelationalSVC,
    RelationLinker,
    SpanPair,
    iter_examples,
    load,
    read_documents,
    read_examples,
    span_pairs,
    write_documents,
)
from relsvm.cli import main
from relsvm.sample import sample_path
from relsvm.svm.extraction_scoring import end_to_end_by_fold
from relsvm.svm.relations.tagging import Tagged, best_mentions, tags_of
from relsvm.svm.relations.thresholds import Precisions, best_shift
from relsvm.text.dependency.pipelines import Pipeline

SENTENCE = "Panzanella is a salad of bread from Tuscany."
FACTS = {("Panzanella", "made_with", "bread"), ("Panzanella", "comes_from", "Tuscany")}
HOSTILE = "=1+1 Shakshuka is made with eggs <img src=x onerror=alert(1)>."


@pytest.fixture(scope="module")
def path(english_pipeline, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "dishes.h5"
    RelationalSVC().fit(read_documents(sample_path("dishes.json"))).save(path)
    return str(path)


@pytest.fixture(scope="module")
def model(path):
    return load(path)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "texts/more").mkdir(parents=True)
    (tmp_path / "texts/a.txt").write_bytes(SENTENCE.replace(" of ", " of\r\n").encode())
    (tmp_path / "texts/more/b.txt").write_text(HOSTILE)
    (tmp_path / "texts/empty.txt").touch()
    return tmp_path / "texts"


def facts(found):
    return {(own.head.text, own.relation, own.tail.text) for own in found}


def printed(capsys, *arguments):
    capsys.readouterr()
    assert main([*map(str, arguments), "-q"]) == 0
    return capsys.readouterr().out


def test_the_best_valid_sequence_of_tags_is_found():
    mentions = [Tagged(0, 0, 1), Tagged(2, 4, 0), Tagged(5, 6, 1)]
    scores = np.eye(9)[tags_of(mentions, 8, 2)]
    assert [own[:3] for own in best_mentions(scores)] == [own[:3] for own in mentions]
    scores[7] = np.eye(9)[1] + 0.5 * np.eye(9)[0]  # a beginning without an end
    assert best_mentions(scores)[-1].last == 6


def test_none_begins_where_f1_is_highest():
    values = np.r_[np.linspace(-0.6, 1, 30), np.linspace(-3, -1.2, 90)][:, None]
    codes = np.r_[np.ones(30, int), np.zeros(90, int)]
    (shift,) = best_shift(values, codes, np.ones(120), none=0)
    assert ((values[:, 0] + shift > 0) == codes).all()
    assert best_shift(-values, 1 - codes, np.ones(120), none=1) == -shift


def test_a_precision_needs_its_threshold():
    known = Precisions.of(np.linspace(1, 0.05, 20), np.arange(20) < 12)
    assert known.least_probability(0.6, "") == 0
    assert known.least_probability(0.8, "") == pytest.approx(0.3)
    with pytest.raises(InputError, match=r"no threshold reached .* the most is 0\.500"):
        Precisions.of(np.linspace(1, 0.05, 20), np.arange(20) % 2 == 1).least_probability(0.9, "")


def test_mentions_are_found_in_the_users_own_types(model):
    found = list(model.extract([f"Sales rose from 22% to 47%. {SENTENCE}"]))
    assert facts(found) == FACTS and model.mention_types_ == ["Dish", "Ingredient", "Place"]
    assert {own.head.type for own in found} == {"Dish"}
    assert all(0.5 < own.probability < 1 for own in found)
    assert facts(pickle.loads(pickle.dumps(model)).extract(SENTENCE)) == FACTS


def test_offsets_count_in_the_document(model):
    text = unicodedata.normalize(
        "NFD", "Café\r\n\r\n🎉  Salmorejo is a soup of\r\nto\xadmatoes from Córdoba."
    )
    found = list(model.extract(text))
    tails = [unicodedata.normalize("NFC", text[own.tail.start : own.tail.end]) for own in found]
    assert tails[:2] == ["to\xadmatoes", "Córdoba"]
    assert found[0].candidate.text.endswith("soup of tomatoes from Córdoba.")


def test_the_head_is_the_relations_own(model):
    (found,) = model.extract("Cooks in Naples created pizza.")
    assert (found.label, facts([found])) == (
        "comes_from(e2,e1)",
        {("pizza", "comes_from", "Naples")},
    )


def test_a_sentence_is_parsed_once(model, monkeypatch):
    parsed, parse = [], Pipeline.parse_words
    monkeypatch.setattr(Pipeline, "parse_words", lambda own, X: parsed.extend(X) or parse(own, X))
    assert facts(model.extract(SENTENCE)) == FACTS and len(parsed) == 1


def test_given_mentions_and_terms_win(model):
    given = Document(SENTENCE, [(16, 21, "Dish"), (25, 30, "Ingredient")])
    assert facts(model.extract(given)) == {("salad", "made_with", "bread")}
    (annotated,) = model.annotate(
        "Zorp is made with blue moon dust.", terms={"Blue Moon Dust": "ingredient"}
    )
    assert annotated.mentions[-1].text == "blue moon dust"
    with pytest.raises(InputError, match="the term 'x' has the type 'Drug'"):
        model.extract(SENTENCE, terms={"x": "Drug"})


def test_types_get_only_the_relations_that_they_can_have(model):
    pair = SpanPair("Paella is made with rice.", (0, 6), (20, 24), types=("Dish", "Ingredient"))
    wrong = SpanPair(pair.text, pair.first, pair.second, types=("Place", "Ingredient"))
    assert model.predict([pair, wrong]).tolist() == ["made_with", "none"]


def test_probabilities_change_no_label(model):
    X, y = read_examples(sample_path("dishes.json"))
    calibrated = RelationalSVC(probability=True).fit(X, y)
    assert (calibrated.predict(X) == model.predict(X)).all()
    assert calibrated.predict_proba(X[:5]).sum(axis=1) == pytest.approx(1)


def test_two_spans_a_sentence_teach_spans_like_those(english_pipeline):
    places = RelationalSVC().fit(*read_examples(sample_path("places.csv")))
    (found,) = places.annotate("On Tuesday John Smith saw sales rise by 22% in Graz, Austria.")
    assert [own.text for own in found.mentions] == ["Graz", "Austria"]


def test_a_long_list_gives_small_trees(english_pipeline):
    text = ", ".join(f"Protein{number}" for number in range(100, 160)) + " bind."
    pairs = span_pairs(text, [(at, at + 10) for at in range(0, 720, 12)])[:59]
    old, new = (RelationLinker(blind=False, version=own).transform(pairs) for own in (1, 2))
    assert old[0].trees == new[0].trees
    assert max(len(str(tree)) for own in new for tree in own.trees) < 2000


def test_every_output(path, folder, tmp_path, capsys):
    lines = printed(capsys, "extract", path, folder).splitlines()
    records = list(map(json.loads, lines))
    assert [own["document"] for own in records[:3]] == ["a.txt", "a.txt", "more/b.txt"]
    for own in records:
        text = (folder / own["document"]).read_bytes().decode()
        assert text[own["tail"]["start"] : own["tail"]["end"]] == own["tail"]["text"]
    for name in ("found.csv", "found.jsonl"):
        printed(capsys, "extract", path, folder, "--output", tmp_path / name)
        X, y = read_examples(tmp_path / name)
        assert y.tolist() == [own["label"] for own in records]
        assert "eggs" in [own.text[slice(*own.second)] for own in X]
    rows = list(csv.DictReader((tmp_path / "found.csv").read_text().splitlines()))
    assert rows[2]["sentence"] == f"'{HOSTILE}"
    printed(
        capsys, "extract", path, folder, "--output-format", "brat", "--output", tmp_path / "brat"
    )
    tasks = printed(capsys, "extract", path, folder, "--output-format", "label-studio")
    (tmp_path / "tasks.json").write_text(tasks)
    with pytest.warns(UserWarning, match="predictions, which nobody has checked"):
        documents = read_documents(tmp_path / "tasks.json")
    assert documents == read_documents(tmp_path / "brat") and len(documents[0].relations) == 2


def test_an_output_replaces_nobodys_work(path, folder, tmp_path, capsys):
    (work := tmp_path / "export.json").write_bytes(sample_path("dishes.json").read_bytes())
    assert main(["suggest", path, str(folder), "--output", str(work)]) == 1
    assert "is not replaced" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["found.xlsx", "found.TSV"])
def test_an_output_is_not_named_as_a_format_that_it_lacks(path, folder, tmp_path, capsys, name):
    assert main(["extract", path, str(folder), "--output", str(tmp_path / name)]) == 1
    assert "end --output in .csv" in capsys.readouterr().err and not (tmp_path / name).exists()


def test_folds_of_documents_tell_once_what_is_left_out(english_pipeline):
    across = Document("Paella is good. Spain is warm.", [(0, 6), (16, 21)], [(0, 1, "from")], "x")
    documents = [*read_documents(sample_path("dishes.json"))[:8], across]
    with pytest.warns(UserWarning) as caught:
        end_to_end_by_fold(RelationalSVC(preset="relations"), documents, folds=3, seed=0)
    told = [str(own.message) for own in caught if "across sentences" in str(own.message)]
    assert told == ["the documents: left out 1 relation across sentences (number 8)"]


def test_terms_from_a_file(path, folder, tmp_path, capsys):
    (tmp_path / "terms.csv").write_text('Type;Name\nIngredient;"salad of bread"\n')
    assert "salad of\\r\\nbread" in printed(
        capsys, "extract", path, folder, "--terms", tmp_path / "terms.csv"
    )


def test_the_page_in_a_browser(path, folder, tmp_path, capsys, browser):
    printed(capsys, "extract", path, folder, "--output", tmp_path / "found.html")
    browser.get((tmp_path / "found.html").as_uri())

    def shown():
        return [
            own.text for own in browser.find_elements("css selector", ".item") if own.is_displayed()
        ]

    assert HOSTILE in shown()[2] and not browser.find_elements("css selector", "img")
    for width in (1280, 360):
        metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        assert browser.execute_script("return document.documentElement.scrollWidth") <= width
    browser.find_element("css selector", "option[value=made_with]").click()
    assert shown() and not any("comes_from" in own for own in shown())
    browser.find_element("id", "search").send_keys("BREAD")
    assert len(shown()) == 1
    browser.find_element("id", "least").send_keys("2")
    assert not shown()


def test_scores_from_the_text_alone(path, tmp_path, capsys):
    entities = [{"start": 0, "end": 10, "type": "Dish"}, {"start": 36, "end": 43, "type": "Place"}]
    relations = [{"head": 0, "tail": 1, "type": "comes_from"}]
    gold = tmp_path / "gold.jsonl"
    gold.write_text(json.dumps({"text": SENTENCE, "entities": entities, "relations": relations}))
    flags = "--end-to-end", "--curve", "--json", "--plot", tmp_path / "curve.png"
    figures = json.loads(printed(capsys, "evaluate", path, gold, *flags))
    assert (figures["relation_precision"], figures["relation_recall"]) == (0.5, 1)
    assert figures["mention_f1"] == pytest.approx(0.8) and figures["curve"][0]["relations"] == 2
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    given = json.loads(printed(capsys, "evaluate", path, gold, "--precision", 0.8, "--json"))
    assert given["f1"] == 1


def test_suggestions_are_new_and_not_alike(model):
    doubtful = "Salmorejo, which Córdoba claims as its own, owes its thickness to stale bread."
    texts = [SENTENCE, doubtful, doubtful.replace("stale", "old"), "Nothing here."]
    found = model.suggest(texts, 5)
    assert len(found) == 2 and found[0].text.startswith("Salmorejo") and found[1].relations
    assert [own.text for own in model.suggest(texts, 5, exclude=found[:1])] == [SENTENCE]


@pytest.mark.parametrize("pipeline", ["blank:en", "en_core_web_sm"])
def test_the_spacy_component(path, pipeline):
    import spacy

    nlp = spacy.load(pipeline)
    nlp.add_pipe("relsvm", config={"model": path})
    docs = list(nlp.pipe([SENTENCE, "", f"Well. {SENTENCE}"]))
    assert [facts(own._.relations) for own in docs] == [FACTS, set(), FACTS]
    again = spacy.tokens.Doc(nlp.vocab).from_bytes(docs[2].to_bytes())
    head = again._.relations[0].head
    assert (head.start, head.label_, head.doc) == (2, "Dish", again)


def places_as(folder, respell):
    """A folder with the sample's table in another scheme of labels, and one annotated document."""
    with sample_path("places.csv").open(encoding="utf-8") as file:
        rows = [respell(row["text"], row["label"]) for row in csv.DictReader(file)]
    with (folder / "table.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    text = "Chile has Arica, and Peru does not."
    document = Document(text, [(0, 5), (10, 15), (21, 25)], [(1, 0, "part_of")])
    write_documents(folder / "more.json", [document], format="label-studio")
    return read_examples(folder)


def like_tacred(text, label):
    if label == "contains":
        text = text.replace("e1>", "e0>").replace("e2>", "e1>").replace("e0>", "e2>")
    return text, {"none": "no_relation", "borders": "borders"}.get(label, "part_of")


def test_documents_take_the_labels_of_a_table_beside_them(tmp_path):
    names = {"lies_in": "part_of(e1,e2)", "contains": "part_of(e2,e1)", "none": "Other"}
    _, y = places_as(tmp_path, lambda text, label: (text, names.get(label, label)))
    assert y[:3].tolist() == ["part_of(e2,e1)", "Other", "Other"]


def test_batches_of_a_mixed_folder_are_spelled_as_the_whole_is(tmp_path):
    X, y = places_as(tmp_path, like_tacred)
    batches = list(iter_examples(tmp_path, batch_size=2))
    assert [pair for pairs, _ in batches for pair in pairs] == X
    assert [label for _, labels in batches for label in labels] == y.tolist()


def test_a_label_that_is_left_out_of_a_table_shapes_no_document(tmp_path):
    rows = [f"<e2>Peru</e2> has <e1>Lima</e1>.,{label}" for label in ("part_of", '"in(e2,e1)"')]
    (tmp_path / "twice.csv").write_text("\n".join(["text,label", *rows]))
    with pytest.warns(UserWarning, match="further label"):
        _, y = places_as(tmp_path, like_tacred)
    assert set(y) == {"part_of", "borders", "no_relation"}


def test_documents_put_the_head_first_as_a_table_beside_them_does(tmp_path):
    X, y = places_as(tmp_path, like_tacred)
    assert set(y) == {"part_of", "borders", "no_relation"}
    assert (X[0].with_marks(), y[0]) == (
        "<e2>Chile</e2> has <e1>Arica</e1>, and Peru does not.",
        "part_of",
    )


def test_a_few_documents_leave_a_table_its_filter_and_a_relation_one_way(
    english_pipeline, tmp_path
):
    model = RelationalSVC().fit(*places_as(tmp_path, like_tacred))
    assert not list(model.extract("Alice is the sister of Robert."))
    assert facts(model.extract("Zagreb is a city in Croatia.")) == {
        ("Zagreb", "part_of", "Croatia")
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("mine.html", "<!DOCTYPE html>\n<html><title>Relations</title></html>"),
        ("mine.csv", "document,owner\na,b\n"),
        ("mine.jsonl", '{"document": "my text"}\n'),
    ],
)
def test_only_an_earlier_output_is_replaced(path, folder, tmp_path, name, content):
    command = ["extract", path, str(folder), "--output", str(tmp_path / name), "-q"]
    assert [main(command), main(command)] == [0, 0]
    (tmp_path / name).write_text(content)
    assert main(command) == 1 and (tmp_path / name).read_text() == content


def test_the_offsets_of_a_documents_candidates_count_in_the_document(model):
    texts = {own.id: own.text for own in read_documents(sample_path("dishes.json"))}
    found = list(model.extract(read_examples(sample_path("dishes.json"))[0][:30]))
    assert max(own.head.start for own in found) > 100
    for own in found:
        assert texts[own.document][own.head.start : own.head.end] == own.head.text


def test_documents_are_split_by_the_rules_of_their_language(tmp_path):
    text = "Bonn liegt seit dem 3. Oktober in Deutschland."
    document = Document(text, [(0, 4), (34, 45)], [(0, 1, "in")])
    write_documents(tmp_path / "de.json", [document], format="label-studio")
    assert read_examples(tmp_path / "de.json", language="de")[1].tolist() == ["in"]
    for change in ({"linker__language": "de"}, {"linker__model": "de_core_news_sm"}):
        X, y = RelationalSVC.from_preset("relations", **change)._labelled([document], None)
        assert (y.tolist(), X.reading) == (["in"], {"language": "de"})


def test_pubtator_is_split_by_the_rules_of_its_language_too(tmp_path):
    lines = ["1|t|Städte", "1|a|Bonn liegt seit dem 3. Oktober in Deutschland."]
    lines += ["1\t7\t11\tBonn\tPlace\tB", "1\t41\t52\tDeutschland\tPlace\tD", "1\tin\tB\tD"]
    (tmp_path / "de.txt").write_text("\n".join(lines), encoding="utf-8")
    assert read_examples(tmp_path / "de.txt", language="de")[1].tolist() == ["in"]


def test_a_pipeline_names_the_language_by_which_documents_are_split(english_pipeline, tmp_path):
    pytest.importorskip("de_core_news_sm", reason="spaCy's German pipeline is not installed")
    text = "Bonn liegt seit dem 3. Oktober in Deutschland."
    document = Document(text, [(0, 4), (34, 45)], [(0, 1, "in")])
    write_documents(data := tmp_path / "de.json", [document], format="label-studio")
    prepared = tmp_path / "prepared.jsonl"
    assert main(["prepare", str(data), str(prepared), "--pipeline", "de_core_news_sm"]) == 0
    assert read_examples(prepared)[1].tolist() == ["in"]


def test_the_component_takes_entities_by_sentence_and_is_saved_whole(path, tmp_path):
    import spacy

    nlp = spacy.load("en_core_web_sm")
    names = [{"label": "Dish", "pattern": "xq zz"}, {"label": "Place", "pattern": "the moon"}]
    nlp.add_pipe("entity_ruler", before="ner").add_patterns(names)
    nlp.add_pipe("relsvm", config={"model": path})
    (found,) = nlp("On Monday we heard that xq zz comes from the moon.")._.relations
    assert (found.head.text, found.tail.text) == ("xq zz", "the moon")

    blank, copy = spacy.blank("en"), shutil.copy(path, tmp_path)
    blank.add_pipe("entity_ruler").add_patterns(names)
    blank.add_pipe("relsvm", config={"model": copy})
    blank.to_disk(tmp_path / "pipeline")
    os.remove(copy)
    again = spacy.load(tmp_path / "pipeline")
    assert not again("We like xq zz. Cheese comes from the moon.")._.relations
    doc = again("Well, xq zz comes from the moon.")
    assert len(doc._.relations) == 1
    assert not doc[2:].as_doc(copy_user_data=True)._.relations


def test_examples_without_weight_teach_nothing(english_pipeline):
    X, y = read_examples(sample_path("dishes.json"))
    few = [own for own in X if own.group in ("notes-1", "notes-2", "notes-3")]
    plan = RelationalSVC().plan(X[:120], y[:120])
    RelationalSVC().fit(plan, y[:120])
    weighted = RelationalSVC().fit(plan, y[:120], sample_weight=np.arange(120) < len(few))
    alone = RelationalSVC().fit(few, y[: len(few)])
    ours, theirs = ([r.probability for r in own.extract(few)] for own in (weighted, alone))
    assert ours == pytest.approx(theirs, abs=0.05)
    assert len(weighted._knowledge.finder.keys) < 1.2 * len(alone._knowledge.finder.keys)


def test_a_relation_without_a_direction_comes_back_without_one(english_pipeline, tmp_path):
    documents = [
        Document(own.text, own.mentions, [(*link[:2], "with", False) for link in own.relations])
        for own in read_documents(sample_path("dishes.json"))[:6]
    ]
    RelationalSVC().fit(documents).save(tmp_path / "m.h5")
    (found,) = load(tmp_path / "m.h5").annotate(SENTENCE)
    assert {link.is_directed for link in found.relations} == {False}


@pytest.mark.parametrize("terms", [{"Georgia": float("nan")}, {5: "Place"}, [("a", "b", "c")]])
def test_malformed_terms_are_refused(model, terms):
    with pytest.raises(InputError, match="a term is a name"):
        model.extract(SENTENCE, terms=terms)


def test_a_precision_is_refused_under_another_none_class(model):
    with pytest.raises(InputError, match="--label-names made_with=none"):
        model.extract(SENTENCE, precision=0.8, none_label="made_with")


def test_suggestions_exclude_plain_texts_too(model):
    assert model.suggest([SENTENCE]) and not model.suggest([SENTENCE], exclude=SENTENCE)


def test_an_explanation_tells_that_the_types_rule_a_class_out(model):
    pair = SpanPair("Paella is made with rice.", (0, 6), (20, 24), types=("Place", "Place"))
    assert "The class made_with scores best, but" in str(model.explain(pair))


def test_a_finished_task_without_mentions_teaches_the_finder(english_pipeline, tmp_path):
    documents, text = read_documents(sample_path("dishes.json"))[:8], "Courage comes from Within."
    assert RelationalSVC().fit(documents).annotate(text)[0].mentions
    write_documents(tmp_path / "all.json", [*documents, Document(text)])
    assert not RelationalSVC().fit(read_documents(tmp_path / "all.json")).annotate(text)[0].mentions


def test_the_component_finds_its_own_mentions_beside_a_recogniser_of_other_types(path):
    import spacy

    nlp = spacy.blank("en")
    recogniser = nlp.add_pipe("ner")
    for label in ("Place", "DATE"):
        recogniser.add_label(label)
    doc = nlp.make_doc(SENTENCE)
    doc.set_ents([doc.char_span(36, 43, "Place")])
    assert facts(nlp.add_pipe("relsvm", config={"model": path})(doc)._.relations) == FACTS
