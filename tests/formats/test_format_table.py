import subprocess
import sys
from types import SimpleNamespace

import pytest

from relsvm import Sentence
from relsvm.cli.parser import build_parser
from relsvm.errors import InputError
from relsvm.formats import FORMATS, recognition
from relsvm.formats.catalog import TABLE, Format


def test_a_row_and_a_module_make_a_format(read, monkeypatch):
    module = SimpleNamespace(
        recognises=lambda source, options: source.sample.startswith("!"),
        rows=lambda source, options: ((n, Sentence(s[1:-1]), "x") for n, s in source.lines()),
    )
    monkeypatch.setitem(sys.modules, "relsvm.formats.shouts", module)
    monkeypatch.setattr(recognition, "TABLE", {"shouts": Format("shouts", "shouts"), **TABLE})
    X, y = read("!Go\n!Stop\n")
    assert (X, y.tolist()) == ([Sentence("Go"), Sentence("Stop")], ["x", "x"])
    with pytest.raises(InputError, match="shouts data, without the option header"):
        read("!Go\n", header=False)


@pytest.mark.parametrize("name", FORMATS)
def test_flags_and_messages_name_every_format(read, name):
    assert build_parser().parse_args(["train", "a", "b", "--format", name]).format == name
    with pytest.raises(InputError, match=f"not in a known format.*{TABLE[name].title}"):
        read("hello\n")


def test_the_parser_imports_no_reader(tmp_path):
    code = "import sys, relsvm.cli.parser as p; p.build_parser(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert [name for name in modules if "formats." in name] == ["relsvm.formats.catalog"]
