"""Negations in each language. The sentences and their counts are model-written.

``PARSED`` has what spaCy's pipelines gave for them: the medium ones, and the large one for Russian.
"""

import re
import warnings

import pytest

from relsvm import Example, read_examples
from relsvm.data.dependencies import DEPENDENCY, DependencyParse, Token
from relsvm.errors import DataWarning
from relsvm.text import DependencyLinker
from relsvm.text.dependency.language import Language
from relsvm.text.dependency.linking import with_features

# A language, a count, and form/tag/head/relation, with ! for Polarity=Neg and ? for PronType=Neg.
PARSED = """
fr 1 Le/DET/1/det chien/NOUN/3/nsubj ne/ADV/3/advmod! dort/VERB/-1/ROOT pas/ADV/3/advmod!
fr 1 Il/PRON/2/expl:subj n'/ADV/2/advmod! aime/VERB/-1/ROOT pas/ADV/2/advmod! le/DET/5/det
  thé/NOUN/2/obj
fr 1 Personne/NOUN/2/nsubj ne/ADV/2/advmod! dort/VERB/-1/ROOT
fr 1 Il/PRON/2/expl:subj ne/ADV/2/advmod! dit/VERB/-1/ROOT jamais/ADV/2/advmod! rien/PRON/2/obj
fr 0 Il/PRON/2/expl:subj ne/ADV/2/advmod! mange/VERB/-1/ROOT que/SCONJ/5/mark du/ADP/5/case
  pain/NOUN/2/obj
fr 0 Une/DET/1/det personne/NOUN/2/nsubj fait/VERB/-1/ROOT un/DET/4/det pas/ADV/2/obj de/ADP/2/punct
  plus/ADV/5/fixed
fr 1 Il/PRON/2/expl:subj ne/ADV/2/advmod! fume/VERB/-1/ROOT plus/ADV/2/advmod!
fr 2 Il/PRON/2/expl:subj ne/ADV/2/advmod! dort/VERB/-1/ROOT pas/ADV/2/advmod! et/CCONJ/7/cc
  elle/PRON/7/nsubj ne/ADV/7/advmod! mange/VERB/2/conj pas/ADV/7/advmod!
fr 1 Je/PRON/1/nsubj sais/VERB/-1/ROOT pas/ADV/1/advmod!
fr 0 Il/PRON/3/expl:subj est/AUX/3/cop plus/ADV/3/advmod grand/ADJ/-1/ROOT que/SCONJ/5/mark
  moi/PRON/3/dep
fr 1 Personne/NOUN/2/nsubj ne/ADV/2/advmod! pense/VERB/-1/ROOT que/SCONJ/2/advmod c'/PRON/3/dep
  est/VERB/4/fixed vrai/ADJ/4/fixed
fr 2 Il/PRON/2/nsubj ne/ADV/2/advmod! sort/VERB/-1/ROOT jamais/ADV/2/advmod! sans/ADP/6/case
  son/DET/6/det chien/NOUN/2/obl:arg
es 1 Nadie/PRON/1/nsubj? duerme/VERB/-1/ROOT
es 1 Nunca/ADV/1/advmod come/VERB/-1/ROOT carne/NOUN/1/obj
es 1 No/ADV/1/advmod! vi/VERB/-1/ROOT nunca/ADV/1/advmod a/ADP/4/case nadie/PRON/1/obj?
es 2 Juan/PROPN/2/nsubj no/ADV/2/advmod! duerme/VERB/-1/ROOT y/CCONJ/6/cc María/PROPN/6/nsubj
  no/ADV/6/advmod! come/NOUN/2/conj
es 1 No/ADV/1/advmod! quiero/VERB/-1/ROOT ver/VERB/1/xcomp a/ADP/4/case nadie/PRON/2/obj?
es 2 Nadie/PRON/1/nsubj? sale/VERB/-1/ROOT sin/ADP/3/case permiso/NOUN/1/obl
es 1 Se/PRON/1/expl:pv fue/VERB/-1/ROOT sin/ADP/3/mark decir/VERB/1/advcl nada/PRON/3/obj?
es 2 Juan/PROPN/2/nsubj no/ADV/2/advmod! vino/VERB/-1/ROOT y/CCONJ/6/cc nadie/PRON/6/nsubj?
  lo/PRON/6/obj llamó/VERB/2/conj
it 1 Non/ADV/1/advmod? mangia/VERB/-1/ROOT mai/ADV/3/advmod carne/NOUN/1/xcomp
it 0 Hai/AUX/2/aux mai/ADV/2/advmod visto/VERB/-1/ROOT Roma/PROPN/2/obj
it 1 Nessuno/PRON/2/nsubj ha/AUX/2/aux detto/VERB/-1/ROOT niente/PRON/2/obj
it 2 Non/ADV/1/advmod? piove/VERB/-1/ROOT e/CCONJ/4/cc nessuno/PRON/4/nsubj ha/VERB/5/aux
  freddo/ADJ/1/conj
pt 0 O/DET/1/det cão/NOUN/2/nsubj dorme/VERB/-1/ROOT no/ADP/4/case jardim/NOUN/2/obl
pt 1 Não/ADV/1/advmod! vi/VERB/-1/ROOT nada/PRON/1/obj
pt 1 Ele/PRON/2/nsubj não/ADV/2/advmod! bebe/VERB/-1/ROOT nem/CCONJ/4/cc chá/NOUN/2/obj
  nem/CCONJ/6/cc café/NOUN/4/conj
pt 2 Não/ADV/1/advmod! chove/VERB/-1/ROOT e/CCONJ/4/cc ninguém/PRON/4/nsubj tem/VERB/1/conj
  frio/NOUN/4/obj
ca 1 Ningú/PRON/2/nsubj no/ADV/2/advmod! dorm/ADJ/-1/ROOT
ca 0 El/DET/1/det cap/NOUN/2/nsubj va/VERB/-1/ROOT cap/NOUN/5/case a/ADP/3/fixed casa/NOUN/2/obl
ca 1 Mai/ADV/1/advmod menja/VERB/-1/ROOT carn/NOUN/1/obj
ro 1 Nimeni/PRON/2/nsubj? nu/PART/2/advmod! doarme/AUX/-1/ROOT
ro 1 N-/PART/2/advmod! am/AUX/2/aux văzut/VERB/-1/ROOT nimic/PRON/2/obj?
ro 0 El/PRON/2/nsubj ne/PRON/2/iobj vede/AUX/-1/ROOT
el 1 Κανείς/PRON/2/nsubj:pass δεν/PART/2/advmod κοιμάται/VERB/-1/ROOT
el 0 Έχεις/AUX/1/aux πάει/VERB/-1/ROOT ποτέ/ADV/1/advmod στη/ADP/4/case Ρώμη/PROPN/1/obl
el 1 Δεν/PART/1/advmod πίνει/VERB/-1/ROOT ούτε/CCONJ/3/cc τσάι/NOUN/1/obj ούτε/CCONJ/5/cc
  καφέ/NOUN/3/conj
pl 1 Nikt/PRON/4/nsubj? nigdy/ADV/4/advmod? nic/PRON/4/obj? nie/PART/4/advmod:neg! mówi/VERB/-1/ROOT
pl 0 Czekam/VERB/-1/ROOT na/ADP/2/case nie/PRON/0/obl:arg
pl 1 Nie/PART/1/advmod:neg! chcę/VERB/-1/ROOT nikogo/PRON/3/obj? widzieć/VERB/1/xcomp
ru 1 У/ADP/1/case меня/PRON/2/obl нет/VERB/-1/ROOT книги/NOUN/2/nsubj
ru 2 Иван/PROPN/2/nsubj не/PART/2/advmod! спит/VERB/-1/ROOT ,/PUNCT/7/punct а/CCONJ/7/cc
  Мария/PROPN/7/nsubj не/PART/7/advmod! ест/VERB/2/conj
ru 1 Он/PRON/2/nsubj не/PART/2/advmod! пьёт/VERB/-1/ROOT ни/CCONJ/4/cc! чая/NOUN/2/obj
  ,/PUNCT/7/punct ни/CCONJ/7/cc! кофе/NOUN/4/conj
hr 1 Nisam/AUX/2/aux ništa/PRON/2/obj? vidio/VERB/-1/ROOT
hr 1 Nemam/VERB/-1/ROOT knjigu/NOUN/0/obj
hr 2 Ivan/PROPN/2/nsubj ne/PART/2/advmod! spava/VERB/-1/ROOT ,/PUNCT/7/punct a/CCONJ/7/cc
  Marija/PROPN/7/nsubj nije/AUX/7/aux! jela/NOUN/2/conj
sl 1 Nisem/AUX/1/aux! videl/VERB/-1/ROOT ničesar/PRON/1/obj?
sl 1 Noče/VERB/-1/ROOT! priti/VERB/0/xcomp
sl 1 Nihče/PRON/2/nsubj? ni/AUX/2/aux! prišel/VERB/-1/ROOT
mk 1 Тој/PRON/3/nsubj никогаш/ADV/3/pozv не/VERB/3/neg јаде/VERB/-1/ROOT месо/NOUN/3/dobj
mk 1 Немам/PROPN/-1/ROOT книга/NOUN/0/dobj
lt 1 Niekas/PRON/1/nsubj? nemiega/VERB/-1/ROOT!
lt 0 Jis/PRON/1/nsubj neša/VERB/-1/ROOT knygą/NOUN/1/obj
lt 2 Jonas/PROPN/1/nsubj nemiega/VERB/-1/ROOT ,/PUNCT/5/punct o/CCONJ/5/cc Marija/PROPN/5/nsubj
  nevalgo/VERB/1/conj!
lt 0 Neseniai/ADV/2/advmod jis/PRON/2/nsubj nusipirko/VERB/-1/ROOT namą/NOUN/2/obj
nl 1 De/DET/1/det hond/NOUN/2/nsubj slaapt/VERB/-1/ROOT niet/ADV/2/advmod
nl 1 Ik/PRON/1/nsubj heb/VERB/-1/ROOT geen/DET/3/det boek/NOUN/1/obj
nl 1 Hij/PRON/1/nsubj drinkt/VERB/-1/ROOT noch/CCONJ/3/cc thee/NOUN/1/conj noch/CCONJ/5/cc
  koffie/NOUN/3/conj
da 1 Hunden/NOUN/1/nsubj sover/VERB/-1/ROOT ikke/ADV/1/advmod
da 1 Han/PRON/1/nsubj går/VERB/-1/ROOT uden/ADP/3/case hunden/NOUN/1/obl
da 0 Han/PRON/1/nsubj står/VERB/-1/ROOT uden/ADV/1/advmod:lmod for/ADP/4/case huset/NOUN/2/obl
nb 1 Han/PRON/1/nsubj spiser/VERB/-1/ROOT aldri/ADV/1/advmod kjøtt/NOUN/1/obj
nb 1 Jeg/PRON/1/nsubj ser/VERB/-1/ROOT ingenting/PRON/1/obj!?
sv 1 Han/PRON/1/nsubj går/VERB/-1/ROOT utan/ADP/3/case hunden/NOUN/1/obl
sv 1 Han/PRON/1/nsubj dricker/VERB/-1/ROOT inte/PART/1/advmod! te/NOUN/1/obj utan/ADP/5/cc
  kaffe/NOUN/3/conj
fi 1 Hän/PRON/1/nsubj lähti/VERB/-1/ROOT ilman/ADP/3/case koiraa/NOUN/1/obl
fi 0 Ilman/NOUN/1/nmod:poss lämpötila/NOUN/2/nsubj nousee/VERB/-1/ROOT
fi 1 Hän/PRON/1/nsubj sanoi/VERB/-1/ROOT ,/PUNCT/6/punct ett/SCONJ/6/mark! ei/SCONJ/6/mark!
  koira/NOUN/6/nsubj nuku/VERB/1/ccomp
ja 1 彼/PRON/5/nsubj は/ADP/0/case 決して/ADV/5/advmod 肉/NOUN/5/obj を/ADP/3/case
  食べ/VERB/-1/ROOT ませ/AUX/5/aux ん/AUX/5/aux!
ja 1 お/NOUN/1/compound 金/NOUN/3/nsubj が/ADP/1/case ない/ADJ/-1/ROOT
ja 0 この/DET/1/det 道/NOUN/3/nsubj は/ADP/1/case 危ない/ADJ/8/advcl し/SCONJ/3/mark
  、/PUNCT/3/punct 人/NOUN/8/nsubj が/ADP/6/case 少ない/ADJ/-1/ROOT
ja 0 行か/VERB/-1/ROOT なけれ/AUX/0/aux! ば/SCONJ/1/fixed なら/VERB/1/fixed ない/AUX/1/fixed!
ja 0 彼/PRON/2/nsubj は/ADP/0/case 来る/VERB/-1/ROOT か/PART/2/mark も/ADP/3/fixed
  しれ/VERB/3/fixed ない/AUX/3/fixed!
ja 0 行か/VERB/-1/ROOT なけれ/AUX/0/aux! ば/SCONJ/1/fixed なり/VERB/1/fixed ませ/AUX/0/aux
  ん/AUX/0/aux!
ko 1 개가/NOUN/1/nsubj 자지/VERB/-1/ROOT 않는다/AUX/1/aux
ko 1 개가/NOUN/2/nsubj 안/ADV/2/advmod 잔다/VERB/-1/ROOT
ko 1 그는/PRON/2/dislocated 학생이/NOUN/2/csubj 아니다/ADJ/-1/ROOT
ko 0 그는/PRON/3/dislocated 집/NOUN/2/compound 안에/ADV/3/obl 있다/ADJ/-1/ROOT
ko 2 철수는/NOUN/4/dislocated 자지/VERB/-1/ROOT 않고/CCONJ/1/aux 영희는/NOUN/4/dislocated
  먹지/VERB/1/conj 않는다/AUX/4/aux
ko 0 커피/NOUN/1/dep 아니면/SCONJ/3/xcomp 차를/NOUN/3/obj 주세요/VERB/-1/ROOT
"""
CASES = [case.split(maxsplit=2) for case in re.split(r"\n(?! )", PARSED.strip())]
NE_PAS = "ne/ADV/1/advmod! dort/VERB/-1/ROOT pas/ADV/1/advmod!"


