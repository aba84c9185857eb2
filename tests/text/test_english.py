"""Telling English from other languages. The texts are model-written."""

import warnings

import pytest

from relsvm import DependencyLinker, Example, Linker, RelationLinker, read_examples
from relsvm.errors import DataWarning, InputError
from relsvm.text import english
from relsvm.text.english import foreign_language

FOREIGN = {
    "de": "Ein Mann spielt Gitarre.|Die Katze schläft.|Kinder spielen im Park.|Es regnet heute.|"
    "Der Zug kommt spät.|Anna kauft Brot.|Das Haus ist alt.|Niemand singt.|Wir essen Pizza.|"
    "Peter fährt nach Berlin.",
    "es": "Un hombre toca la guitarra.|El gato duerme.|Los niños juegan.|Hoy llueve.|"
    "El tren llega tarde.|Ana compra pan.|La casa es vieja.|Nadie canta.|Comemos pizza.|"
    "Pedro va a Madrid.",
    "nl": "Een man speelt gitaar.|De kat is moe.|Het kind is in het park.|Het regent.|"
    "De trein is laat.|Anna koopt brood of kaas.|Het huis is oud.|Niemand zingt.|We eten pizza.|"
    "Peter is in Amsterdam.",
    "fr": "Un homme joue de la guitare.|Le chat dort.|On joue au parc.|Il pleut.|"
    "Le train arrive tard.|Anne achète du pain.|La maison est vieille.|Personne ne chante.|"
    "On mange une pizza.|Pierre va à Paris.",
    "ru": "Человек играет на гитаре.|Кошка не спит.|Это очень старый дом.|Сегодня идёт дождь.",
    "zh": "学生喜欢音乐。|我们不在家。|他是一个好人。",
    "": "Mwanamume anapiga gitaa nyumbani kwake jioni.|Watoto wanacheza mpira uwanjani kila siku.|"
    "Mvua inanyesha sana mjini leo asubuhi.|Treni imechelewa kufika kituoni tena leo.",
}
ENGLISH = {
    "keywords": "cheap flights london|python list sort|weather tomorrow|best pizza near me|"
    "nba scores|gmail login|covid symptoms|iphone 15 pro max case|usd eur|netflix",
    "headlines": "Macron meets Scholz in Berlin|Fed hikes rates|Real Madrid beat Sevilla|"
    "Los Angeles fires spread|Zelensky visits Rio de Janeiro|Van der Poel wins Paris-Roubaix",
    "products": "Samsung Galaxy S23 Ultra 256GB|De'Longhi Magnifica Evo espresso machine|"
    "La Roche-Posay Effaclar Duo 40ml|Nike Air Max 270|Eau de Parfum Dior Sauvage|"
    "Le Creuset casserole 24cm|Anker USB-C PowerCore|Sony WH-1000XM5|Bosch GSR 18V-55",
    "dishes": "chili con carne recipe|coq au vin slow cooker|pico de gallo|creme brulee torch|"
    "pasta alla norma|huevos rancheros|pain au chocolat calories|dulce de leche cake",
    "proteins": "MMP2 binds TIMP-2|Grb2 Sos Shc complex|p53 ubiquitination Mdm2|imatinib nilotinib|"
    "Ras activates Raf|acarbose abciximab adenosine|Smad phosphorylates Erk",
    "numbers": "1 2 3|4.5|…",
}


def pairs_of(texts):
    texts = texts.split("|")
    return list(zip(texts, texts[1:] + texts[:1], strict=True))


GERMAN = pairs_of(FOREIGN["de"])


@pytest.mark.parametrize("code", FOREIGN)
def test_training_stops_and_names_the_language(code):
    pairs = pairs_of(FOREIGN[code]) * (1 if code else 3)
    named = code or "CODE"
    with pytest.raises(InputError, match=f'--language {named} or language="{named}".*language en'):
        DependencyLinker().fit(pairs)


@pytest.mark.parametrize("kind", ENGLISH)
@pytest.mark.parametrize("times", [1, 100])
def test_english_without_its_common_words_passes(kind, times):
    assert foreign_language(ENGLISH[kind].split("|") * times) is None


def test_plain_english_needs_no_word_list(monkeypatch):
    monkeypatch.delattr(english, "_rarities")
    assert foreign_language(["The dog barks.", "A dog is loud."]) is None
    assert foreign_language([]) is None


@pytest.mark.parametrize(
    "name", ["sentences/banking_train.csv", "relations/AIMed-test.xml", "sick/SICK_trial.txt"]
)
def test_no_part_of_an_english_corpus_is_refused(data, name):
    texts = [example.text for example in read_examples(data / name)[0]]
    assert {foreign_language(texts[at : at + 5]) for at in range(0, len(texts), 5)} == {None}


def test_every_linker_and_kind_of_text_is_checked():
    sentences = [text for text, _ in GERMAN]
    marked = [f"<e1>Anna</e1>, <e2>Peter</e2>: {text}" for text in sentences]
    trees = [Example({"dependency": f"(ROOT (X {text}))"}) for text in sentences]
    for kind, X in [
        (Linker, GERMAN),
        (RelationLinker, marked),
        (DependencyLinker, sentences),
        (DependencyLinker, trees),
    ]:
        with pytest.raises(InputError, match="--language de"):
            kind().fit(X)


def test_insisting_quiets_training_but_not_prediction(english_pipeline):
    linker = DependencyLinker("en", embeddings=None)
    with warnings.catch_warnings():
        warnings.simplefilter("error", DataWarning)
        linker.fit_transform([*GERMAN, ("学生喜欢音乐。", "学生")])
    with pytest.warns(DataWarning, match="does not look like English"):
        linker.transform(GERMAN)


def test_the_settings_say_english_and_a_named_pipeline_states_it(english_pipeline):
    assert DependencyLinker().fit([("The dog barks.", "Dogs bark.")]).to_dict()["language"] == "en"
    assert DependencyLinker(model="en_core_web_sm").fit(GERMAN).to_dict()["language"] == "en"
