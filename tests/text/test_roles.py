"""Who did what, and the pairs that teach it. The sentences are model-written and model-labelled."""

import itertools
import pickle

import numpy as np
import pytest

from relsvm import DependencyLinker, RelationalSVC, RelationalSVR, load, tune, write_examples
from relsvm.cli import main
from relsvm.data.dependencies import DependencyParse, Token
from relsvm.data.examples import SentencePair
from relsvm.errors import DataWarning, InputError
from relsvm.kernels import RuleKernel
from relsvm.presets import get_preset
from relsvm.text.dependency.role_features import ROLE_FEATURES

BITE = "The dog bit the man."


def flags(pair):
    return {name for name in ROLE_FEATURES if pair.features[name]}


@pytest.mark.parametrize(
    ("text", "hypothesis", "expected"),
    [
        (BITE, "The man bit the dog.", {"roles_reversed"}),
        (BITE, "The man was bitten by the dog.", set()),
        (BITE, "The dog was bitten by the man.", {"roles_reversed"}),
        ("The cook that the farmer helped is tired.", "The farmer helped the cook.", set()),
        ("The pilot who fed the farmer is tired.", "The farmer fed the pilot.", {"roles_reversed"}),
        ("A girl chasing a goat is happy.", "A girl is chasing a goat.", set()),
        ("The cook and the nurse fed the goat.", "The nurse fed the goat.", set()),
        ("Smith, a nurse, fed the goat.", "A nurse fed the goat.", set()),
        ("The cook next to the nurse fed the goat.", "The nurse fed the goat.", {"role_replaced"}),
        ("The nurse painted in the kitchen.", "The nurse painted the kitchen.", {"role_missing"}),
        ("Ann met Tom.", "Tom met Ann.", set()),
        ("A man in a red hat reading a map.", "A man is reading a map.", set()),
        ("The baker failed to open the shop.", "The baker opened the shop.", {"under_doubt"}),
        ("If the goat escapes, we will worry.", "The goat escapes.", {"under_condition"}),
        ("Because the goat escaped, we worried.", "The goat escaped.", set()),
        ("She claims that the goat escaped.", "The goat escaped.", {"under_report"}),
        ("She regrets that the goat escaped.", "The goat escaped.", set()),
        ("Perhaps the goat escaped.", "The goat escaped.", {"under_doubt"}),
        ("Perhaps the goat escaped.", "Maybe the goat escaped.", set()),
    ],
)
def test_the_features_of_roles(english_pipeline, text, hypothesis, expected):
    assert flags(DependencyLinker(embeddings=None).transform([(text, hypothesis)])[0]) == expected


def test_roles_are_read_from_universal_dependencies():
    def clause(*words):
        verb = Token("mord", "mordre", "VERB", -1, "root")
        return DependencyParse((verb, *(Token(w, w, "NOUN", 0, label) for w, label in words)))

    text = clause(("chien", "nsubj"), ("homme", "obj"))
    same = clause(("homme", "nsubj:pass"), ("chien", "obl:agent"))
    other = clause(("chien", "nsubj:pass"), ("homme", "obl:agent"))
    linked = DependencyLinker("fr").transform([SentencePair(text, h) for h in (same, other)])
    assert list(map(flags, linked)) == [set(), {"roles_reversed"}]


ARREST, CHINESE_ARREST = "Die Polizei verhaftete den Mann.", "警察逮捕了小偷。"
# Each clause, then the same with its nouns swapped.
WORDINGS = {
    "de_core_news_sm": [
        (ARREST, "Der Mann verhaftete die Polizei."),
        ("Der Mann wurde von der Polizei verhaftet.", "Die Polizei wurde vom Mann verhaftet."),
        (
            "Der Mann ist von der Polizei verhaftet worden.",
            "Die Polizei ist von dem Mann verhaftet worden.",
        ),
        (
            "Der Mann muss von der Polizei verhaftet werden.",
            "Die Polizei muss von dem Mann verhaftet werden.",
        ),
    ],
    "zh_core_web_sm": [
        (CHINESE_ARREST, "小偷逮捕了警察。"),
        ("小偷被警察逮捕了。", "警察被小偷逮捕了。"),
        ("警察把小偷逮捕了。", "小偷把警察逮捕了。"),
    ],
}


