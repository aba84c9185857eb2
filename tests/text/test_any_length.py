"""Single sentences, passages and changed facts. The texts are model-written and model-labelled."""

import json

import pytest

from relsvm import DependencyLinker, InputError, RelationalSVC, load, read_examples
from relsvm.cli import main
from relsvm.data.examples import Sentence
from relsvm.data.sentences import sentence_spans
from relsvm.sample import sample_path
from relsvm.text.dependency.facts import FACT_FEATURES

PASSAGE = (
    "The council met on Tuesday.  Mara Lind runs a bakery in Oslo.\r\n\r\nShe employs twelve "
    "apprentices. Timber got dearer in March. The library doesn’t open on Sundays."
)
pytestmark = pytest.mark.usefixtures("english_pipeline")


@pytest.fixture
def linker():
    return DependencyLinker(embeddings=None)


def test_sentences_are_found_in_the_text_as_it_is():
    text = "  Dr. Ødegård left at 5 p.m. on Monday.\n\n😀 It rained \ud800 a lot! ... "
    assert [text[a:b][:3] for a, b in sentence_spans(text, "en")] == ["Dr.", "😀 I"]


@pytest.mark.parametrize(
    ("claim", "starts"),
    [
        ("Timber got cheaper.", ["Timber"]),
        ("The library opens on Sundays.", ["The li"]),
        ("Twelve apprentices are employed.", ["Mara L", "She em"]),
        ("The council met on Tuesday, and timber got dearer.", ["The co", "Timber"]),
        ("The council met. The library is shut on Sundays.", ["The co", "The li"]),
    ],
)
def test_the_sentences_that_bear_on_a_claim_are_read(linker, claim, starts):
    (spans,) = linker.evidence([(PASSAGE, claim)])
    assert [PASSAGE[start:end][:6] for start, end in spans] == starts
    read = " ".join(PASSAGE[start:end] for start, end in spans)
    whole, alone = linker.transform([(PASSAGE, claim), (read, claim)])
    assert whole.trees == alone.trees
    assert whole.columns["text"] == PASSAGE
    assert 0 < whole.features["text_left_out"] < 1
    assert linker.evidence([whole, ("One sentence.", claim)]) == [spans, None]


@pytest.mark.parametrize(("others", "count"), [(0, 2), (4, 1)])
def test_one_further_word_counts_only_in_a_short_passage(linker, others, count):
    text = "Zorblatt built a turbine beside the quarry. It rained. Work ended in winter."
    claim = "Zorblatt built a turbine beside the quarry in winter."
    assert len(linker.evidence([(text + " Rain fell." * others, claim)])[0]) == count


@pytest.mark.parametrize("denial", ["never signed", "cannot sign", "didn’t sign"])
def test_a_denial_is_read_beside_its_assertion(linker, denial):
    text = f"The mayor signed the contract. Rain fell. The mayor {denial} the contract."
    assert len(linker.evidence([(text, "The mayor signed the contract.")])[0]) == 2


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ('"' + "The old ferry crossed the wide river again. " * 5 + '"', 5),
        ("The old ferry crossed the wide river again\n" * 5, 5),
        ("The old ferry crossed\n" + "and crossed the wide river again\n" * 5, 1),
        ("Nobody at Acme Pty. Ltd. of Perth bought the mine.", 1),
    ],
)
def test_quotations_lists_and_abbreviations(text, count):
    assert len(list(sentence_spans(text, "en"))) == count


def test_a_saved_model_has_no_word_of_its_one_passage(linker, tmp_path):
    X = [("Zorblatt is ill. Rain fell.", f"Zorblatt has {n} cats.") for n in range(10)] * 3
    RelationalSVC(linker=linker).fit(X, [0, 1] * 15).save(tmp_path / "model.h5")
    assert load(tmp_path / "model.h5").schema_.words_of_all == ()


def test_without_focus_the_whole_text_is_read(linker):
    (pair,) = linker.set_params(focus=False).transform([(PASSAGE, "Timber got cheaper.")])
    assert "council" in pair.text.words()


def test_a_passage_may_pass_the_limit_of_a_sentence(linker):
    (pair,) = linker.transform([("The wind blew. " * 10_000 + PASSAGE, "Timber got cheaper.")])
    assert pair.text.words()[0] == "timber"