def parse(words):
    def token(form, pos, head, relation):
        marks = ["Polarity=Neg"] * ("!" in relation) + ["PronType=Neg"] * ("?" in relation)
        return Token(form, form, pos, int(head), relation.rstrip("!?"), "|".join(marks))

    return DependencyParse(tuple(token(*word.split("/")) for word in words.split()))


def linked(sentence, language, **options):
    linker = DependencyLinker(language, embeddings=None, **options)
    return linker.transform([(sentence, sentence)])[0]


def count(sentence, language, **options):
    return linked(sentence, language, **options).features["text_negations"]


@pytest.mark.parametrize(("language", "expected", "words"), CASES, ids=[c[0] for c in CASES])
def test_counts(language, expected, words):
    assert count(parse(words), language) == int(expected), words


@pytest.mark.parametrize(
    ("pipeline", "by_count"),
    [
        ("en_core_web_sm", ["He sleeps.", "Nobody sleeps.|He left without it.|He never eats."]),
        ("de_core_news_sm", ["Er schläft.", "Er schläft nicht.|Ich sehe niemanden."]),
        (
            "zh_core_web_sm",
            [
                "这本书不错。|他非常高兴。|你是不是学生？|你去不去？|未来很美好。|别的学生来了。",
                "他不是学生。|这不是我的书。|他从不吃肉。|我们无法完成工作。|他不能来，不过我可以。",
                "他不喝茶，我也不喝咖啡。",
            ],
        ),
    ],
)
def test_counts_on_a_pipeline(pipeline, by_count):
    pytest.importorskip(pipeline, reason="this spaCy pipeline is not installed")
    expected = {text: n for n, texts in enumerate(by_count) for text in texts.split("|")}
    assert {text: count(text, pipeline[:2]) for text in expected} == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No. 1 is here.", 0),
        ("She is the no. 5 seed.", 0),
        ("He lives at No 10 now.", 0),
        ("No 10 said that taxes rise.", 0),
        ("The no 1 seed lost.", 0),
        ("No 2 snowflakes are alike.", 1),
        ("There are no 5 star hotels.", 1),
        ("He not only sings but also dances.", 0),
        ("Not only did he sing, he danced.", 0),
        ("It isn't just big but also fast.", 0),
        ("It is not merely late, it does not work.", 1),
        ("The verdict is not just, but it is final.", 1),
        ("You can't just leave, but you can ask.", 1),
    ],
)
def test_english_idioms(english_pipeline, text, expected):
    assert count(text, "en") == expected