def flags_of(text, hypothesis, language, **options):
    linker = DependencyLinker(language, embeddings=None, **options)
    return flags(linker.transform([SentencePair(text, hypothesis)])[0])


@pytest.mark.parametrize("pipeline", WORDINGS)
def test_roles_hold_from_any_voice_to_any_other(pipeline):
    pytest.importorskip(pipeline, reason="this spaCy pipeline is not installed")
    for (text, _), (same, swapped) in itertools.product(WORDINGS[pipeline], repeat=2):
        assert flags_of(text, same, pipeline[:2]) == set(), (text, same)
        assert "roles_reversed" in flags_of(text, swapped, pipeline[:2]), (text, swapped)


@pytest.mark.parametrize(
    ("text", "hypothesis", "expected"),
    [
        (ARREST, "Der Mann wurde verhaftet.", set()),
        (ARREST, "Die Polizei wurde verhaftet.", {"roles_reversed"}),
        (ARREST, "Der Mann ist verhaftet.", set()),
        ("Die Polizei hat den Mann verhaftet.", "Der Mann wurde verhaftet.", set()),
        ("Die Polizei hat den Mann verhaftet.", "Die Polizei wurde verhaftet.", {"roles_reversed"}),
        ("Der Mann wurde durch die Polizei verhaftet.", ARREST, set()),
        (ARREST, "Der Mann wurde durch die Polizei verhaftet.", set()),
        (ARREST, "Die Polizei wurde durch den Mann verhaftet.", {"roles_reversed"}),
        ("Der Mann ist zu verhaften.", "Man soll den Mann verhaften.", set()),
        ("Der Mann wurde verhaftet. Die Polizei schweigt.", ARREST, {"role_missing"}),
        ("Der Mann, den die Polizei verhaftet hat, schweigt.", ARREST, set()),
        ("Die Polizei versuchte, den Mann zu verhaften.", ARREST, set()),
        ("Der Koch öffnete den Laden.", "Der Laden öffnete.", set()),
        ("Der Koch traf den Bauern.", "Der Bauer traf den Koch.", set()),
        ("Eine Gruppe von Kindern singt.", "Kinder singen.", set()),
        ("Der Koch singt und der Bauer lacht.", "Der Bauer singt.", {"role_replaced"}),
        (CHINESE_ARREST, "小偷被逮捕了。", set()),
        (CHINESE_ARREST, "警察被逮捕了。", {"roles_reversed"}),
        ("孩子吃了苹果。", "苹果吃了。", set()),
    ],
)
def test_roles_in_german_and_chinese(text, hypothesis, expected):
    pipeline = "zh_core_web_sm" if text.endswith("。") else "de_core_news_sm"
    pytest.importorskip(pipeline, reason="this spaCy pipeline is not installed")
    assert flags_of(text, hypothesis, pipeline[:2]) == expected


def dog_bites_cat():
    return bite("dog/nsubj cat/obj", "VerbForm=Fin")


def bite(dependents, morphology="Tense=Past|VerbForm=Part"):
    """A verb and its dependents, each as lemma/relation or lemma/relation/preposition."""
    tokens = [Token("bite", "bite", "VERB", -1, "root", morphology)]
    for dependent in dependents.split():
        lemma, relation, *prepositions = dependent.split("/")
        tag = {"aux": "AUX", "exp": "PRON"}.get(relation[:3], "NOUN")
        tokens.append(Token(lemma, lemma, tag, 0, relation))
        tokens += [Token(word, word, "ADP", len(tokens) - 1, "case") for word in prepositions]
    return DependencyParse(tuple(tokens))


