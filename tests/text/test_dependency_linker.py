import json
import pickle
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.base import clone

from relsvm import Example, Pair, RelationalSVC, load, read_examples, write_examples
from relsvm.cli import main
from relsvm.data.dependencies import DependencyParse, Token
from relsvm.data.examples import Sentence, SentencePair
from relsvm.errors import DataWarning, InputError, LimitError, MissingResourceError
from relsvm.kernels import FeatureKernel, PairKernel
from relsvm.presets import get_preset
from relsvm.sample import sample_path
from relsvm.svm.prepare import choose
from relsvm.text import DependencyLinker, linker_from_dict
from relsvm.text.dependency import distributed, linking, pipelines
from relsvm.text.encoder import WINDOW, load_encoder

GUITAR = ("A man is playing a guitar", "Nobody is playing")


def clause(subject, verb, negated=False):
    negation = [Token("pas", "pas", "ADV", 1, "advmod", "Polarity=Neg")] * negated
    words = Token(subject, subject, "NOUN", 1, "nsubj"), Token(verb, verb, "VERB", -1, "root")
    return DependencyParse((*words, *negation))


@pytest.fixture
def sentences(english_pipeline):
    X, y = read_examples(sample_path("sentences.csv"))
    return X[:16], y[:16]


def test_given_parses_need_no_pipeline():
    linker = DependencyLinker("fr")
    raw = SentencePair(clause("chat", "dort"), clause("chien", "dort", True), id="a", group="g")
    (pair,) = linker.fit_transform([raw])
    assert str(pair.text) == "(ROOT (root[1] (nsubj (NOUN chat)) (VERB[1] dort)))"
    assert tuple(pair.features) == linker.feature_names
    assert (pair.features["anchor_negated"], pair.features["hypothesis_anchored"]) == (1, 0.5)
    assert (pair.id, pair.group, pair.columns["text"]) == ("a", "g", "chat dort")
    assert linker.summary().endswith("lemmas alone, since the default encoder is English")


def test_a_lone_dependency_tree_gets_its_sentences_features():
    parse, linker = clause("chat", "dort"), DependencyLinker("fr")
    bare, parsed = linker.transform([Example({"dependency": parse.tree()}), Sentence(parse)])
    assert (bare.trees, bare.features) == (parsed.trees, parsed.features)
    assert parsed.features["text_words"] == pytest.approx(np.log(3), abs=1e-4)


def test_a_prepared_file_restores_its_linker(tmp_path):
    raw = SentencePair(clause("a", "b"), clause("a", "c"), features={"own": 2}, vectors=[[1, 2]])
    write_examples(tmp_path / "x.jsonl", DependencyLinker("fr").transform([raw]), [1])
    X, _ = read_examples(tmp_path / "x.jsonl")
    preset = get_preset(choose(X, "classification", "auto").preset, X)
    assert (preset.linker.language, X[0].features["own"]) == ("fr", 2)
    assert "vectors" in preset.kernel.terms()
    assert preset.linker.transform(X)[0] is X[0]


@pytest.mark.parametrize(
    ("example", "kind", "message"),
    [
        (Pair("(A a)", "(A a)"), InputError, "example 0: DependencyLinker needs sentences"),
        (SentencePair("a", 7), InputError, "example 0: a sentence is a string"),
        (SentencePair("a", "a" * 100_001), LimitError, "example 0: a text of 100,001"),
        (Sentence(clause("a", "b"), features={"text_words": 1}), InputError, "rename yours"),
    ],
)
def test_bad_examples_are_named(example, kind, message):
    with pytest.raises(kind, match=message):
        DependencyLinker("fr").transform([example])


def test_standardised_features_ignore_their_units():
    values = np.random.default_rng(0).normal(size=(9, 2))
    scores = (values - values.mean(axis=0)) / values.std(axis=0)
    X = [Example(features={"b": 1e6 * b + 5, "a": a, "same": 3}) for a, b in values]
    kernel = FeatureKernel(standardize=True)
    with pytest.raises(InputError, match="yet to learn"):
        kernel(X)
    kernel.adapt(X)
    assert kernel(X[:2], X) == pytest.approx(scores[:2] @ scores.T / 2)