def unparsed(text):
    """Each word is an adverb, so that it is a content word unless it is a negative one."""
    return parse(" ".join(f"{word}/ADV/-1/dep" for word in text.split()))


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("ca", "no només canta", 0),
        ("da", "ikke kun te", 0),
        ("de", "nicht nur Tee", 0),
        ("de", "nicht allein , sondern auch mit Anna", 1),
        ("el", "όχι μόνο τσάι", 0),
        ("es", "no solo canta", 0),
        ("es", "no es solo grande sino también rápido", 0),
        ("es", "no vive solo sino con Ana", 1),
        ("es", "no solo no come", 1),
        ("es", "el No . 1", 0),
        ("es", "no 5 sino 6", 1),
        ("fi", "ei vain teetä", 0),
        ("fr", "il ne boit pas seulement du thé", 0),
        ("hr", "ne samo čaj", 0),
        ("it", "non solo canta", 0),
        ("ja", "犬 だけ で なく 猫 も", 0),
        ("ko", "개 뿐만 아니라 고양이도", 0),
        ("lt", "ne tik arbata", 0),
        ("mk", "не само чај", 0),
        ("nb", "ikke bare te", 0),
        ("nl", "niet alleen thee maar ook koffie", 0),
        ("nl", "hij woont niet alleen hier . maar zij wel", 1),
        ("pl", "nie tylko herbata", 0),
        ("pt", "não só canta", 0),
        ("ro", "nu numai ceai", 0),
        ("ru", "не только чай", 0),
        ("sl", "ne samo čaj", 0),
        ("sv", "inte bara te utan också kaffe", 0),
        ("uk", "не лише чай", 0),
        ("zh", "他 不 只是 学生", 0),
    ],
)
def test_not_only_in_each_language(language, text, expected):
    assert count(unparsed(text), language) == expected


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("nl", "niet/ADV/1/advmod enkel/ADV/2/advmod thee/NOUN/-1/ROOT"),
        ("fr", "non/ADV/1/advmod! seulement/ADV/2/advmod thé/NOUN/-1/ROOT"),
        ("en", "No/NOUN/1/nmod 1/NUM/2/nummod seed/NOUN/-1/ROOT"),
    ],
)
def test_the_negative_word_of_an_idiom_is_no_content_word(language, words):
    old, new = (linked(parse(words), language, version=version) for version in (2, 3))
    assert (old.features["text_negations"], new.features["text_negations"]) == (1, 0)
    assert len(new.placeholders) == 2


