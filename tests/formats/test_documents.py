"""Annotation tools' exports, as Documents. The texts are model-written and model-labelled."""

import json
import warnings
from collections import Counter

import pytest

from relsvm import (
    DataWarning,
    Document,
    InputError,
    read_documents,
    read_examples,
    write_documents,
)
from relsvm.cli import main

pytestmark = pytest.mark.filterwarnings("error::relsvm.DataWarning")

TEXT = "🎉 Ann Lee joined Acme."
MENTIONS = [(2, 9, "PER"), (17, 21, "ORG")]
FACT = [("Ann Lee", "works_for", "Acme")]


@pytest.fixture
def documents(tmp_path):
    def read_content(content, **options):
        text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
        (tmp_path / "data").write_bytes(text.encode())
        return read_documents(tmp_path / "data", **options)

    return read_content


def facts(found):
    return [(own.head.text, own.label, own.tail.text) for doc in found for own in doc.relations]


def annotation(direction="right", labels=("works_for",), shift=0, **more):
    regions = [
        {"id": kind, "value": {"start": a + shift, "end": b + shift, "text": TEXT[a:b]}}
        for a, b, kind in MENTIONS
    ]
    for region in regions:
        region["value"]["labels"] = [region["id"]]
    relation = {"from_id": "PER", "to_id": "ORG", "direction": direction, "labels": [*labels]}
    return {"result": [*regions, relation], **more}


def task(*annotations):
    return {"id": 7, "data": {"url": "http://example.org/a/long/address", "body": TEXT}} | {
        "annotations": [*annotations]
    }


def test_the_exports_that_people_reported(data):
    folder = data / "exports"
    for name, right in json.loads((folder / "expected.json").read_text()).items():
        if name == "saved_dataset":
            pytest.importorskip("pyarrow")
        X, y = read_examples(folder / name)
        assert Counter(map(str, y)) == right["labels"], name
        if "first_relation" in right:
            words = [X[0].text[slice(*end.pieces[0])] for end in X[0].ends]
            assert [*words, y[0]] == right["first_relation"], name
        elif "first_pair" in right:
            assert [X[0].text, X[0].hypothesis] == right["first_pair"], name


def test_the_corpora_have_their_own_counts(data):
    for name, counts in {"conll04": (922, 3377, 1283), "scierc": (350, 5598, 3219)}.items():
        found = read_documents(data / f"relations/{name}_train.json")
        mentions, relations = sum(len(own.mentions) for own in found), len(facts(found))
        assert (len(found), mentions, relations) == counts


@pytest.mark.parametrize("shift", [0, 1])
def test_label_studio_counts_characters_or_utf16(documents, shift):
    assert documents([task(annotation(shift=shift))]) == [
        Document(TEXT, MENTIONS, [(0, 1, "works_for")], "7")
    ]


def test_label_studios_directions_and_labels(documents):
    assert facts(documents([task(annotation("left"))])) == [("Acme", "works_for", "Ann Lee")]
    assert not documents([task(annotation("bi"))])[0].relations[0].is_directed
    assert facts(documents([task(annotation(labels=()))])) == [("Ann Lee", "relation", "Acme")]
    assert facts(documents([task(annotation(labels=())), task(annotation())])) == FACT


def test_label_studios_skipped_tasks_and_further_annotations(documents):
    several = task(annotation(ground_truth=True), annotation("left", updated_at="2030"))
    unannotated = task() | {"predictions": [annotation()]}
    with pytest.warns(DataWarning, match="2 skipped or unannotated|1 further annotation"):
        found = documents([several, unannotated, task(annotation(was_cancelled=True))])
    assert facts(found) == FACT


@pytest.mark.parametrize("shift", [0, 1])
def test_doccano(documents, shift):
    entities = [
        {"id": a, "label": kind, "start_offset": a + shift, "end_offset": b + shift}
        for a, b, kind in MENTIONS
    ]
    relations = [{"from_id": 2, "to_id": 17, "type": "works_for"}]
    assert facts(documents([{"Text": TEXT, "entities": entities, "relations": relations}])) == FACT
    relations[0]["to_id"] = 5
    with pytest.raises(InputError, match="line 1: document '1': there is no mention '5'"):
        documents([{"text": TEXT, "entities": entities, "relations": relations}])