def test_vectors_link_synonyms_but_not_numbers(english_pipeline):
    raw = [("The child bought $1.5bn of shares.", "The kid bought $15bn of shares.")]
    (linked,), (plain,) = (DependencyLinker(embeddings=e).transform(raw) for e in ("default", None))
    assert "(NOUN[1] kid)" in str(linked.hypothesis)
    assert "(NOUN kid)" in str(plain.hypothesis)
    assert linked.features["hypothesis_lone_numbers"] > 0


def test_dropping_a_word_weakens_a_statement_unless_it_is_denied(english_pipeline):
    raw = [(f"{word} old dogs bark.", f"{word} dogs bark.") for word in ("Some", "No", "All")]
    pairs = DependencyLinker().transform(raw)
    assert [pair.features["weaker_statement"] for pair in pairs] == [1, -1, -1]


def test_neither_batch_nor_threads_change_a_pair(sentences):
    X, linker = sentences[0][:8], DependencyLinker()
    with ThreadPoolExecutor(3) as pool:
        alone = [pair for (pair,) in pool.map(linker.transform, ([raw] for raw in X))]
    assert linker.transform(X) == alone


def test_each_sentence_is_parsed_once(english_pipeline, monkeypatch):
    parsed, parse = [], pipelines.Pipeline.parse
    monkeypatch.setattr(pipelines.Pipeline, "parse", lambda s, t: parsed.extend(t) or parse(s, t))
    monkeypatch.setattr(linking, "_EXAMPLES_AT_ONCE", 1)
    DependencyLinker(embeddings=None).transform([GUITAR, ("Rain.", "Snow."), GUITAR[::-1]])
    assert parsed == [*GUITAR, "Rain.", "Snow."]


def test_docs_and_untidy_strings_give_the_same_pair(english_pipeline):
    nlp = pipelines.load_pipeline("en_core_web_sm")._nlp
    untidy = ("\ufeffA man  is playing\ta guitar\n", "Nobody\u00a0is playing")
    raw = [GUITAR, tuple(map(nlp, GUITAR)), untidy, SentencePair("", "...")]
    clean, docs, tidied, empty = DependencyLinker().transform(raw)
    assert clean == docs == tidied
    assert not empty.placeholders


def test_a_long_text_is_read_in_windows(english_pipeline):
    encoder = load_encoder()
    (long,) = encoder.embed_texts([["rain"] * (2 * WINDOW + 50) + ["", "guitar"]])
    assert np.linalg.norm(long.words, axis=1) == pytest.approx([1] * (2 * WINDOW + 50) + [0, 1])
    guitar, rain = (own.words[0] for own in encoder.embed_texts([["guitar"], ["rain"]]))
    assert long.words[-1] @ guitar > long.words[-2 * WINDOW] @ guitar
    assert long.words[WINDOW] @ rain > long.words[WINDOW] @ guitar


@pytest.mark.parametrize(
    ("pipeline", "text", "hypothesis"),
    [
        ("de_core_news_sm", "Der Hund schläft im Garten.", "Der Hund schläft nicht."),
        ("zh_core_web_sm", "学生喜欢音乐。", "学生不喜欢音乐。"),
    ],
)
def test_other_languages(pipeline, text, hypothesis):
    pytest.importorskip(pipeline, reason="this spaCy pipeline is not installed")
    (pair,) = DependencyLinker(model=pipeline).transform([(text, hypothesis)])
    assert len(pair.placeholders) >= 2
    assert pair.features["one_negated"] == 1
    assert "sentence_cosine" not in pair.features