def test_ukrainian_needs_no_marks():
    words = [Token(form, form, "X", -1, "dep") for form in "Ніхто ніколи не спить".split()]
    assert Language("uk", 2).negations(words) == {2}


def test_version_1_keeps_its_counts():
    assert count(parse(NE_PAS), "fr", version=1) == 2
    assert count(parse("slaapt/VERB/-1/ROOT niet/ADV/0/advmod"), "nl", version=1) == 0
    assert count(parse("was/AUX/-1/ROOT n’t/PUNCT/0/punct"), "en", version=1) == 0


@pytest.mark.parametrize("mark", "’‘ʼ´′")
def test_typographic_marks_in_text(english_pipeline, mark):
    typed = """The shop - "Tom's" - was open, but the bank wasn't."""
    printed = f"The shop – “Tom{mark}s” — was open, but the bank wasn{mark}t."
    ours, theirs = linked(printed, "en"), linked(typed, "en")
    assert (ours.trees, ours.features) == (theirs.trees, theirs.features)
    assert ours.features["text_negations"] == 1


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("en", "was/AUX/-1/ROOT n’t/PUNCT/0/punct"),
        ("en", "It/PRON/1/nsubj wasnʼt/VERB/-1/ROOT"),
        ("fr", "Personne/PRON/2/nsubj n’/ADV/2/advmod entre/VERB/-1/ROOT"),
    ],
)
def test_typographic_marks_in_a_parse(language, words):
    assert count(parse(words), language) == 1