def test_prodigy_keeps_what_was_accepted(documents):
    head, child = ({"start": a, "end": b, "label": kind} for a, b, kind in MENTIONS)
    relations = [{"head_span": head, "child_span": child, "label": "works_for"}]
    record = {"text": TEXT, "spans": [head], "relations": relations}
    with pytest.warns(DataWarning, match="2 ignored or rejected tasks"):
        found = documents([record | {"answer": own} for own in ("reject", "Accept", "ignore")])
    assert facts(found) == FACT


@pytest.mark.parametrize(
    "record",
    [
        {"tags": ["B-P", "I-P", "O", "B-O"], "relations": [{"head": 0, "tail": 1, "type": "r"}]},
        {"entities": [[0, 2, "P"], [3, 4, "O"]], "relations": [[0, 2, 3, 4, "r"]]},
        {"ner": [[0, 1, "P"], [3, 3, "O"]], "relations": [[0, 1, 3, 3, "r"]]},
        {"ner": [[[0, 1, "P"], [3, 3, "O"]]], "relations": [[[0, 1, 3, 3, "r"]]]},
        {
            "entities": {"start": [0, 3], "end": [2, 4], "type": ["P", "O"]},
            "relations": {"head": [0], "tail": [1], "type": ["r"]},
        },
    ],
)
@pytest.mark.parametrize("key", ["tokens", "sentence"])
def test_tokenised_records(documents, record, key):
    assert documents([{key: ["Ann", "Lee", "joined", "Acme"], **record}]) == [
        Document("Ann Lee joined Acme", [(0, 7, "P"), (15, 19, "O")], [(0, 1, "r")], "1")
    ]


def test_pubtator_relates_concepts(read):
    lines = ["1|t|Ab helps Cd", "1|a|Ab and Ef meet. Gh rests."]
    mentions = [(0, "Ab", "A"), (9, "Cd", "C|E"), (12, "Ab", "A"), (19, "Ef", "E"), (28, "Gh", "G")]
    lines += [f"1\t{at}\t{at + 2}\t{word}\tT\t{concept}" for at, word, concept in mentions]
    with pytest.warns(DataWarning, match="1 relation across sentences"):
        X, y = read("\n".join([*lines, "1\tCID\tE\tA\tNovel", "1\tCID\tA\tG"]))
    assert [x.text for x in X] == ["Ab helps Cd", "Ab and Ef meet."]
    assert y.tolist() == ["CID(e2,e1)"] * 2 and X.lost == [("1", "CID")]


def test_webanno(documents):
    (found,) = documents(
        "#FORMAT=WebAnno TSV 3.3\n#T_SP=x.POS|PosValue\n#T_SP=x.NamedEntity|identifier|value\n"
        "#T_RL=custom.R|label|BT_x.NamedEntity\n\n\n#Text=🎉 Ann Lee joined Acme's\n"
        "1-1\t0-2\t🎉\tX\t_\t_\t_\t_\n1-2\t3-6\tAnn\tN\t*[1]|*[2]\tPER[1]|FIRST[2]\t_\t_\n"
        "1-3\t7-10\tLee\tN\t*[1]\tPER[1]\t_\t_\n1-4\t11-17\tjoined\tV\t_\t_\t_\t_\n"
        "1-5\t18-24\tAcme's\tN\t_\t_\t_\t_\n"
        "1-5.1\t18-22\tAcme\t_\t*\tORG\tworks\\_for|likes\t1-2[1_0]|1-2[2_0]\n"
    )
    assert found.text == "🎉 Ann Lee joined Acme's"
    assert [own.type for own in found.mentions] == ["PER", "FIRST", "ORG"]
    assert facts([found]) == [*FACT, ("Ann", "likes", "Acme")]


def test_brats_roles_sets_and_abbreviations(tmp_path):
    text = "Capt. Lee met Apple Inc. CEO Bo and Di.\nEd left."
    places = [(text.index(word), word) for word in ("Lee", "Apple Inc.", "Bo", "Di")]
    lines = [f"T{n}\tP {at} {at + len(w)}\t{w}" for n, (at, w) in enumerate(places, 1)]
    lines += ["R1\tleads Firm:T2 Boss:T3", "*\tAlias T1 T3", "*\tAlias T3 T4"]
    (tmp_path / "a.txt").write_text(text)
    (tmp_path / "a.ann").write_text("\n".join(lines))
    (tmp_path / "annotation.conf").write_text("[relations]\nleads\tBoss:P, Firm:P\n")
    y = read_examples(tmp_path)[1].tolist()
    assert y == ["none", "Alias", "Alias", "leads(e2,e1)", "none", "Alias"]


