"""Runs the fenced sh and python blocks of a page, in order, in the working directory."""

import contextlib
import io
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from relsvm import Example, read_examples, write_examples
from relsvm.sample import sample_path

BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.M | re.S)
# The fixtures that a page's examples need. The last two pages are of the released manual.
NEEDS = {
    "charniak.md": ["parser_model", "wordnet_files"],
    "linker.md": ["english_pipeline"],
    "pairs.md": ["english_pipeline"],
    "relations.md": ["english_pipeline"],
    "sentences.md": ["english_pipeline"],
    "text.md": ["english_pipeline"],
    "tutorial.md": ["english_pipeline"],
}


def lay_out_a_readers_files(folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    shutil.copy(sample_path("sentences.csv"), "pairs.csv")
    X, y = read_examples(sample_path("train.jsonl"))
    for name in ("train.dat", "test.dat"):
        write_examples(name, [Example(pair.text) for pair in X], y, format="svmlight")


def run_blocks(page):
    """Yield what each block printed, and what the page shows under it."""
    names = {"__name__": "page"}
    for language, code, shown in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                exec(compile(code, str(page), "exec", dont_inherit=True), names)
            yield printed.getvalue(), shown
            continue
        done = subprocess.run(["bash", "-e", "-c", code], capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        yield done.stdout, shown
