import importlib
import pickle

import pytest

from relsvm import Pair
from relsvm.data.dependencies import DependencyParse, Token
from relsvm.data.examples import SentencePair
from relsvm.errors import DataWarning, InputError
from relsvm.presets import get_preset
from relsvm.text import DependencyLinker, Linker, linker_from_dict
from relsvm.text.constituency import charniak
from relsvm.text.dependency.language import Language


@pytest.mark.parametrize(
    ("text", "hypothesis", "same"),
    [
        ("1.5bn", "15bn", False),
        ("1.5BN", "15BN", False),
        ("3:30", "330", False),
        ("2-1", "21", False),
        ("1,500m", "1500m", True),
        ("1.5-bn", "1.5bn", True),
    ],
)
def test_the_marks_inside_a_number_count(text, hypothesis, same):
    (pair,) = Linker("stem").transform([Pair(f"(NP (CD {text}))", f"(NP (CD {hypothesis}))")])
    assert (pair.features["lexical"] == 1) == same


def test_version_1_links_as_it_did():
    settings = {"version": 1, "similarity": "stem", "prune": True, "parser": "charniak"}
    (pair,) = linker_from_dict(settings).transform([Pair("(NP (CD 1.5bn))", "(NP (CD 15bn))")])
    assert pair.features["lexical"] == 1
    assert pair.columns["linker"] == settings


@pytest.mark.parametrize(
    ("code", "common", "rarer"),
    [
        ("hr", "je", "kuća"),
        ("bs", "je", "kuća"),
        ("sr", "Је", "кућа"),
        ("no", "og", "hus"),
        ("nn", "og", "hus"),
        ("tl", "ang", "bahay"),
    ],
)
def test_version_3_finds_a_language_under_wordfreqs_code(code, common, rarer):
    old, new = Language(code, 2), Language(code, 3)
    assert new.rarity(common) < new.rarity(rarer) < 1
    assert new.is_rare("xqzzv") and not new.is_rare(rarer)
    assert old.rarity(common) == old.rarity(rarer) == 1


def test_pairs_of_version_2_keep_their_linker():
    words = DependencyParse((Token("pas", "pas", "NOUN", -1, "root"),))
    raw = [SentencePair(words, words)]
    for version in (2, 3):
        pairs = DependencyLinker("hr", version=version).transform(raw)
        assert DependencyLinker().suited_to(pairs).version == version
    assert DependencyLinker().version == 3
    with pytest.raises(InputError, match="1, 2 or 3"):
        DependencyLinker("hr", version=4).transform(raw)


def test_words_are_split_as_in_the_treebank_by_a_parser_that_stays_warm(parser_model, monkeypatch):
    linker = Linker("stem", prune=False, n_jobs=1)
    raw = SentencePair("O'Brien cannot pay £300 [sic].", "`` It's late ''", features={"own": 1})
    (pair,) = linker.transform([raw])
    assert " ".join(pair.text.words()) == "O'Brien can not pay £ 300 -LSB- sic -RSB- ."
    assert " ".join(pair.hypothesis.words()) == "`` It 's late ''"
    assert (pair.features["own"], pair.columns["text"]) == (1, raw.text)
    monkeypatch.delattr(charniak._Worker, "_launch")
    with pytest.warns(DataWarning, match="example 0 is not in Latin script"):
        linker.transform([("学生喜欢音乐", "It rains.")])


def test_trees_in_another_language_need_no_wordnet(tmp_path):
    chinese = Pair("(IP (NN 学生) (VV 唱歌))", "(IP (NN 学生))")
    assert Linker(resources=tmp_path).transform([chinese])[0].placeholders
    german = Pair("(S (ART Der) (NN Hund) (VVFIN schläft))", "(S (NN Hund) (VVFIN bellt))")
    assert get_preset("best", [german] * 30).linker.similarity == "stem"


def test_a_subclass_has_its_parents_preset():
    presets = [type("Own", (parent,), {})().preset for parent in (DependencyLinker, Linker)]
    assert presets == ["rules", None]


def test_pickles_of_version_0_2_find_the_linkers_classes():
    home = importlib.import_module(Linker.__module__)
    for name in ("Linker", "_UnsavedParser"):
        assert pickle.loads(f"crelsvm.text.linker\n{name}\n.".encode()) is getattr(home, name)


def test_relative_resources_are_found_from_elsewhere(wordnet_files, tmp_path, monkeypatch):
    folder = wordnet_files[0].parents[1]
    monkeypatch.chdir(folder.parent)
    fitted = Linker(resources=folder.name).fit()
    monkeypatch.chdir(tmp_path)
    assert fitted.transform([Pair("(NN sofa)", "(NN couch)")])[0].features["lexical"] == 1
