import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import nltk
import pytest
import xxhash

from relsvm.data.trees import Tree
from relsvm.errors import DataWarning, MissingExtraError, MissingResourceError
from relsvm.text.constituency import charniak, parsing
from relsvm.text.constituency.parsing import parse_texts
from relsvm.text.constituency.resources import PARSER_MODEL
from relsvm.text.constituency.sentences import split_sentences
from relsvm.text.disk_cache import DiskCache, keeping

BARKS = "(ROOT (S (NP (DT The) (NN dog)) (VP (VBZ barks)) (. .)))"

# Stands in for the library, so that a sentence can crash or hang the worker.
FAKE_BLLIPPARSER = """
import os, time, types

class RerankingParser:
    def load_parser_model(self, folder, **options):
        if open("pSgT.txt").read() == "damaged":
            os.abort()

    def parse(self, sentence):
        print("noise on standard output", flush=True)
        if sentence == "Crash":
            os.abort()
        if sentence == "Hang":
            with open("hanging", "w") as pipe:
                pipe.write(str(os.getpid()))
            time.sleep(60)
        return [types.SimpleNamespace(ptb_parse=f"(S1 (NN {sentence}))")]
"""


def parse(texts, parser=None, resources=None, n_workers=1):
    with keeping():
        trees = parse_texts(dict.fromkeys(texts, "example 7"), parser, resources, n_workers)
    return [str(trees[text]) for text in texts]


def cache_path():
    return DiskCache("parses", "").path


@pytest.fixture
def fake(tmp_path, monkeypatch):
    """A folder with a fake parser library and its model."""
    (tmp_path / "bllipparser.py").write_text(FAKE_BLLIPPARSER)
    (tmp_path / PARSER_MODEL / "parser").mkdir(parents=True)
    (tmp_path / PARSER_MODEL / "parser/pSgT.txt").write_text("fine")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(charniak, "import_extra", lambda *names: None)
    return tmp_path


def start_script(folder, texts):
    """Run a user's script, which has no __main__ guard."""
    script = folder / "script.py"
    script.write_text(
        "from relsvm.text.constituency.parsing import parse_texts\n"
        "from relsvm.text.disk_cache import keeping\n"
        "with keeping():\n"
        f"    trees = parse_texts(dict.fromkeys({texts!r}, ''), None, {str(folder)!r}, 2)\n"
        "print(len(trees))\n"
    )
    command = [sys.executable, "-W", "error::UserWarning", script]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("It rained. We left!", ["It rained.", "We left!"]),
        ("The U.S. Navy sailed on Dec. 26.", ["The U.S. Navy sailed on Dec. 26."]),
        ("He said `` go . ''", ["He said `` go . ''"]),
        ("... And so on.", ["... And so on."]),
        ("“It’s\x00late”\n", ['"It\'s late"']),
        (" \t", []),
    ],
)
def test_sentence_splitting(text, sentences):
    assert split_sentences(text) == sentences


def test_charniak_joins_sentences_and_keeps_odd_characters(parser_model):
    one, two, odd, empty = parse(
        ["The dog barks.", "The dog barks. The dog barks.", "Open the café\\bar </s> now.", ""]
    )
    assert one == BARKS
    assert two == f"(ROOT {BARKS[6:-1]} {BARKS[6:-1]})"
    assert {"café\\bar", "now"} <= set(Tree(odd).words())
    assert empty == ""


def test_a_sentence_too_long_for_charniak_keeps_its_words(parser_model, monkeypatch):
    for _ in ("parsed", "cached"):
        with pytest.warns(DataWarning, match="example 7: cannot parse .*too long"):
            assert parse(["go " * 400]) == [f"(ROOT (X{' (NN go)' * 400}))"]
        monkeypatch.delattr(parsing, "parse_in_workers", raising=False)


def test_a_custom_parser_sees_each_sentence_once():
    seen = []

    def parser(sentence):
        seen.append(sentence)
        return nltk.Tree("TOP", [nltk.Tree("S[dcl]", [sentence[:-1]])])

    first, _ = parse(["Go! Stop!", "Stop!"], parser)
    assert seen == ["Go!", "Stop!"]
    assert first.replace("\\", "") == "(ROOT (S[dcl] Go) (S[dcl] Stop))"


