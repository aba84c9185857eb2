"""Sentences with two spans, in the files that people have, and folders."""

import json
import tracemalloc
from collections import Counter

import pytest

from relsvm import Example, Sentence, SentencePair, SpanPair, read_examples, write_examples
from relsvm.data.spans import RELATION_TREES
from relsvm.data.vectors import ByteVector
from relsvm.errors import DataWarning, InputError, LimitError
from relsvm.formats import from_record, iter_examples, opening, to_record
from relsvm.formats.tables import jsonl
from relsvm.formats.tables.frames import examples_from

pytestmark = pytest.mark.filterwarnings("error::relsvm.DataWarning")

A, B = "<e1>Fire</e1>, alas, makes <e2>smoke</e2>.", "[E2]Rain[/E2] wets [E1]roads[/E1]."
SPANS = [("Fire", "smoke"), ("roads", "Rain")]
TACRED = {
    "id": "a",
    "docid": "d",
    "relation": "per:city",
    "token": ["In", "-LRB-", "Oslo", "-RRB-", "lives", "Ada", "Berg"],
    "subj_start": 5,
    "subj_end": 6,
    "obj_start": 2,
    "obj_end": 2,
    "subj_type": "PERSON",
    "obj_type": "CITY",
    "stanford_pos": ["X"] * 7,
}
XML = """<corpus><document id="d">
<sentence id="s" text=" Ab binds Cd and Ef.">
<entity id="s.c" charOffset="10-11" text="Cd" type="drug"/>
<entity id="s.a" charOffset="1-3" text="Ab" type="gene"/>
<entity id="s.e" charOffset="10-10;18-18" text="C f"/>
{}</sentence>
<sentence id="t" text="Gh."><entity id="t.g" charOffset="0-2" text="Gh"/></sentence>
</document></corpus>"""
TEXT = "Title\nDr. Ann met Bo. Co. Ltd hired Di. She left."


def spans(X):
    return [tuple(" ".join(x.text[a:b] for a, b in end.pieces) for end in x.ends) for x in X]


def brat(folder, relations="", text=TEXT, written=None, name="doc"):
    words = enumerate(["Ann", "Bo", "Co. Ltd", "Di"], 1)
    lines = [f"T{n}\tP {text.index(w)} {text.index(w) + len(w)}\t{w}\n" for n, w in words]
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.txt").write_bytes((written or text).encode())
    (folder / f"{name}.ann").write_text("".join(lines) + relations)
    return folder / f"{name}.ann"


@pytest.mark.parametrize(
    "content",
    [
        f'sentence,relation,comment\n"{A}",cause of,a long remark\n{B},NA,one more remark\n',
        f'A title\nsentence;relation\n"{A}";cause of\n{B};NA\n',
        f'{{"text": "{A}", "label": "cause of"}}\n{{"text": "{B}", "label": "NA"}}\n',
        f"{A}\tcause of\n\n{B}\tNA\n",
        f"cause of\t{A}\nNA\t{B}\n",
        f"7\t{A}\tcause of\n8\t{B}\tNA\n",
        f'"{A}",cause of\n{B},NA\n',
        f'"{A}"\t"cause of"\n"{B}"\t"NA"\n',
        f'1\t"{A}"\r\ncause of\r\nComment: so\r\n\r\n2\t"{B}"\r\nNA\r\nComment:\r\n',
    ],
)
def test_marks(read, content):
    X, y = read(content)
    assert (spans(X), y.tolist(), X[0].marked) == (SPANS, ["cause of", "NA"], A)


@pytest.mark.parametrize(
    "content", [f"{A}\n# {B}\n", f'1\t"{A}"\n2\t"{B}"', f"(AP) {A}\n{B}\n", f'"{A}"\n"{B}"']
)
def test_marks_without_labels(read, content):
    X, y = read(content)
    assert (spans(X), y) == (SPANS, None)


@pytest.mark.parametrize("form", ["{}\n{}\n", '1\t"{}"\n2\t"{}"\nOther\n'])
@pytest.mark.parametrize("bad", ["<e1>a</e1> <e2>b", "no marks"])
def test_a_bad_mark_names_its_line(read, form, bad):
    with pytest.raises(InputError, match="line 2: the sentence lacks the mark"):
        read(form.format(A, bad))


