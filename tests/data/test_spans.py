import numpy as np
import pytest

from relsvm import Example, InputError, SpanPair
from relsvm.data.vectors import ByteVector, SparseVector
from relsvm.formats import from_record, to_record
from relsvm.kernels import VectorKernel


@pytest.mark.parametrize(
    "marked",
    [
        "<e1>Fire</e1> causes <e2>smoke</e2>.",
        "<e2>Fire</e2> causes <e1>smoke</e1>.",
        "<e1>Fire <e2>causes</e2> smoke</e1>.",
        "<e1>Fi</e1><e2>re</e2> causes <e1>smoke</e1>.",
    ],
)
def test_marks_are_read_and_written(marked):
    pair = SpanPair.from_marked(marked)
    assert pair.text == "Fire causes smoke."
    assert pair.with_marks() == marked


def test_marks_and_offsets_make_one_candidate():
    marked = SpanPair.from_marked("[E1] Fire [/E1] causes [E2]smoke[/E2].")
    assert marked == SpanPair(" Fire  causes smoke.", (1, 5), (14, 19))


@pytest.mark.parametrize(
    "span", [(4, 4), (4, 5), (-1, 3), (12, 99), (0.0, 4.0), "Fire", [(0, 4), (2, 6)]]
)
def test_a_span_that_holds_no_words_is_refused(span):
    with pytest.raises(InputError, match="span"):
        SpanPair("Fire causes smoke.", span, (12, 17))


@pytest.mark.parametrize("width", [384, 4000], ids=["float32", "float64"])
def test_byte_vectors_have_exact_products(width):
    values = np.random.default_rng(0).uniform(-1, 1, (9, width)) * np.logspace(-3, 1, 9)[:, None]
    values[0] = 0
    vectors = list(map(ByteVector.of, values))
    rounded = np.array([vector.values for vector in vectors])
    assert (np.abs(rounded - values).max(axis=1) <= np.abs(values).max(axis=1) / 127).all()
    X = [from_record(to_record(Example((), [vector]))) for vector in vectors]
    assert (VectorKernel()(X) == rounded @ rounded.T).all()
    plain = [Example((), [SparseVector(row)]) for row in rounded]
    assert (VectorKernel("rbf")(X, plain) == VectorKernel("rbf")(plain)).all()


@pytest.mark.parametrize(
    "vector", [{"bytes": "!", "exponent": 0}, {"bytes": "AA==", "exponent": 99}]
)
def test_a_damaged_byte_vector_is_refused(vector):
    with pytest.raises(InputError, match="a vector's"):
        from_record({"trees": [], "vectors": [vector]})