@pytest.mark.parametrize("parser", [lambda s: 1 / 0, lambda s: None, lambda s: "(S", lambda s: ""])
def test_a_custom_parser_that_fails_costs_no_example(parser):
    with pytest.warns(DataWarning, match="example 7: cannot parse 'Buy 2 figs.'"):
        assert parse(["Buy 2 figs."], parser) == ["(ROOT (X (NNP Buy) (CD 2) (NN figs) (SYM .)))"]


def test_a_crash_costs_only_that_sentences_structure(fake):
    with pytest.warns(DataWarning, match="'Crash' .*stopped with status -6"):
        trees = parse(["a", "Crash", "b"], resources=fake)
    assert trees == ["(ROOT (NN a))", "(ROOT (X (NNP Crash)))", "(ROOT (NN b))"]


def test_a_model_that_does_not_load_is_an_error(fake):
    (fake / PARSER_MODEL / "parser/pSgT.txt").write_text("damaged")
    with pytest.raises(MissingResourceError, match=r"damaged .*relsvm download"):
        parse(["a"], resources=fake)


def test_a_missing_library_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "bllipparser", None)
    with pytest.raises(MissingExtraError, match=r"relsvm\[text\]"):
        next(charniak.parse_in_workers(["a"], tmp_path, 1))


def test_concurrent_scripts_fill_one_cache(fake, monkeypatch):
    words = [f"w{i}" for i in range(60)]
    scripts = [start_script(fake, words), start_script(fake, words[::-1])]
    assert [script.communicate() for script in scripts] == [("60\n", "")] * 2
    monkeypatch.delattr(parsing, "parse_in_workers")
    assert parse(words, resources=fake) == [f"(ROOT (NN {word}))" for word in words]


def test_ctrl_c_ends_the_workers(fake, interruptible):
    pipe = fake / PARSER_MODEL / "parser/hanging"
    os.mkfifo(pipe)
    script = start_script(fake, ["a", "Hang"])
    worker = int(pipe.read_text())
    script.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in script.communicate(timeout=30)[1]
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_the_cache_survives_a_kill():
    program = (
        "import os; from relsvm.text.disk_cache import DiskCache, keeping\n"
        "with keeping(): DiskCache('parses', 'p').put({'a': '(A a)'}); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == -9
    assert [DiskCache("parses", maker).get("ab") for maker in "pq"] == [{"a": "(A a)"}, {}]


def test_parses_that_version_0_2_cached_are_found():
    cache_path().parent.mkdir()
    key, digest = (xxhash.xxh3_128_digest(text) for text in (b"p\na", b"p\na\n(A a)"))
    with closing(sqlite3.connect(cache_path())) as database, database:
        database.execute("CREATE TABLE parses (key BLOB PRIMARY KEY, tree, digest)")
        database.execute("INSERT INTO parses VALUES (?, '(A a)', ?)", (key, digest))
    assert DiskCache("parses", "p").get("a") == {"a": "(A a)"}


def test_an_altered_parse_is_reported_and_redone(fake):
    parse(["a"], resources=fake)
    with closing(sqlite3.connect(cache_path())) as database, database:
        database.execute("UPDATE parses SET value = '(S1 (NN b))'")
    with pytest.warns(DataWarning, match="damaged in it is computed again"):
        assert parse(["a"], resources=fake) == ["(ROOT (NN a))"]


def test_an_unusable_cache_is_reported_and_left_alone(fake):
    cache_path().parent.mkdir()
    cache_path().write_text("not a database" * 100)
    with pytest.warns(DataWarning, match="cannot use the cache .* nothing is kept in it") as caught:
        assert parse(["a", "b"], resources=fake) == ["(ROOT (NN a))", "(ROOT (NN b))"]
    assert len(caught) == 1
    assert cache_path().read_text() == "not a database" * 100
