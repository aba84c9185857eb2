"""Runs the fenced sh and python blocks of each page, in order, in a folder of their own."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from relsvm import Example, write_examples
from relsvm.sample import sample_path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.M | re.S)
WITH_EXAMPLES = [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))]
NEED_THE_PARSER = {"text.md", "tutorial.md"}


def without_figures(text):
    """The last digits may differ between platforms, and so may a bar's length."""
    return re.sub(r"\d+\.\d+|[-+]+$", "#", text, flags=re.M)


@pytest.fixture
def readers_own_files(tmp_path, monkeypatch, sample):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    shutil.copy(sample_path("sentences.csv"), "pairs.csv")
    X, y = sample
    for name in ("train.dat", "test.dat"):
        write_examples(name, [Example(pair.text) for pair in X], y, format="svmlight")


@pytest.mark.usefixtures("readers_own_files")
@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_a_page_works_as_written(page, request):
    if page.name in NEED_THE_PARSER:
        request.getfixturevalue("parser_model")
        request.getfixturevalue("wordnet_files")
    names = {}
    for language, code, shown in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(code, str(page), "exec"), names)
            continue
        done = subprocess.run(["bash", "-e", "-c", code], capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        if shown:
            assert without_figures(done.stdout) == without_figures(shown)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
