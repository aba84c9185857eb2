import json
import sys

import pytest

from relsvm.data.examples import Example, Pair, SentencePair
from relsvm.errors import DataWarning, InputError, LimitError

# Python points at the comma from 3.13 on, and before that at what follows it.
TRAILING_COMMA = 17 if sys.version_info >= (3, 13) else 19
TREES = {"text_tree": "(S[dcl] (A a))", "hypothesis_tree": "(B b)"}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def rte(text, doctype='<!DOCTYPE c SYSTEM "missing.dtd">'):
    return f'{doctype}\n<c>\n<pair id="1" entailment="YES">\n<t>{text}</t><h>h</h></pair></c>'


def test_trees_win_over_sentences_and_carry_features_and_vectors(read):
    extras = {"features": {"lexical": 0.5}, "vectors": [{"3": 2}, [0, 1]], "id": 7, "group": "q"}
    [pair], y = read(lines(TREES | extras | {"text": "a", "hypothesis": "b", "task": [1]}))
    assert pair == Pair(*TREES.values(), features={"lexical": 0.5}, vectors=[{3: 2}, {1: 1}])
    assert (pair.id, pair.group, y) == ("7", "q", None)


def test_literal_labels(read):
    assert read(lines(TREES))[0][0].placeholders == ("dcl",)
    assert read(lines(TREES), literal_labels=True)[0][0].placeholders == ()


def test_records_may_differ_in_kind(read):
    X, _ = read(lines({"tree": "(A a)"}, {"premise": "a", "hypothesis": 1984}, {"vectors": [1]}))
    assert [Example("(A a)"), SentencePair("a", "1984"), Example((), [[1]])] == X


def test_an_array_and_indented_records_read_like_lines(read):
    records = [TREES | {"label": True}, TREES | {"label": False}]
    for content in (
        json.dumps(records),
        json.dumps(records, indent=2),
        "\n".join(json.dumps(record, indent=2) for record in records),
        "// made today\n" + lines(*records),
    ):
        X, y = read(content)
        assert (X, y.tolist(), y.dtype) == ([Pair(*TREES.values())] * 2, [True, False], bool)


def test_features_and_vectors_ride_beside_sentences(read):
    [pair], _ = read(lines({"text": "a", "hypothesis": "b", "features": {"n": 1}, "vectors": [2]}))
    assert (pair.features, pair.vectors[0].items()) == ({"n": 1}, [(0, 2)])


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ('{"tree": "(A a)", }', f"line 2, column {TRAILING_COMMA}: not valid JSON"),
        ('{"tree": "(A a)"} x', "line 2, column 19: not valid JSON"),
        ("[1]", "line 2: a record is a JSON object, not a list"),
        ('{"tree": "(A a)", "tree": ""}', "line 2: the key 'tree' is given twice"),
        ('{"text_tree": "(A a)"}', "line 2: no text and hypothesis among the columns 'text_tree'"),
        ('{"text": null, "hypothesis": "b"}', "line 2: text is null"),
        ('{"text": "\\ud800", "hypothesis": "b"}', "line 2: text holds a lone surrogate"),
        ('{"tree": "(S\\n (A a)))"}', r"line 2: in tree, line 2, column 8: this '\)' closes"),
        ('{"tree": "", "label": [1]}', "line 2: label is a list"),
        ('{"vectors": [[NaN]]}', "line 2: a vector's value is nan"),
        ('{"vectors": {"x": 1}}', "line 2: a vector's index is 'x'"),
        pytest.param('{"id": ' + "9" * 5000 + "}", "line 2: a number has 5,000 digits", id="long"),
        pytest.param('{"a":' * 200_000, "line 2: the JSON is nested too deeply", id="deep"),
    ],
)
def test_json_errors_name_the_line_and_the_cause(read, second, message):
    with pytest.raises(InputError, match=f"data, {message}"):
        read('{"tree": "(A a)"}\n' + second)


def test_a_named_key_must_be_in_some_record(read):
    with pytest.raises(InputError, match="no column 'gold' among 'text_tree'"):
        read(lines(TREES), label_column="gold")


