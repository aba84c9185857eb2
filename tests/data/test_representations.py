import pytest

from relsvm import Example, Tree
from relsvm.data.dependencies import DependencyParse, Token
from relsvm.data.representations import dependency_tree
from relsvm.errors import InputError
from relsvm.kernels import TreeKernel, VectorKernel

PARSE = DependencyParse(
    (
        Token("Big", "big", "ADJ", 1, "amod"),
        Token("dogs", "dog", "NOUN", 2, "nsubj"),
        Token("chase", "chase", "VERB", -1, "root"),
        Token("Rex", "Rex", "PROPN", 2, "obj"),
        Token(".", ".", "PUNCT", 2, "punct"),
    )
)
SPELLED = {
    "grct": "(SYNT##root (SYNT##nsubj (SYNT##amod (POS##ADJ LEX##big::j)) (POS##NOUN LEX##dog::n))"
    " (POS##VERB LEX##chase::v) (SYNT##obj (POS##PROPN LEX##rex::n)))",
    "lct": "(LEX##chase::v (LEX##dog::n (LEX##big::j POS##ADJ SYNT##amod) POS##NOUN SYNT##nsubj)"
    " (LEX##rex::n POS##PROPN SYNT##obj) POS##VERB SYNT##root)",
    "loct": "(LEX##chase::v (LEX##dog::n LEX##big::j) LEX##rex::n)",
}


@pytest.mark.parametrize("name", SPELLED)
def test_a_parse_converts_to_kelps_spelling(name):
    assert dependency_tree(PARSE, name) == Tree(SPELLED[name])
    kernel, parsed = TreeKernel("ptk", representation=name), Example({"dependency": PARSE.tree()})
    assert kernel([parsed, Example({name: SPELLED[name]})])[0, 1] == pytest.approx(1)


def test_a_spacy_doc_converts():
    spacy = pytest.importorskip("spacy", reason="the extra relsvm[nlp] is not installed")
    words, lemmas, pos, heads, deps, *_ = map(list, zip(*PARSE.tokens, strict=True))
    heads[2] = 2
    doc = spacy.tokens.Doc(spacy.Vocab(), words, lemmas=lemmas, pos=pos, heads=heads, deps=deps)
    assert dependency_tree(doc, "lct") == Tree(SPELLED["lct"])


def test_several_sentences_one_word_and_none():
    word = Token("Go", "go", "VERB", -1, "root")
    converted = [str(dependency_tree(DependencyParse((word,) * n), "loct")) for n in (2, 1, 0)]
    assert converted == ["(ROOT LEX##go::v LEX##go::v)", "(LEX##go::v)", ""]


def test_a_kernel_reads_only_its_representation_wherever_it_stands():
    first = Example({"a": "(A x)", "b": "(B y)"}, {"bow": [1, 2], "other": [5, 5]})
    second = Example({"b": "(B y)", "a": "(A z)"}, {"other": [1, 0], "bow": [3, 0]})
    kernels = [TreeKernel(representation=n) for n in "ab"] + [VectorKernel(representation="bow")]
    assert [k([first], [second]).item() for k in kernels] == pytest.approx([0, 1, 3])


@pytest.mark.parametrize(
    ("example", "message"),
    [
        (Example({"a": "(A x)"}, {"lct": [1]}), "its trees are 'a' and its vectors are 'lct'"),
        (Example("(A x)"), "example 0: it has no tree named 'lct'; none has a name"),
        (Example({"dependency": "(S (NP (D a) (N b)))"}), "'NP' is not part of a dependency tree"),
    ],
)
def test_a_representation_that_is_not_there_is_refused(example, message):
    with pytest.raises(InputError, match=message):
        TreeKernel(representation="lct")([example])