@pytest.mark.parametrize(
    ("language", "dependents", "morphology"),
    [
        ("es", "{patient}/nsubj ser/aux {agent}/obj/por", "VerbForm=Part"),
        ("es", "{patient}/nsubj haber/aux ser/aux {agent}/obl/por", "VerbForm=Part"),
        ("es", "{agent}/nsubj haber/aux {patient}/obj/a", "VerbForm=Part"),
        ("ca", "{patient}/nsubj anar/aux ser/aux {agent}/obj/per", "VerbForm=Part"),
        ("pt", "{patient}/nsubj ser/aux {agent}/obl/pelo", "VerbForm=Part"),
        ("it", "{patient}/nsubj essere/aux:pass {agent}/obl/dal", "VerbForm=Part"),
        ("fr", "{agent}/nsubj avoir/aux:tense {patient}/obj", "VerbForm=Part"),
        ("nl", "{patient}/nsubj worden/aux {agent}/obl/door", "VerbForm=Part"),
        ("sv", "{patient}/nsubj {agent}/obl/av", "VerbForm=Fin|Voice=Pass"),
        ("ru", "{patient}/nsubj быть/aux {agent}/obl", "VerbForm=Part|Voice=Pass"),
    ],
)
def test_a_voice_is_read_without_the_labels_of_a_passive(language, dependents, morphology):
    same = bite(dependents.format(agent="dog", patient="cat"), morphology)
    swapped = bite(dependents.format(agent="cat", patient="dog"), morphology)
    assert flags_of(dog_bites_cat(), same, language) == set()
    assert flags_of(same, dog_bites_cat(), language) == set()
    assert flags_of(dog_bites_cat(), swapped, language) == {"roles_reversed"}
    assert "roles_reversed" in flags_of(swapped, dog_bites_cat(), language)


@pytest.mark.parametrize(
    ("language", "dependents", "morphology"),
    [
        ("it", "cat/nsubj essere/aux dog/obl/dal", "VerbForm=Part"),
        ("fr", "cat/nsubj être/aux dog/obl/par", "VerbForm=Part"),
        ("es", "cat/nsubj ser/aux dog/obj/por", ""),
        ("es", "se/expl:pass cat/nsubj", "VerbForm=Fin"),
        ("es", "cat/obj/a dog/obl/con", "VerbForm=Fin"),
        ("ja", "cat/nsubj dog/obj れる/aux", ""),
    ],
)
def test_a_role_that_cannot_be_read_is_not_flagged(language, dependents, morphology):
    unclear = bite(dependents, morphology)
    assert flags_of(dog_bites_cat(), unclear, language) == set()
    assert flags_of(unclear, dog_bites_cat(), language) == set()


def test_version_2_keeps_its_reading_of_a_passive():
    passive = bite("cat/nsubj ser/aux")
    assert flags_of(dog_bites_cat(), passive, "es", version=2) == {"roles_reversed"}


def test_version_1_has_neither_roles_nor_vectors_nor_their_terms(english_pipeline):
    old, new = (DependencyLinker(version=v).transform([(BITE, "A dog bit.")])[0] for v in (1, 2))
    assert (old.trees, old.vectors) == (new.trees, ())
    assert old.features == {n: v for n, v in new.features.items() if n not in ROLE_FEATURES}
    assert get_preset("rules", [old]).kernel.terms()["rules"] == 0.35 * RuleKernel()
    assert list(get_preset("rules", [old]).kernel.terms()) == ["rules", "features", "interactions"]
    assert list(get_preset("rules", [new]).kernel.terms())[3:] == ["roles", "changes", "sentences"]
    assert RelationalSVC(linker=DependencyLinker()).plan([old]).examples == [old]
    unversioned = DependencyLinker()
    del vars(unversioned)["version"]
    assert pickle.loads(pickle.dumps(unversioned)).version == 1


