"""Tables whose spans or passages 0.3 ignored. The texts are model-written and model-labelled."""

import io
import json
import zipfile

import openpyxl
import pytest

from relsvm import DataWarning, InputError, LimitError, RelationalSVC, Sentence, SentencePair
from relsvm.data.sentences import sentence_spans
from relsvm.formats.reading import iter_texts
from relsvm.kernels import TreeKernel

pytestmark = pytest.mark.filterwarnings("error::relsvm.DataWarning")

PASSAGE = ["The museum opens at nine.", "It is closed on Mondays."]


def words(X):
    return [tuple(x.text[slice(*end.pieces[0])] for end in x.ends) for x in X]


@pytest.mark.parametrize(
    "content",
    [
        "sentence,head,tail,relation\nAcme hired Ann Lee.,ann lee,Acme,r\n",
        "text,subject_entity,object_entity,label\nAcme hired Ann Lee.,"
        "\"{'word': 'Ann Lee', 'start_idx': 11, 'end_idx': 17}\",\"{'word': 'Acme'}\",r\n",
        '{"text": "Acme hired Ann Lee.", "h": {"pos": [11, 18]}, "t": {"pos": [0, 4]}, '
        '"relation": "r"}',
        "<< Acme >> hired [[ Ann Lee ]].\tr\n",
        'text,e1_start,e1_end,e2_start,e2_end,label\r\n"Acme\r\nhired Ann Lee.",12,19,0,4,r\r\n',
        'text,e1,e1_start,e2,e2_start,label\r\n"Acme\r\nhired Ann Lee.",Ann Lee,11,Acme,0,r\r\n',
        '{"sentence": "Acme hired Ann Lee.", "first": {"start": 11, "end": 18}, "second": {"start":'
        ' 0, "end": 4}, "head": {"start": 90, "end": 97}, "tail": {"start": 79, "end": 83}, '
        '"label": "r", "relation": "r", "score": 0.5}',
    ],
)
def test_spans(read, content):
    X, y = read(content)
    assert (words(X), y.tolist()) == ([("Ann Lee", "Acme")], ["r"])


def test_words_that_recur_are_told(read):
    with pytest.warns(DataWarning, match="nearest two"):
        (x,), _ = read("text,head,tail,label\nBo said that Bo met Al.,Bo,Al,r\n")
    assert x.first == (13, 15)


def test_the_data_or_an_option_tells_whether_tokens_include_the_end(read):
    def record(end):
        spans = {"subj_start": 0, "subj_end": 1, "obj_start": 2, "obj_end": end}
        return json.dumps({"token": ["Al", "met", "Bo", "today"], **spans})

    assert words(read(record(4))[0]) == [("Al", "Bo today")]
    assert words(read(record(2))[0]) == [("Al met", "Bo")]
    assert words(read(record(3), span_ends="excluded")[0]) == [("Al", "Bo")]
    with pytest.warns(DataWarning, match="taken as excluded.*--span-ends included"):
        assert set(words(read("\n".join([record(3)] * 5))[0])) == {("Al", "Bo")}


def test_a_candidate_keeps_its_first_label(read):
    with pytest.warns(DataWarning, match="1 further label of a pair"):
        _, y = read("".join(f"<e1>a</e1> <e2>{b}</e2>\t{r}\n" for b, r in ("br", "cr", "bs")))
    assert y.tolist() == ["r", "r"]


@pytest.mark.parametrize(
    "cells",
    [
        {"gene": "BRCA", "disease": "cancer"},
        {"gene_start": 0, "gene_end": 4},
        {"entities": [{"start": 0, "end": 4}]},
        {"spo_list": [["BRCA", "causes", "cancer"]]},
    ],
)
def test_unknown_spans_are_not_ignored(read, cells):
    other = {
        name: {"BRCA": "TP53", "cancer": "tumours"}.get(str(own), own)
        for name, own in cells.items()
    }
    rows = {"text": "BRCA causes cancer.", **cells}, {"text": "TP53 causes tumours.", **other}
    content = "\n".join(map(json.dumps, rows))
    with pytest.raises(InputError, match=r"look like spans.*--ignore-columns"):
        read(content)
    for settled in ({"ignore_columns": [*cells]}, {"text_column": "text"}, {"remembered": {}}):
        assert read(content, **settled)[0][0] == Sentence("BRCA causes cancer.")


@pytest.mark.parametrize("passage", [PASSAGE, str(PASSAGE), [{"text": own} for own in PASSAGE]])
def test_an_answer_is_checked_against_its_passage(read, passage):
    row = {"question": "When?", "retrieved_contexts": passage, "response": "At nine.", "label": 1}
    assert read(json.dumps(row))[0] == [SentencePair(" ".join(PASSAGE), "At nine.")]


def test_a_longer_text_is_not_ignored(read):
    row = json.dumps({"question": "When?", "answer": "At nine.", "story": " ".join(PASSAGE)})
    with pytest.raises(InputError, match=r"'story' has longer texts.*--text-column"):
        read(row)
    assert read(row, text_column="story", hypothesis_column="answer")[0][0].text.startswith("The")


def test_a_model_of_answers_keeps_its_sides(read):
    row = json.dumps({"question": "When?", "answer": "At nine.", "passage": " ".join(PASSAGE)})
    X, _ = read(row, remembered={"questions_in": "hypothesis"})
    assert [SentencePair("At nine.", "When?")] == X


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_a_spreadsheet_is_read_as_its_csv(read):
    rows = [["My data"], [], ["Premise", "Hypothesis", "Label"], ["A,\nb.", 'C "d".', 1.0]]
    X, y = read(workbook(data=rows))
    assert (X, y.tolist()) == ([SentencePair("A,\nb.", 'C "d".')], [1])
    with pytest.warns(DataWarning, match="left out the sheets 'notes'"):
        assert read(workbook(notes=[["Be careful"]], data=rows))[0] == X
    with pytest.raises(InputError, match="has data in the sheets 'train', 'test'"):
        read(workbook(train=rows, test=rows))


def test_a_packed_spreadsheet_past_the_limit_is_refused_unread(read):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("xl/sharedStrings.xml", b" " * 2**25)
    with pytest.raises(LimitError, match="times its packed size"):
        read(file.getvalue())


def test_a_hugging_face_dataset_brings_its_class_names():
    class Dataset(list):
        column_names = ("tree", "label")
        features = {"label": {"names": ["cat", "dog"]}}  # noqa: RUF012

    rows = Dataset({"tree": f"(S (N {word}))", "label": at} for at, word in enumerate("ab"))
    assert RelationalSVC(TreeKernel()).fit(rows).predict(rows).tolist() == ["cat", "dog"]


@pytest.mark.parametrize("first", ["Question", "Text, as we know, is long", "Sentence"])
def test_plain_text_may_start_with_a_columns_name(tmp_path, first):
    (path := tmp_path / "a.txt").write_text(text := f"{first}\nSpain, too, borders France.\n")
    assert [own.text for own in iter_texts(path)] == [text]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Acme hires Ann Lee\nBrill opens in Oslo\nPrices rise", 3),
        ("A title\nAcme hired Ann Lee as its new buyer last spring.", 2),
        ("Last spring Acme Tools hired\r\nAnn Lee as its new buyer.", 1),
        ("Ann works for\nBrennick Tools in Leeds, a large city in England.", 1),
        ("It binds.\np53 does not.", 2),
        ("They met Dr.\nLee at noon, and\nleft.", 1),
    ],
)
def test_line_breaks_end_sentences_unless_they_only_wrap(text, count):
    assert len(list(sentence_spans(text, "en"))) == count
