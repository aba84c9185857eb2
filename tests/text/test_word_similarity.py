import itertools

import pytest
from nltk.corpus import wordnet as nltk_wordnet
from nltk.corpus import wordnet_ic

from relsvm.text.constituency import wordnet as wn
from relsvm.text.constituency.lexicon import STEM_LEXICON, load_lexicon
from relsvm.text.constituency.similarity import EntryIndex, similarity
from relsvm.text.constituency.spelling import idf, number, one_edit_apart

BY_SPELLING = [
    ("walked/v", "walks/v", 1),
    ("café/n", "cafe/n", 1),
    ("seven/n", "7/n", 1),
    ("1,200/n", "1200/n", 1),
    ("1.5/n", "15/n", 0),
    ("19875/n", "19876/n", 0),
    ("sept./n", "september/n", 1),
    ("%/n", "percent/n", 1),
    ("london-based/a", "london/n", 1),
    ("london/n", "london-based/a", 0.5),
    ("reykjavic/n", "reykjavik/n", 1),
    ("horse/n", "house/n", 0),
]
BY_WORDNET = [
    ("geese/n", "goose/n", 1),
    ("bought/v", "purchases/v", 1),
    ("destruction/n", "destroyed/v", 1),
    ("swedish/a", "sweden/n", 1),
    ("snores/v", "sleeps/v", 1),
    ("spaniel/n", "dog/n", 0.8),
    ("animal/n", "spaniel/n", 0),
    ("lyon/n", "france/n", 0.8),
    ("bakery/n", "bake/v", 0.6),
    ("paris/n", "london/n", 0),
    ("man/n", "woman/n", 0),
]


@pytest.fixture(scope="module")
def lexicon(wordnet_files):
    return load_lexicon(*wordnet_files)


def entries(lexicon, *words):
    return [lexicon.entry(*word.split("/")) for word in words]


@pytest.mark.parametrize(("text", "hypothesis", "expected"), BY_SPELLING)
def test_similarity_by_spelling(text, hypothesis, expected):
    assert similarity(*entries(STEM_LEXICON, text, hypothesis)) == expected


@pytest.mark.parametrize(("text", "hypothesis", "expected"), BY_SPELLING + BY_WORDNET)
def test_similarity_with_wordnet(lexicon, text, hypothesis, expected):
    assert similarity(*entries(lexicon, text, hypothesis)) == expected


def test_the_index_passes_over_no_similar_word(lexicon):
    words = [word for case in BY_SPELLING + BY_WORDNET for word in case[:2]] + ["cat/n", "boy/n"]
    for text, hypothesis in itertools.product(entries(lexicon, *words), repeat=2):
        index = EntryIndex([text], [hypothesis])
        assert index.most_similar(hypothesis)[0] == similarity(text, hypothesis)


def test_wordnet_reads_as_nltk_does(lexicon):
    try:
        counts = wordnet_ic.ic("ic-semcor.dat")
        nltk_wordnet.ensure_loaded()
    except (LookupError, OSError) as error:
        pytest.skip(f"NLTK cannot read this copy of WordNet: {type(error).__name__}")
    wordnet = lexicon.wordnet
    for form, category in [("axes", "n"), ("saw", "v"), ("bigger", "a"), ("well", "r")]:
        senses = [s for w in wordnet.lemmas(form, category) for s in wordnet.senses(w, category)]
        expected = nltk_wordnet.synsets(form, category)
        assert [offset for _, offset in senses] == [synset.offset() for synset in expected]
        for sense, synset in zip(senses, expected, strict=True):
            assert list(wordnet.synset(sense).words) == [w.lower() for w in synset.lemma_names()]
            above = {offset for _, offset in wordnet.closure(sense, wn.HYPERNYM, wn.INSTANCE_OF)}
            assert above == {s.offset() for path in synset.hypernym_paths() for s in path}

    senses = itertools.product(*(nltk_wordnet.synsets(w, "n")[:3] for w in ("dog", "cat")))
    expected = max(a.jcn_similarity(b, counts) for a, b in senses)
    assert 0.2 < expected < 0.8
    assert similarity(*entries(lexicon, "dog/n", "cat/n")) == pytest.approx(expected)


def test_spelling():
    assert [number(w) for w in ("2nd", "forty", "3.50", "b52", "²")] == [2, 40, 3.5, None, None]
    assert 0 < idf("the") < idf("house") < idf("lighthouse") < idf("zzyqx") == 1
    edits = [one_edit_apart("cart", w) for w in ("cat", "card", "chart", "crat", "ca")]
    assert edits == [True, True, True, False, False]