@pytest.mark.parametrize("embeddings", ["default", "static"])
def test_vectors_are_small_and_do_not_depend_on_the_batch(english_pipeline, embeddings, tmp_path):
    raw = [(BITE, "An animal bit someone."), ("It rains in Graz.", "It pours."), (BITE, BITE)]
    linker = DependencyLinker(embeddings=embeddings)
    together = linker.transform(raw)
    assert together == [linker.transform([pair])[0] for pair in raw]
    assert together[0].vector_names == ("changes", "sentences")
    assert not together[2].vectors[0].values.any()
    paths = tmp_path / "with.jsonl", tmp_path / "without.jsonl"
    for path, pair in zip(paths, (together[0], together[0].replace(vectors=())), strict=True):
        write_examples(path, [pair], [1])
    assert 1000 < paths[0].stat().st_size - paths[1].stat().st_size <= 2500


def test_static_vectors_link_synonyms_but_not_any_two_words(english_pipeline):
    linker = DependencyLinker(embeddings="static")
    pairs = linker.transform([("A sofa.", "A couch."), ("A sofa.", "A volcano.")])
    assert [len(pair.placeholders) for pair in pairs] == [1, 0]


@pytest.fixture(scope="module")
def corpus(english_pipeline):
    """No pair of it turns on roles."""
    nouns = ["cook", "nurse", "farmer", "girl", "pilot", "goat", "horse"]
    verbs = itertools.cycle(["pushing", "watching", "carrying", "pulling", "washing"])
    X, y = [], []
    for (first, second), verb in zip(itertools.permutations(nouns, 2), verbs, strict=False):
        text = f"A tall {first} is {verb} a {second} near a barn."
        X += [(text, f"A {first} is {verb} a {second}."), (text, f"A {first} is rich.")]
        X += [(text, f"Nobody is {verb} a {second}.")]
        y += ["entailment", "neutral", "contradiction"]
    return DependencyLinker().transform(X), np.array(y)


def test_derived_pairs_teach_roles_and_are_marked(corpus, tmp_path):
    X, y = corpus
    asked = [("A boy is feeding a cat.", "A cat is feeding a boy.")]
    asked += [("A boy is feeding a cat.", "A cat is being fed by a boy.")]
    assert RelationalSVC(derived=False).fit(X, y).predict(asked)[0] == "entailment"
    RelationalSVC().fit(X, y).save(tmp_path / "m.h5", sentences=True)
    model = load(tmp_path / "m.h5")
    assert model.predict(asked).tolist() == ["neutral", "entailment"]
    explanation = model.explain(asked[0])
    assert next(s.name for s in explanation.shares if s.value is not None) == "roles_reversed"
    assert explanation.supports[0].name.startswith("id derived from number ")
    assert model.support_.max() < len(X)


def test_derived_pairs_teach_that_a_negated_sentence_entails_itself(corpus):
    derived = RelationalSVC().plan(*corpus).derived_pairs
    copies = [own for own in derived if own.pair.columns["derived"] == "the same negation"]
    assert copies and {own.label for own in copies} == {"entailment"}
    assert all(own.pair.features["both_negated"] for own in copies)


def test_derived_pairs_do_not_depend_on_the_order_of_the_examples(corpus):
    X, y = corpus
    first, second = (
        [(own.pair.trees, own.label) for own in RelationalSVC().plan(*data).derived_pairs]
        for data in ((X, y), (X[::-1], y[::-1]))
    )
    assert first == second and {label for _, label in first} == {"entailment", "neutral"}


def test_a_fold_learns_nothing_from_what_a_held_out_sentence_gave(corpus):
    X, y = corpus
    model = RelationalSVC(RuleKernel(paths=True), preset="rules", tol=1e-9)
    plan = model.plan(X, y)
    held = np.unique([own.source for own in plan.derived_pairs])[::2]
    trained = np.setdiff1d(np.arange(len(X)), held)
    values, _ = model.cross_decide(plan, y, [(trained, held)])
    alone = model.fit(plan.part(trained), y[trained])
    assert values.shape == (1, len(X), 3)
    assert values[0, held] == pytest.approx(alone.decision_function([X[at] for at in held]), 1e-5)
    assert tune(RelationalSVC(), X, y, {"C": [1]}, folds=2).best.examples == len(X)


