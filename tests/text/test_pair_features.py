import pytest

from relsvm.data.examples import Pair
from relsvm.text import Linker
from relsvm.text.constituency.spelling import idf

# A feature, a text, a hypothesis that sets it to 1, and one that leaves it 0.
CASES = [
    ("missing_name", "The ferry left Oslo.", "The ferry left Madrid.", "A ship left Oslo."),
    ("missing_number", "It has seven rooms.", "It has 8 rooms.", "It has 7 rooms."),
    ("negation", "The shop did not open.", "The shop opened.", "The shop never opened."),
    ("negation", "Nobody is singing.", "A man is singing.", "No man is singing."),
    ("negation", "The lake is not cold.", "The lake is cold.", "The lake isn't cold."),
    ("negation", "The bus left, but the tram did not move.", "The tram moved.", "The bus left."),
    ("modality", "The mill may close.", "The mill closed.", "The mill may close soon."),
    ("modality", "They refused to pay.", "They paid.", "They refused."),
    ("antonym", "The team won the match.", "The team lost the match.", "The team won."),
    (
        "swapped_roles",
        "The tenant sued the landlord.",
        "The tenant was sued by the landlord.",
        "The landlord was sued by the tenant.",
    ),
    ("changed_preposition", "We flew to Rome.", "We flew from Rome.", "They flew to Rome."),
    ("answer_type", "The mill opened in 1924.", "When did the mill open?", "Who opened the mill?"),
    ("answer_type", "The mill is in Norway.", "where is the mill", "Where it rains, mills turn."),
    ("answer_type", "It has 40 rooms.", "How many rooms has it?", "In what year was it built?"),
    ("answer_type", "The club plays tennis.", "What sport is played?", "What colour is the club?"),
    (
        "answer_type",
        "The mill opened in 1924 in Norway.",
        "When did the mill open? 1924",
        "When did the mill open? Norway",
    ),
    ("apposition", "Tin, a soft metal, melts in fire.", "Tin is a metal.", "Fire melts."),
    ("definition", "A yurt is a round tent.", "What is a yurt?", "What is a tent?"),
]


@pytest.fixture(scope="module")
def features(parser_model, wordnet_files, tmp_path_factory):
    pairs = [(text, hypothesis) for _, text, *hypotheses in CASES for hypothesis in hypotheses]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RELSVM_CACHE", str(tmp_path_factory.mktemp("cache")))
        linked = Linker().transform(pairs)
    return {sentences: pair.features for sentences, pair in zip(pairs, linked, strict=True)}


@pytest.mark.parametrize(("name", "text", "setting", "leaving"), CASES)
def test_a_feature_tells_two_hypotheses_apart(features, name, text, setting, leaving):
    assert (features[text, setting][name], features[text, leaving][name]) == (1, 0)


def test_all_features_lie_between_0_and_1(features):
    assert all(0 <= value <= 1 for scores in features.values() for value in scores.values())


def stem_features(text, hypothesis):
    return Linker("stem").transform([Pair(text, hypothesis)])[0].features


def test_the_lexical_score_is_a_weighted_mean_over_the_hypothesis():
    scores = stem_features("(NP (NNS kettles) (NN lid))", "(NP (DT a) (JJ new) (NN kettle))")
    kettle, new = idf("kettle") ** 0.5, idf("new") ** 0.5
    assert scores["lexical"] == pytest.approx(kettle / (kettle + new), abs=1e-6)


def test_structure_tells_a_kept_relation_from_a_stretched_one():
    text = "(S (NP (NNS owls)) (VP (VBP hunt) (NP (NP (NNS mice)) (PP (IN in) (NP (NNS barns))))))"
    kept = stem_features(text, "(S (NP (NNS owls)) (VP (VBP hunt) (NP (NNS mice))))")
    stretched = stem_features(text, "(S (NP (NNS owls)) (VP (VBP hunt) (NP (NNS barns))))")
    names = ("lexical", "kept_dependencies", "broken_dependencies", "stretch", "proximity")
    assert [kept[name] for name in names] == [1, 1, 0, 0, 1]
    expected = [1, 1 / 2, 1 / 3, 1 / 4, 2 / 3]
    assert [stretched[name] for name in names] == pytest.approx(expected, abs=1e-6)


def test_a_head_that_is_only_a_modifier_in_the_text():
    text = "(NP (NN school) (NN bus))"
    assert stem_features(text, "(NP (NN school))")["mere_modifiers"] == 0.5
    assert stem_features(text, "(NP (NN bus))")["mere_modifiers"] == 0


def test_the_window_holds_only_words_that_are_close():
    text = "(S (NN tin) (NN a) (NN b) (NN c) (NN lead) (NN zinc))"
    assert stem_features(text, "(S (NN tin) (NN lead))")["window"] == 0.5
    assert stem_features(text, "(S (NN zinc) (NN lead))")["window"] == 1


@pytest.mark.parametrize("text", ["", "(S (DT the))", "(NN dog)"])
@pytest.mark.parametrize("hypothesis", ["", "(S (. ?))", "(WP who)"])
def test_pairs_without_content_score_0(text, hypothesis):
    assert stem_features(text, hypothesis)["lexical"] == 0
