import csv
import json

import numpy as np
import pytest

from relsvm import InputError
from relsvm.metrics import Spread, Table

TABLE = Table(
    [
        {"system": "007", "f1": Spread(0.5, 0.125), "change": -0.25, "n": np.int64(1200)},
        {"system": "1e3", "f1": Spread(1 / 3, 0.0), "change": None, "n": 7},
    ],
    formats={"change": "+.1%"},
)


def test_text_keeps_labels_that_look_like_numbers():
    assert [line.split() for line in str(TABLE).splitlines()[2:]] == [
        ["007", "0.5000", "±", "0.1250", "-25.0%", "1,200"],
        ["1e3", "0.3333", "±", "0.0000", "7"],
    ]


def test_csv_and_json_keep_every_digit():
    assert TABLE.render("csv").splitlines() == [
        "system,f1,f1_sd,change,n",
        "007,0.5,0.125,-0.25,1200",
        f"1e3,{1 / 3},0.0,,7",
    ]
    assert json.loads(TABLE.render("json")) == TABLE.records()
    assert TABLE.records()[1] == {"system": "1e3", "f1": 1 / 3, "f1_sd": 0, "change": None, "n": 7}


def test_latex():
    assert [" ".join(line.split()) for line in TABLE.render("latex").splitlines()] == [
        r"\begin{tabular}{lrrr}",
        r"\toprule",
        r"system & F1 & change & n \\",
        r"\midrule",
        r"007 & 0.5000 $\pm$ 0.1250 & $-$25.0\% & 1,200 \\",
        r"1e3 & 0.3333 $\pm$ 0.0000 & & 7 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


@pytest.mark.parametrize(
    ("style", "label", "written"),
    [
        ("text", "\x1b[31m'+ve\n", r"\x1b[31m'+ve\n"),
        ("latex", r"[a_b] & 5% \input{x}", r"{[}a\_b{]} \& 5\% \textbackslash{}input\{x\}"),
        ("latex", "*a|b--c", r"{*}a\textbar{}b-{}-c"),
        ("markdown", "<i>*a*|[b](c)", r"&#60;i&#62;\*a\*\|\[b\](c)"),
        ("csv", "=cmd", "'=cmd"),
        ("json", "\x1b", r"\u001b"),
    ],
)
def test_a_label_stays_text_in_a_cell_and_in_a_heading(style, label, written):
    assert Table([{label: label}]).render(style).count(written) == 2


def test_csv_quotes_what_it_must():
    label = 'a, "b"'
    assert list(csv.reader(Table([{"x": label}]).render("csv").splitlines())) == [["x"], [label]]


def test_an_unknown_style_is_refused():
    with pytest.raises(InputError, match="style"):
        TABLE.render("html")