def test_another_language_gets_one_warning():
    sentence = parse("Pes/NOUN/1/nsubj nespí/VERB/-1/root!")
    with pytest.warns(DataWarning, match="3 example.* 'cs', whose negations") as caught:
        pairs = DependencyLinker("cs").transform([(sentence, sentence)] * 3)
    assert len(caught) == 1
    assert pairs[0].features["text_negations"] == 1
    with warnings.catch_warnings():
        warnings.simplefilter("error", DataWarning)
        count(sentence, "cs", version=1)
        count(parse(NE_PAS), "fr")


def test_a_lone_tree_keeps_its_clauses_and_order():
    def lone(words, version=2):
        example = Example({DEPENDENCY: parse(words).tree()})
        return with_features(example, "fr", version).features["text_negations"]

    never = "ne/ADV/1/advmod dit/VERB/-1/root jamais/ADV/1/advmod rien/PRON/1/obj"
    only = "ne/ADV/1/advmod boit/VERB/-1/root que/ADV/3/advmod ça/PRON/1/obj"
    assert (lone(never), lone(only), lone(never, version=1)) == (1, 0, 0)


def test_a_lone_sentence_of_conllu_is_negated_by_its_morphology(tmp_path):
    word = "{}\t{}\t{}\t{}\t_\t{}\t{}\t{}\t_\t_\n".format
    dog = word(1, "Pes", "pes", "NOUN", "_", 2, "nsubj")
    verbs = (word(2, "spí", "spát", "VERB", f"Polarity={own}", 0, "root") for own in ("Neg", "Pos"))
    (tmp_path / "a.conllu").write_text("\n".join(dog + verb for verb in verbs), "utf-8")
    with pytest.warns(DataWarning, match="'cs', whose negations"):
        made = DependencyLinker("cs").transform(read_examples(tmp_path / "a.conllu")[0])
    assert [example.features["text_negations"] for example in made] == [1, 0]


def test_the_reported_curly_apostrophes(english_pipeline, data):
    X, _ = read_examples(data / "inputs/curly_apostrophes.jsonl")
    made = DependencyLinker(embeddings=None).transform(X)
    negations = [(p.features["text_negations"], p.features["hypothesis_negations"]) for p in made]
    assert list(map(sum, negations)) == [1] * 12