def sentence(number, pair, offsets="0-1"):
    return (
        f'<sentence id="s{number}" text="Ab and Cd"><entity id="a" charOffset="{offsets}" '
        f'text="Ab"/><entity id="c" charOffset="7-8" text="Cd"/><pair e1="a" e2="c" {pair}/>'
        "</sentence>\n"
    )


def test_doubtful_pairs_of_the_unified_xml_are_never_none(read):
    pairs = ['ddi="true" type="int"', 'ddi="?"', 'ddi="true"', 'ddi="perhaps"']
    content = f"<document>{''.join(sentence(*own) for own in enumerate(pairs))}</document>"
    with pytest.raises(InputError, match="line 3: this true <pair> has no type"):
        read(content)
    with pytest.warns(DataWarning, match="2 bad rows|1 of 2 examples without a label"):
        assert read(content, on_bad_row="skip")[1].tolist() == ["int"]


def test_a_rare_misfit_costs_its_sentence(read):
    def corpus(bad):
        own = (sentence(n, 'ddi="true"', "2-3" if n < bad else "0-1") for n in range(100))
        return f"<document>{''.join(own)}</document>"

    with pytest.warns(DataWarning, match="1 sentence with a mention whose|of a skipped mention"):
        assert len(read(corpus(1))[0]) == 99
    with pytest.raises(InputError, match="line 1: in a, the span 2-3"):
        read(corpus(1), on_bad_row="error")
    with pytest.raises(InputError, match="20 of 200 mentions do not fit"):
        read(corpus(20))


@pytest.mark.parametrize("name", ["folder", "tasks.json"])
def test_what_is_written_is_read_back(tmp_path, name):
    text = "Ann\r\nLee and 🎉 Bo met. Big red cells."
    mentions = [(0, 8, "First name"), (15, 17, None), ([(23, 26), (31, 36)], "First_name")]
    links = [(1, 0, "per:met"), (1, 2, "akin", False), (0, 1, "akin")]
    ids = ["10", "2", "../up", "a/b.txt", "A/B.txt", "2"]
    written = [Document(text, mentions, links, id) for id in ids] + [Document("None.", id="e")]
    write_documents(tmp_path / name, written)
    again = read_documents(tmp_path / name)
    assert again[:5] == written[:5] and again[5].relations == written[5].relations
    assert again[6] == written[6] and [own.name for own in tmp_path.iterdir()] == [name]


def test_a_folder_that_has_files_is_not_written_over(tmp_path):
    (tmp_path / "a.ann").write_text("work")
    with pytest.raises(InputError, match="new or empty folder"):
        write_documents(tmp_path, [Document("A b.")])


def test_a_document_checks_its_parts():
    with pytest.raises(InputError, match="holds no word"):
        Document("Ab", [(1, 9, "P")])
    with pytest.raises(InputError, match="a relation's end is 3"):
        Document("Ab", [(0, 2, "P")], [(0, 3, "r")])


def test_a_table_gives_a_document_for_each_sentence(documents):
    (found,) = documents('text,label\n<e1>Acme</e1> hired <e2>Ann Lee</e2>.,"works_for(e2,e1)"\n')
    assert facts([found]) == FACT


def test_lost_relations_count_as_missed(tmp_path, capsys, english_pipeline):
    def document(name, label):
        text = f"{name} {label} Acme. Bo left."
        mentions = [
            (0, 3, "P"),
            (len(label) + 5, len(label) + 9, "O"),
            (-8 + len(text), len(text) - 6, "P"),
        ]
        return Document(
            text, mentions, [(0, 1, "joins"), (2, 1, "joins")] * (label == "joined"), name
        )

    names = [f"An{letter}" for letter in "abcdefghijkl"]
    found = [document(name, ("joined", "saw")[at % 2]) for at, name in enumerate(names)]
    write_documents(data := tmp_path / "tasks.json", found)
    for command in (["train", data, tmp_path / "m.h5"], ["evaluate", tmp_path / "m.h5", data]):
        capsys.readouterr()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            assert main([*map(str, command), "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert (figures["precision"], figures["recall"], figures["without_a_candidate"]) == (1, 0.5, 6)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert main(["inspect", str(data), "--json"]) == 0
    told = json.loads(capsys.readouterr().out)
    assert (told["documents"], told["mentions"]) == (12, {"P": 24, "O": 12})
    assert told["relations_by_types"] == [{"label": "joins", "head": "P", "tail": "O", "count": 12}]
    assert told["skipped"] == {"relations across sentences": 6}
