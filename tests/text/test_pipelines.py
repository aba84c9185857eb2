"""Which spaCy pipeline parses, and what it may do to the words."""

import pytest

from relsvm import DependencyLinker, RelationLinker
from relsvm.errors import MissingResourceError
from relsvm.text import linker_from_dict
from relsvm.text.dependency import pipelines

pytestmark = pytest.mark.usefixtures("english_pipeline")

GUITAR = ("A man is playing a guitar", "Nobody is playing")
CANDIDATES = [
    "The big old <e1>fire</e1> was caused by a very small <e2>spark</e2>.",
    "<e1>Smoke</e1> follows <e2>fire</e2>",
    "The New York <e1>office</e1> sent a long <e2>letter</e2> to the old mayor of the town today.",
]


def install(monkeypatch, *names):
    def installed():
        return dict.fromkeys(names, "3.8.0")

    installed.cache_clear = lambda: None
    monkeypatch.setattr(pipelines, "installed_pipelines", installed)


def test_only_a_general_pipeline_is_a_default(monkeypatch):
    install(monkeypatch, "en_core_sci_sm", "en_core_web_lg", "en_core_web_md", "en_ner_craft_md")
    assert DependencyLinker().to_dict()["pipeline"] == "en_core_web_md"
    install(monkeypatch, "en_core_sci_sm", "en_ner_craft_md")
    with pytest.raises(MissingResourceError, match="spacy download en_core_web_sm"):
        DependencyLinker().transform([GUITAR])


@pytest.mark.parametrize(
    ("trained", "remedy"),
    [("en_core_web_trf", "spacy download en_core_web_trf"), ("en_core_sci_xl", "install its")],
)
def test_a_model_keeps_its_pipeline(trained, remedy):
    settings = DependencyLinker(embeddings=None).to_dict() | {"pipeline": trained}
    linker = linker_from_dict(settings)
    with pytest.raises(MissingResourceError, match=f"{remedy}.* --pipeline"):
        linker.transform([GUITAR])
    with pytest.warns(UserWarning, match="results may differ"):
        (pair,) = linker.set_params(model="en_core_web_sm").transform([GUITAR])
    assert pair.columns["linker"]["pipeline"] == "en_core_web_sm"


def merge_the_first_two(doc):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    return doc


@pytest.mark.parametrize("merger", ["merge_noun_chunks", "merge_subtokens", "undeclared_merger"])
def test_spans_stay_in_a_pipeline_that_merges_words(tmp_path, merger):
    import spacy

    spacy.Language.component("undeclared_merger", func=merge_the_first_two)
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe(merger)
    nlp.to_disk(tmp_path / "merging")
    merged = RelationLinker(model=tmp_path / "merging").transform(CANDIDATES)
    assert merged == RelationLinker().transform(CANDIDATES)
    recogniser = pipelines.load_recogniser(str(tmp_path / "merging"))
    assert recogniser.sentences(["We all left Paris."]) == [
        [("We all left Paris.", [((12, 17), "GPE")])]
    ]


def test_a_pipeline_works_after_an_interrupt(monkeypatch):
    def interrupt(doc):
        raise KeyboardInterrupt

    linker, raw = (
        DependencyLinker(embeddings=None),
        [("Zebras outran the quokkas.", "Quokkas ran.")],
    )
    expected = linker.transform(raw)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pipelines, "parse_of", interrupt)
        linker.transform(raw)
    assert [linker.transform(raw) for _ in range(3)] == [expected] * 3