@pytest.mark.parametrize(
    ("text", "hypothesis", "expected"),
    [
        ("The plant employs 300 workers.", "The plant employs 900 workers.", {"number_changed"}),
        ("The plant employs two cooks.", "The plant employs 2 cooks.", set()),
        ("The plant employs 300 workers.", "The plant employs over 200 workers.", set()),
        ("The plant employs twelve cooks.", "The plant employs 12 cooks.", set()),
        ("Prices rose 3.5 percent.", "Prices rose 35 percent.", {"number_changed"}),
        ("We hired 30 cooks. A school has 90 pupils.", "We hired 90 cooks.", {"number_changed"}),
        ("Anna opened a shop in Paris.", "Anna opened a shop in Berlin.", {"name_changed"}),
        ("The man is taller than the boy.", "The boy is taller than the man.", {"order_changed"}),
        ("The man is taller than the boy.", "The boy is shorter than the man.", set()),
        ("Guests left before the show.", "Guests left after the show.", {"order_changed"}),
    ],
)
def test_changed_facts(linker, text, hypothesis, expected):
    (pair,) = linker.transform([(text, hypothesis)])
    assert {name for name in FACT_FEATURES if pair.features[name]} == expected


def test_a_model_of_short_pairs_checks_a_claim_and_shows_its_evidence(linker, tmp_path, capsys):
    X, y = read_examples(sample_path("sentences.csv"))
    RelationalSVC(linker=linker).fit(X, y).save(path := tmp_path / "model.h5")
    claim, sentence = "Timber got dearer.", "Timber got dearer in March."
    values = load(path).decision_function([(PASSAGE, claim), (sentence, claim)])
    assert values[0] == pytest.approx(values[1])
    typed, start = [str(path), "--text", PASSAGE, "--hypothesis", claim], PASSAGE.index(sentence)
    assert main(["predict", *typed, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["evidence"] == [[start, start + len(sentence)]]
    assert main(["explain", *typed]) == 0
    assert f"{start}-{start + len(sentence)}" in capsys.readouterr().out


@pytest.mark.parametrize(("flags", "is_read"), [([], True), (["--kernel", "rules"], False)])
def test_single_sentences_read_the_encoder_that_is_named(tmp_path, capsys, flags, is_read):
    files = str(sample_path("messages.csv")), str(tmp_path / "model.h5")
    assert main(["train", *files, "--embeddings", "static", *flags]) == 0
    assert ("--embeddings does nothing" in capsys.readouterr().err) != is_read


@pytest.mark.parametrize("first", ["I forgot my password", "Sorry, I forgot my password"])
def test_a_model_of_single_texts_reads_a_file_of_lines(tmp_path, capsys, first):
    model, data = str(tmp_path / "model.h5"), tmp_path / "new.txt"
    assert main(["train", str(sample_path("messages.csv")), model, "-q"]) == 0
    for header in ("", "text\n"):
        data.write_text(f"{header}{first if not header else 'My password'}\n\nwhere is my parcel\n")
        assert main(["predict", model, str(data)]) == 0
        printed = capsys.readouterr()
        assert printed.out.split() == ["account", "delivery"]
        assert ("each line is read as one text" in printed.err) == (not header)


@pytest.mark.parametrize("separator", [",", "\t"])
def test_a_table_without_a_header_is_not_taken_for_lines(tmp_path, separator):
    (data := tmp_path / "new.txt").write_text(f"I was billed twice{separator}billing\n" * 2)
    with pytest.raises(InputError, match="--no-header"):
        read_examples(data, remembered={"reads_lines": True})
    assert len(read_examples(data, format="lines")[0]) == 2


def test_single_sentences_take_their_own_preset_and_name_words_as_reasons(linker):
    things = "bread soup cheese rice jam hammers nails saws ropes ladders".split()
    X = [Sentence(f"Please {verb} the {thing}") for verb in ("send", "order") for thing in things]
    y = (["food"] * 5 + ["tools"] * 5) * 2
    model = RelationalSVC(linker=linker).fit(X, y)
    assert model.choices_.values["preset"] == "sentences"
    explanation = model.explain(Sentence("Please fetch the ladders"), label="tools")
    assert "ladder" in explanation.reasons[0].phrase
    assert not any("“please”" in reason.phrase for reason in explanation.reasons)
    assert sum(own.contribution for own in explanation.reasons) == pytest.approx(explanation.score)
    assert "words" not in RelationalSVC(linker=linker, preset="rules").fit(X, y).kernel_.terms()
    with pytest.raises(InputError, match="one text a row"):
        RelationalSVC(linker=linker, preset="sentences").fit([("A b", "C d")] * 2, [0, 1])


def test_a_long_text_is_split_as_its_parts_are():
    sentences = [f"Dr. Núñez counted {number} birds – e.g. swifts." for number in range(300)]
    sentences[150] = "A list of " + "many birds, " * 500 + "ends here."
    text = " ".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text, "en")] == sentences
