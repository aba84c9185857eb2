import bz2
import gzip
import io
import lzma
import os
import random
import threading
import warnings

import pytest

from relsvm.errors import DataWarning, InputError, LimitError
from relsvm.formats import limits, read_examples, source, to_record
from relsvm.formats.limits import MAX_LINE_BYTES, MAX_LINES

SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-le without a mark": lambda text: text.encode("utf-16-le"),
    "utf-16-be without a mark": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "gzip": lambda text: gzip.compress(text.encode("utf-16")),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "no final newline": lambda text: text.rstrip(),
    "ctrl-z": lambda text: text + "\x1a",
}


def plain(result):
    X, y = result
    return [to_record(example) for example in X], y.tolist()


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_saved_another_way_reads_the_same(read, sample, way):
    assert len(read(sample)[0]) == 2
    assert plain(read(SAVED_AS[way](sample))) == plain(read(sample))


def test_windows_1252_is_read_and_the_guess_is_told(read, sample):
    with pytest.warns(DataWarning, match="read as Windows-1252"):
        assert plain(read(sample.encode("cp1252"))) == plain(read(sample))


def test_a_named_or_declared_encoding_is_used(read):
    assert read("text,hypothesis\nкот,b\n".encode("cp1251"), encoding="cp1251")[0][0].text == "кот"
    xml = '<?xml version="1.0" encoding="KOI8-R"?><c><pair><t>кот</t><h>b</h></pair></c>'
    assert read(xml.encode("koi8-r"))[0][0].text == "кот"


@pytest.mark.parametrize("encoding", ["hex", "rot13", "no-such"])
def test_an_unknown_encoding_is_refused(read, encoding):
    with pytest.raises(InputError, match="not a known text encoding"):
        read("1 1:1", encoding=encoding)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "data is empty"),
        (b"text,hypothesis\n", "data holds no examples"),
        (b"text,hypothesis\n\x81,b\n", "not Unicode or cp1252 text; name its encoding"),
        (b"1 1:1\n1 2:\0", "line 2: a zero byte"),
        (gzip.compress(b"1 1:1\n" * 99)[:-9], "truncated or damaged gzip"),
        (b"PK\x03\x04", "not a whole .xlsx file"),
        (b"\x89HDF\r\n", "an HDF5 file"),
        (b"SVM-light Version V5.01-TK-1.5\n", "an SVM-light model"),
        (b"hello\n", "not in a known format"),
    ],
)
def test_what_is_not_data_is_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*absent: No such file"):
        read_examples(tmp_path / "absent")
    with pytest.raises(InputError, match=f"{tmp_path.name} holds no examples"):
        read_examples(tmp_path)


def test_standard_input(read, sample, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(sample.encode()))))
    assert plain(read_examples("-")) == plain(read(sample))


def test_a_pipe(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    threading.Thread(target=pipe.write_text, args=("1 1:1\n-1 2:1\n",), daemon=True).start()
    assert read_examples(pipe)[1].tolist() == [1, -1]


def test_limits_on_size(read, monkeypatch):
    with pytest.raises(LimitError, match="line 2: the line is longer than the limit of 16 MiB"):
        read(b"1 1:1\n" + b"x" * (MAX_LINE_BYTES + 1) + b"\n")
    with pytest.raises(LimitError, match="more lines than the limit"):
        read(gzip.compress(b"\n" * 2**20) * (MAX_LINES // 2**20 + 1))
    monkeypatch.setattr(limits, "ANY_RATIO_BYTES", 2**20)
    with pytest.raises(LimitError, match="unpacked: larger than the limit of 250 times"):
        read(gzip.compress(b"1 1:1\n" * 400_000))
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 2**20)
    with pytest.raises(LimitError, match="data: larger than the limit"):
        read(b"1 1:1\n" * 200_000)


def test_a_corpus_may_unpack_to_any_size_at_an_ordinary_ratio(read, monkeypatch):
    monkeypatch.setattr(limits, "ANY_RATIO_BYTES", 1000)
    assert len(read(gzip.compress("".join(f"1 {n}:1\n" for n in range(1, 999)).encode()))[0]) == 998


@pytest.mark.parametrize("text", ["кот", "é", "Ã©", "½ × ±", "猫😀"])
def test_valid_utf8_is_never_taken_for_anything_else(read, text):
    for end in ("", "\n"):
        assert read(f"t,h\n{text},b{end}")[0][0].text == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_head_of_a_huge_file_ends_between_characters(read, monkeypatch, encoding):
    for size in range(200, 208):
        monkeypatch.setattr(source, "_HEAD_BYTES", size)
        X, _ = read(("text,hypothesis\n" + "猫😀é猫,a dog\n" * 50).encode(encoding))
        assert {x.text for x in X} == {"猫😀é猫"}


def test_a_late_byte_that_does_not_fit_names_the_option(read, monkeypatch):
    monkeypatch.setattr(source, "_HEAD_BYTES", 100)
    content = b"text,hypothesis\n" + b"a,b\n" * 50 + b"caf\xe9,b\n"
    with pytest.raises(InputError, match=r"line 52: the byte 0xe9 is not utf-8.*encoding="):
        read(content)
    assert read(content, encoding="cp1252")[0][-1].text == "café"


@pytest.mark.parametrize(
    "content",
    [
        "1 " + "|BT|" * 20_001 + "|ET|",
        "1 1:1" + "|BV|" * 20_000,
        '{"vectors": [' + "[]," * 20_000 + "[]]}",
        "".join(f"a |BV:name{n}| 1:1 |EV|\n" for n in range(101)),
        "text,hypothesis" + "," * 10_000,
    ],
    ids=["trees", "vectors", "json", "kelp", "columns"],
)
def test_limits_on_width(read, content):
    with pytest.raises(LimitError, match="than the limit of"):
        read(content)


def test_damaged_files_give_only_one_line_input_errors(read, sample):
    rng = random.Random(0)
    pieces = [*'()[]{}<>|"\\:,;#&-=\t\n\0', "|BT|", "|ET|", "|BV|", "1e999", "null", "\\ud800", "²"]
    for _ in range(400):
        content = bytearray(sample.encode())
        for _ in range(rng.randint(1, 3)):
            at, source = rng.randrange(len(content)), rng.randrange(len(content))
            piece = rng.choice(
                [rng.choice(pieces).encode(), rng.randbytes(1), content[source:][:9]]
            )
            content[at : at + rng.choice([0, 1, 1, 8])] = piece
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DataWarning)
            try:
                assert read(bytes(content))[0]
            except InputError as error:
                assert "data" in str(error)
                assert "\n" not in str(error)