def test_rte_text_is_tidied(read):
    [example], y = read(rte("\n  caf&eacute; &amp; <b>bar</b>\n <![CDATA[<3]]> "))
    assert (example, example.id, y.tolist()) == (SentencePair("café & bar <3", "h"), "1", ["YES"])


def test_unknown_is_a_class_in_rte_and_no_label_in_ave(read):
    assert read(rte("t").replace("YES", "UNKNOWN"))[1].tolist() == ["UNKNOWN"]
    answer = '<a id="{0}" value="{0}"><a_str>Zoë</a_str><t_str>Zoë did.</t_str></a>'.format
    ave = f'<c><q id="7"><q_str>Who ran?</q_str>{answer("UNKNOWN")}{answer("VALIDATED")}</q></c>'
    with pytest.warns(DataWarning, match="skipped 1 of 2"):
        [example], y = read(ave)
    assert example == SentencePair("Zoë did.", "Who ran? Zoë")
    assert (example.id, example.group, y.tolist()) == ("VALIDATED", "7", ["VALIDATED"])


def test_no_dtd_is_opened(read, tmp_path):
    (tmp_path / "local.dtd").write_text('<!ENTITY name "secret">')
    with pytest.raises(InputError, match="line 4: the entity 'name' is unknown"):
        read(rte("&name;", f'<!DOCTYPE c SYSTEM "{tmp_path / "local.dtd"}">'))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (rte("&a;", '<!DOCTYPE c [<!ENTITY a "aa">]>'), "line 1: the file declares the entity 'a'"),
        (rte("&a;", '<!DOCTYPE c [<!ENTITY a SYSTEM "data">]>'), "entities are not expanded"),
        ("\n" + rte("a & b"), "line 5, column 7: malformed XML"),
        (rte("t").replace("<h>h</h>", ""), "the <pair> of line 3 has no <h>"),
        (rte("t</t><t>u"), "line 4: a second <t> in one <pair>"),
        (rte("t")[:-4], "line 4, .*no element found"),
        ("<html><p>hello</p></html>", "XML without RTE's <pair>"),
    ],
)
def test_xml_errors_name_the_line_and_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_deep_xml_is_refused(read):
    with pytest.raises(LimitError, match="nested deeper than the limit of 100"):
        read("<x>" * 100_000)


@pytest.mark.filterwarnings("ignore::relsvm.errors.DataWarning")
@pytest.mark.parametrize(
    ("name", "positive", "counts"),
    [
        ("rte/rte1_dev.xml", "TRUE", (567, 283)),
        ("rte/rte2_test.xml", "YES", (800, 400)),
        ("ave/AVE2007-annotated-test-EN.xml", "VALIDATED", (195, 21)),
        ("parsed/trecqa_dev.jsonl", 1, (1148, 222)),
        ("questions/NUM_train.dat", 1, (5483, 896)),
    ],
)
def test_public_corpora(read, data, name, positive, counts):
    X, y = read((data / name).read_bytes())
    assert (len(X), (y == positive).sum()) == counts


def test_any_attribute_is_a_column(read):
    pair = '<pair id="1" entailment="YES" similarity="4.5" task="QA"><t>a b</t><h>c</h></pair>'
    [example], y = read(f"<c>{pair}</c>", label_column="similarity", group_column="task")
    assert (example.group, dict(example.columns), y.tolist()) == (
        "QA",
        {"entailment": "YES"},
        [4.5],
    )
    with pytest.raises(InputError, match="no column 'score'"):
        read(f"<c>{pair}</c>", label_column="score")


@pytest.mark.parametrize(
    "attributes",
    [
        'value="YES" class="c"',
        'entailment="YES" label="c"',
        'entailment="" value="YES"',
        'value="YES" question="q" answer="a"',
    ],
)
def test_the_attributes_of_rte_win_over_a_tables_names(read, attributes):
    [pair], y = read(f"<c><pair {attributes}><t>a b</t><h>c</h></pair></c>")
    assert (pair.text, pair.hypothesis, y.tolist()) == ("a b", "c", ["YES"])