def test_other_data_stays_what_it_was(read):
    X, y = read(f"text\thypothesis\trelation\tdoc_id\n{A}\t{B}\tr\td\n")
    assert (X, y, X[0].group) == ([SentencePair(A, B)], None, "d")
    assert read(f"{A}\t{B}\n", header=False)[0] == X
    entities = '{"text": "a b", "spans": [[0, 1, "P"], [2, 3, "Q"]]}'
    assert read(entities, ignore_columns=["spans"])[0] == [Sentence("a b")]


@pytest.mark.parametrize(
    "names",
    [
        "e1_start,e1_end,e2_start,e2_end",
        "start1,end1,start2,end2",
        "Head Start,Head End,Tail Start,Tail End",
    ],
)
def test_adjacent_rows_of_offsets_share_their_mentions(read, names):
    X, y = read(
        f"text,{names},relation,docid\na b c,0,1,2,3,r,d\na b c,4,5,0,1,NA,d\nd e,0,1,2,3,r,e\n"
    )
    assert spans(X) == [("a", "b"), ("c", "a"), ("d", "e")] and y.tolist() == ["r", "NA", "r"]
    assert X[0].mentions is X[1].mentions and len(X[0].mentions) == 3
    assert [x.group for x in X] == ["d", "d", "e"] and not X[0].columns


@pytest.mark.parametrize("separator", [",", "\t"])
def test_offsets_count_leading_spaces(read, separator):
    content = "start1,end1,start2,end2,text\n1,3,4,6, ab cd ef\n".replace(",", separator)
    assert spans(read(content)[0]) == [("ab", "cd")]


def test_a_spans_text_settles_its_end(read):
    head = "text,e1,e1_start,e1_end,e1_type,e2,e2_start,e2_end\n"
    X, _ = read(head + "ab cd,ab,0,1,T,cd,3,5\n")
    assert [SpanPair("ab cd", (0, 2), (3, 5), types=("T", None))] == X
    for row, cause in {
        "ab cd,ab,1,2,T,cd,3,5": "the span 1-2 holds 'b', and is not 'ab'",
        "ab cd,ab,0,x,T,cd,3,5": "e1_end is 'x'",
        "ab cd,,0,9,T,cd,3,5": "the span .* holds no word",
    }.items():
        with pytest.raises(InputError, match=f"line 2: {cause}"):
            read(head + row)
    with pytest.raises(InputError, match="line 3: the header has 8 cells, but this row 2"):
        read(head + "ab cd,ab,0,1,T,cd,3,5\nab cd,ab\n")


def test_data_frames():
    frame = pytest.importorskip("pandas").DataFrame
    assert spans(examples_from(frame({"sentence": [A, B], "relation": ["r", "s"]}))) == SPANS
    assert spans(examples_from(frame([TACRED]))) == [("Ada Berg", "Oslo")]


@pytest.mark.parametrize("content", [json.dumps(TACRED), json.dumps([TACRED], indent=1)])
def test_tacred(read, content):
    (x,), y = read(content)
    assert x == SpanPair("In ( Oslo ) lives Ada Berg", (18, 26), (5, 9), types=("PERSON", "CITY"))
    assert (x.id, x.group, x.columns, y.tolist()) == ("a", "d", None, ["per:city"])
    with pytest.raises(InputError, match="tokens 5 to 7 are not a span among 7"):
        read(json.dumps(TACRED | {"subj_end": 7}))


@pytest.mark.parametrize("indent", [None, 1])
def test_an_array_may_be_longer_than_a_line(read, tmp_path, monkeypatch, indent):
    for module in (jsonl, opening):
        monkeypatch.setattr(module, "MAX_LINE_BYTES", 2**16)
    records = [TACRED | {"id": at, "docid": at, "note": "x" * 9000} for at in range(2000)]
    content = json.dumps(records, indent=indent)
    assert [x.id for x in read(content)[0]] == list(map(str, range(2000)))
    batches = iter_examples(tmp_path / "data", 10, labels=False)
    next(batches)
    tracemalloc.start()
    assert sum(len(X) for X, _ in batches) == 1990
    peak, _ = tracemalloc.get_traced_memory()[1], tracemalloc.stop()
    assert peak < len(content) / 2
    with pytest.raises(json.JSONDecodeError) as expected:
        json.loads(broken := content.replace('"id": 1500', '"id" 1500'))
    place = f"line {expected.value.lineno}, column {expected.value.colno}: not valid"
    with pytest.raises(InputError, match=place):
        read(broken)
    with pytest.raises(LimitError, match="a JSON record is longer"):
        read(json.dumps([{"text": ["a"] * 10**6}]))