def test_the_wrong_language_is_noticed(english_pipeline):
    linker = DependencyLinker(embeddings=None)
    with pytest.warns(DataWarning, match="example 1 is not in Latin script"):
        linker.transform([GUITAR, ("学生喜欢音乐。", "学生")])
    with pytest.warns(DataWarning, match="does not look like English"):
        linker.transform([("Der Hund schläft in dem Garten.", "Ein Tier schläft.")] * 20)


def test_what_is_missing_comes_with_its_command(english_pipeline):
    with pytest.raises(MissingResourceError, match="`python -m spacy download fi_core_news_sm`"):
        DependencyLinker("fi").transform([GUITAR])
    with pytest.raises(MissingResourceError, match="'json' is not installed"):
        DependencyLinker(model="json").transform([GUITAR])
    with pytest.raises(InputError, match="no language 'german'"):
        DependencyLinker("german").transform([GUITAR])


def test_settings_are_restored_and_other_versions_warned_of(english_pipeline):
    settings = json.loads(json.dumps(DependencyLinker().fit([GUITAR]).to_dict()))
    linker = linker_from_dict(settings)
    assert pickle.loads(pickle.dumps(linker)).to_dict() == clone(linker).to_dict() == settings
    for name in ("pipeline_version", "encoder_version"):
        with pytest.warns(DataWarning, match="training examples were .* 0.1"):
            linker_from_dict(settings | {name: "0.1"}).transform([GUITAR])
    with pytest.raises(InputError, match="upgrade relsvm"):
        linker_from_dict(settings | {"version": 4})


@pytest.mark.parametrize("single", [False, True])
def test_a_saved_model_takes_raw_text(sentences, tmp_path, single):
    X, y = sentences
    X = [raw.hypothesis for raw in X] if single else X
    model = RelationalSVC.from_preset("rules").fit(X, y)
    model.save(tmp_path / "model.h5")
    with warnings.catch_warnings():
        warnings.simplefilter("error", DataWarning)
        decisions = load(tmp_path / "model.h5").decision_function(X)
    assert decisions == pytest.approx(model.decision_function(X))
    assert model.score(X, y) > 0.8


def test_the_exact_kernel_takes_its_pairs(sentences):
    assert np.diag(PairKernel()(DependencyLinker().transform(sentences[0]))) == pytest.approx(2)


def test_a_cluster_prepares_the_same_file(sentences, tmp_path, monkeypatch):
    dask = pytest.importorskip("distributed", reason="the extra relsvm[dask] is not installed")
    monkeypatch.setattr(distributed, "_EXAMPLES_PER_TASK", 3)
    write_examples(tmp_path / "raw.jsonl", *sentences)
    command = ["prepare", str(tmp_path / "raw.jsonl"), "--preset", "rules"]
    main([*command, str(tmp_path / "here.jsonl")])
    options = {"n_workers": 1, "threads_per_worker": 2, "dashboard_address": None}
    with dask.LocalCluster(processes=False, protocol="tcp", host="127.0.0.1", **options) as cluster:
        main([*command, str(tmp_path / "there.jsonl"), "--scheduler", cluster.scheduler_address])
    assert (tmp_path / "there.jsonl").read_text() == (tmp_path / "here.jsonl").read_text()


def test_a_span_is_a_sentence_of_its_own(english_pipeline):
    nlp = pipelines.load_pipeline("en_core_web_sm")._nlp
    texts = "A man is playing a guitar.", "Nobody is playing."
    spans = tuple(nlp(" ".join(texts)).sents)
    ours, theirs = DependencyLinker(embeddings=None).transform([spans, texts])
    assert (ours.trees, ours.features) == (theirs.trees, theirs.features)


def test_a_doc_without_universal_tags_is_refused():
    spacy = pytest.importorskip("spacy")
    parts = {"heads": [1, 1], "deps": ["nsubj", "ROOT"], "tags": ["NNS", "VBP"]}
    doc = spacy.tokens.Doc(spacy.blank("en").vocab, ["dogs", "bark"], **parts)
    with pytest.raises(InputError, match=r"example 0.* no universal part-of-speech tags"):
        DependencyLinker(embeddings=None).transform([(doc, doc)])