def test_a_sentence_of_weight_0_teaches_nothing(corpus):
    X, y = corpus
    plan, weights = RelationalSVC().plan(X, y), np.ones(len(X))
    weights[[own.source for own in plan.derived_pairs]] = 0
    model = RelationalSVC().fit(plan, y, weights)
    assert not any("derived" in pair.columns for pair in model.support_vectors_)


def test_labels_that_may_mean_something_else_get_no_derived_pairs_unasked(corpus):
    X, y = corpus
    plan = RelationalSVC().plan(X, y == "entailment")
    assert "derived pairs 0: the labels are not plainly those of entailment" in plan.summary()
    asked = RelationalSVC(derived=True).plan(X, y == "entailment").derived_pairs
    assert {own.label for own in asked} == {True, False}
    with pytest.raises(InputError, match="derived pairs cannot be made, since the labels"):
        RelationalSVC(derived=True).fit(X, np.arange(len(X)) % 4)
    assert not RelationalSVR().plan(X).derived_pairs


def test_the_summary_counts_derived_pairs_and_one_option_stops_them(corpus, tmp_path, capsys):
    X, y = corpus
    write_examples(tmp_path / "x.jsonl", X, y)
    command = ["train", str(tmp_path / "x.jsonl"), str(tmp_path / "m.h5")]
    count = len(RelationalSVC().plan(X, y).derived_pairs)
    assert not main(command) and count > 20
    said = capsys.readouterr().err
    assert f"derived pairs {count}: the preset's" in said
    assert f"support vectors of {len(X)} examples and {count} derived pairs, trained" in said
    assert not main([*command, "--set", "derived=false"])
    assert "derived pairs 0: as given" in capsys.readouterr().err


@pytest.mark.parametrize("kind", ["single", "no encoder", "version 1", "own vectors"])
def test_the_presets_kernel_serves_data_that_lacks_what_a_term_reads(corpus, kind):
    X, y = [(e.columns["text"], e.columns["hypothesis"]) for e in corpus[0][:9]], corpus[1][:9]
    linker = DependencyLinker(version=1 if kind == "version 1" else 3)
    linker.embeddings = None if kind == "no encoder" else "default"
    X = [hypothesis for _, hypothesis in X] if kind == "single" else X
    if kind == "own vectors":
        X = [pair.replace(vectors=[[at % 3, 1]]) for at, pair in enumerate(corpus[0][:9])]
    model = RelationalSVC.from_preset("rules", linker=linker, kernel__rules__weight=2).fit(X, y)
    later = {"no encoder": ["roles"], "own vectors": ["roles", "vectors"]}
    assert list(model.kernel_.terms())[3:] == later.get(kind, [])
    assert model.score(X, y) == 1


@pytest.mark.parametrize(
    "change", [{"vectors": [[1, 2]]}, {"vectors": ()}, {"features": {"own": 1.0}}]
)
def test_pairs_whose_features_or_vectors_were_changed_get_no_derived_pairs(corpus, change):
    plan = RelationalSVC().plan([pair.replace(**change) for pair in corpus[0]], corpus[1])
    assert "derived pairs 0: they would have other features or vectors" in plan.summary()


def test_a_plan_without_the_labels_or_for_others_says_so(corpus):
    X, y = corpus
    assert "derived pairs 0: the labels were not given" in RelationalSVC().plan(X).summary()
    with pytest.raises(InputError, match="derived pairs have the class 'entailment', which y"):
        RelationalSVC().fit(RelationalSVC().plan(X, y), y == "neutral")


@pytest.mark.parametrize(("before", "after"), [("default", "static"), ("static", "default")])
def test_a_change_between_static_and_contextual_vectors_is_warned_of(
    english_pipeline, before, after
):
    linker = DependencyLinker(embeddings=before).fit([(BITE, BITE)]).set_params(embeddings=after)
    with pytest.warns(DataWarning, match=f"and these {after.replace('default', 'contextual')} "):
        linker.transform([(BITE, BITE)])