@pytest.mark.parametrize(
    ("relations", "labels"),
    [
        ("", ["none"] * 3),
        ('<interaction e1="s.c" e2="s.a" type="PPI"/>', ["none", "PPI", "none"]),
        ('<interaction e1="s.c" e2="s.a" type="R" directed="True"/>', ["none", "R(e2,e1)", "none"]),
        ('<pair e1="s.a" e2="s.c" interaction="True"/>', ["none", "interaction", "none"]),
        (
            '<pair e1="s.a" e2="s.c" ddi="true" type="int"/><pair e1="s.a" e2="s.e" ddi="false"/>',
            ["none", "int"],
        ),
    ],
)
def test_unified_xml(read, relations, labels):
    X, y = read(XML.format(relations))
    assert y.tolist() == labels and spans(X)[:2] == [("Ab", "C f"), ("Ab", "Cd")]
    x = X[1]
    assert (x.id, x.group, x.types, x.columns) == (
        "s.a-c",
        "d",
        ("gene", "drug"),
        {"sentence": "s"},
    )


@pytest.mark.parametrize(
    ("other", "told"),
    [
        ("t.g", "1 relation across sentences"),
        ("s.a", "1 relation of a mention with itself"),
        ("s.c", "1 further label of a pair"),
    ],
)
def test_what_no_candidate_holds_is_counted(read, other, told):
    both = f'<interaction e1="s.a" e2="s.c" type="R"/><interaction e1="s.a" e2="{other}" type="S"/>'
    with pytest.warns(DataWarning, match=f"left out {told}.*line 6"):
        assert read(XML.format(both))[1].tolist() == ["none", "R", "none"]


def test_faults_in_unified_xml(read):
    with pytest.raises(InputError, match="line 6: there is no mention 'z'"):
        read(XML.format('<interaction e1="s.a" e2="z"/>'))
    astray = XML.format('<interaction e1="s.a" e2="s.c"/>').replace("1-3", "2-5")
    with pytest.raises(InputError, match=r"line 4: in s\.a, the span 2-5"):
        read(astray)
    with pytest.warns(DataWarning, match="1 bad row|1 relation of a skipped mention"):
        assert spans(read(astray, on_bad_row="skip")[0]) == [("C f", "Cd")]


@pytest.mark.parametrize("counted", [TEXT, TEXT.replace("\n", "\r\n")])
@pytest.mark.parametrize("written", [TEXT, "\ufeff" + TEXT.replace("\n", "\r\n")])
def test_brat(tmp_path, counted, written):
    lines = "R1\tmeets Arg1:T1 Arg2:T2\t\nR2\tjoins Arg1:T4 Arg2:T3\nA1\tNeg T1\n#1\tNote T1\tx\n"
    path = brat(tmp_path, lines, counted, written)
    (tmp_path / "annotation.conf").write_text("[entities]\n")
    for given in (path, path.with_suffix(".txt"), tmp_path):
        X, y = read_examples(given)
        assert [x.text for x in X] == ["Dr. Ann met Bo.", "Co. Ltd hired Di."]
        assert spans(X) == [("Ann", "Bo"), ("Co. Ltd", "Di")]
        assert y.tolist() == ["meets", "joins(e2,e1)"]
        assert (X[1].group, X[1].id) == ("doc", "doc.T3-T4")
        assert X[1].columns == {"offset": counted.index("Co.")}


def test_faults_in_brat(tmp_path):
    with pytest.warns(DataWarning, match="left out 1 event"):
        assert len(read_examples(brat(tmp_path, "T5\tMeet 14 17\tmet\nE1\tMeet:T5 A:T1\n"))[0]) == 2
    with pytest.raises(InputError, match=r"doc\.ann, line 5: in T5, the span 0-1 holds 'T'"):
        read_examples(brat(tmp_path, "T5\tP 0 1\tx\n"))
    (tmp_path / "doc.txt").unlink()
    with pytest.raises(InputError, match=r"cannot read .*doc\.txt"):
        read_examples(tmp_path)


