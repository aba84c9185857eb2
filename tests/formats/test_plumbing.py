import io
import stat
import time

import pytest

from relsvm._util import progress as bars
from relsvm._util.atomic import replacing
from relsvm._util.terminal import terminal_safe


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666])
def test_replacing_a_file_keeps_its_mode(tmp_path, mode):
    path = tmp_path / "model"
    path.touch()
    path.chmod(mode)
    with replacing(path) as temporary:
        assert not temporary.stat().st_mode & 0o077
        temporary.write_text("new")
    assert (stat.S_IMODE(path.stat().st_mode), path.read_text()) == (mode, "new")


@pytest.mark.parametrize("is_terminal", [True, False])
def test_bars_are_drawn_only_on_a_terminal(monkeypatch, is_terminal):
    stream = type("Stream", (io.StringIO,), {"isatty": lambda _: is_terminal})()
    monkeypatch.setattr("sys.stderr", stream)
    monkeypatch.setattr(bars, "_DELAY_SECONDS", 0.001)
    with bars.show_progress(), bars.progress("training", None, "iterations") as advance:
        time.sleep(0.15)
        advance(7, gap=0.25)
    shown = stream.getvalue()
    assert ("7 iterations" in shown and "gap=0.25" in shown) if is_terminal else not shown


def test_control_characters_are_made_harmless():
    assert terminal_safe("'+ve é 猫") == "'+ve é 猫"
    assert terminal_safe("\x1b[2J\x9b\u202e\n") == r"\x1b[2J\x9b\u202e\n"
    assert terminal_safe("a\n\r", keep="\n") == "a\n\\r"
