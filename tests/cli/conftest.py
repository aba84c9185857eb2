import pytest

from relsvm.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder that holds the sample, and returns what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(line, *more, status=0):
        capsys.readouterr()
        try:
            assert main([*line.split(), *more]) == status, capsys.readouterr().err
        except SystemExit as stop:
            assert stop.code == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    run("sample .")
    return run