def test_a_folder_gives_one_warning(tmp_path):
    for folder in ("b", "a"):
        brat(tmp_path / folder, "R1\tr Arg1:T1 Arg2:T4\n")
    for name in ("empty.ann", "empty.txt", ".hidden"):
        (tmp_path / name).touch()
    with pytest.warns(DataWarning, match=r"2 relations across .*a/doc.ann, line 5; b/doc.ann"):
        assert [x.group for x in read_examples(tmp_path)[0]] == ["a/doc"] * 2 + ["b/doc"] * 2


def test_a_folder_of_any_files(tmp_path):
    (tmp_path / "a.csv").write_text("text,label\na,Yes\nb,Yes\n")
    (tmp_path / "b.jsonl").write_text('{"text": "c", "label": "yes"}\n')
    assert read_examples(tmp_path)[1].tolist() == ["Yes"] * 3
    assert [y.tolist() for _, y in iter_examples(tmp_path, 2)] == [["Yes"] * 2, ["Yes"]]
    with pytest.raises(InputError, match=r"a\.csv, line 2: the label 'Yes' is not a number"):
        read_examples(tmp_path, regression=True)
    for name in ("README", "LICENSE.txt", "corpus.dtd", "notes"):
        (tmp_path / name).write_text("hello\n")
    with pytest.raises(InputError, match="notes is not in a known format"):
        read_examples(tmp_path)


def test_two_files_documents_stay_apart(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(XML.format(""))
    (tmp_path / "c").write_text('<document id="e"/>')
    assert Counter(x.group for x in read_examples(tmp_path)[0]) == {"d": 3, "b:d": 3}


def test_candidates_are_written_whole(read, tmp_path):
    raw = [*read(XML.format(""))[0], SpanPair.from_marked(A), SpanPair.from_marked(A)]
    columns = {"text": "a b", "spans": [[[0, 1]], [[2, 3]]], "types": None, "linker": {}}
    trees, vectors = dict.fromkeys(RELATION_TREES, "(A a)"), {"embedding": ByteVector(b"ab", -7)}
    linked = Example(trees, vectors, group="d", columns=columns | {"sentence": "s", "offset": 3})
    for X in (raw, [linked]):
        write_examples(tmp_path / "out", X, ["NA"] * len(X))
        again, y = read_examples(tmp_path / "out")
        assert again == X == [from_record(to_record(x)) for x in X] and set(y) == {"NA"}
        assert list(map(to_record, again)) == list(map(to_record, X))


def test_the_published_corpora(data):
    folder = data / "relations"
    X, y = read_examples(folder / "TEST_FILE_FULL.TXT")
    assert (len(X), len(set(y))) == (2717, 19)
    labels = [
        y for part in ("train", "test") for y in read_examples(folder / f"AIMed-{part}.xml")[1]
    ]
    assert Counter(labels) == {"none": 4784, "PPI": 991}
    assert Counter(read_examples(folder / "brat")[1])["EFFECT"] == 9


def test_plain_text_is_read_in_passages_that_divide_no_sentence(tmp_path):
    path = tmp_path / "news.txt"
    path.write_text("A title\n\nOne line, and\nits end.\nAnother.\n" + "It is long. " * 2000)
    passages = [e for X, _ in iter_examples(path, labels=False, prose=True) for e in X]
    assert [(e.id, e.text) for e in passages[:3]] == [
        ("line 1", "A title"),
        ("line 3", "One line, and its end."),
        ("line 5", "Another."),
    ]
    assert len(passages) == 6
    assert "".join(e.text for e in passages[3:]) == ("It is long. " * 2000).strip()
    path.write_text("id,text\n1,One line.\n")
    assert next(iter_examples(path, labels=False, prose=True))[0][0].id == "1"


@pytest.mark.parametrize("start", ["\t", "(AP) ", "(1) "])
def test_plain_text_may_start_as_a_table_or_a_tree_does(tmp_path, start):
    (path := tmp_path / "news.txt").write_text(f"{start}Spain borders France.\n")
    ((X, _),) = iter_examples(path, labels=False, prose=True)
    assert [e.text for e in X] == [f"{start}Spain borders France.".strip()]
