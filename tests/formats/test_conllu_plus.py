"""CoNLL-U Plus, and parses without universal tags."""

import pytest

from relsvm.errors import DataWarning, InputError

USUAL = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC"
WORDS = [
    {"ID": "1", "FORM": "dogs", "UPOS": "NOUN", "XPOS": "NNS", "HEAD": "2", "DEPREL": "nsubj"},
    {"ID": "2", "FORM": "bark", "UPOS": "VERB", "XPOS": "VBP", "HEAD": "0", "DEPREL": "root"},
]


def sentence(columns=USUAL, **changed):
    rows = ([(word | changed).get(name, "_") for name in columns.split()] for word in WORDS)
    return "".join("\t".join(row) + "\n" for row in rows) + "\n"


@pytest.mark.parametrize(
    "columns",
    [f"{USUAL} PARSEME:MWE", "ID FORM UPOS HEAD DEPREL", "FORM ID DEPREL NE HEAD UPOS"],
)
def test_columns_are_as_declared(read, columns):
    for declared in (columns, columns.replace("POS", "POSTAG")):
        content = f"# global.columns = {declared}\n" + sentence(columns) * 2
        assert read(content)[0] == read(sentence() * 2)[0]


@pytest.mark.parametrize(
    ("declared", "cause"),
    [
        ("ID FORM UPOS DEPREL", "line 1: global.columns lacks HEAD"),
        ("ID FORM FORM HEAD DEPREL", "line 1: global.columns has FORM twice"),
        ("ID FORM HEAD DEPREL", "line 2: a word has 4 fields between tabs, but this has 10"),
    ],
)
def test_a_wrong_declaration(read, declared, cause):
    with pytest.raises(InputError, match=cause):
        read(f"# global.columns = {declared}\n{sentence()}")


@pytest.mark.parametrize("tag", ["_", "NN"])
def test_a_pair_needs_universal_tags_and_one_sentence_is_told(read, tag):
    with pytest.raises(InputError, match=r"line 2: the words of the text have no universal part"):
        read(f"# pair_id = 1\n{sentence(UPOS=tag)}" * 2)
    with pytest.warns(DataWarning, match="no universal tags"):
        read(sentence(UPOS=tag))
