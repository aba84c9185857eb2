"""SVM-light-TK's programs where they are given, and else what they answered when they were.

RELSVM_TK15 and RELSVM_TK12 name the folders of the binaries. With RELSVM_RECORD=1 as well, a run
of test_against_binaries.py writes the answers anew.
"""

import hashlib
import json
import lzma
import os
import subprocess
from pathlib import Path

ANSWERS = Path(__file__).parents[1] / "fixtures" / "svmlight" / "answers.json.xz"
RECORDING = bool(os.environ.get("RELSVM_RECORD"))
answers = {} if RECORDING else json.loads(lzma.decompress(ANSWERS.read_bytes()))
commands_by_folder = {}


def is_installed(version):
    return bool(os.environ.get(f"RELSVM_TK{version}"))


def run_binary(version, program, *arguments):
    command = [Path(os.environ[f"RELSVM_TK{version}"]) / f"svm_{program}", *arguments]
    return subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True, timeout=20)


def run(version, program, *arguments):
    """What the program prints. It writes its files to the working directory."""
    data = [Path(name).read_text("utf-8") for name in ("train", "test")]
    history = [*commands_by_folder.get(Path.cwd(), ()), [version, program, *arguments]]
    commands_by_folder[Path.cwd()] = history
    key = hashlib.sha256(json.dumps([data, history]).encode()).hexdigest()[:24]
    if is_installed(version):
        for path in Path().iterdir():
            os.utime(path, (0, 0))
        printed = run_binary(version, program, *arguments)
        written = {p.name: p.read_text("utf-8") for p in Path().iterdir() if p.stat().st_mtime}
        answers[key] = {"printed": printed, "files": written}
    else:
        for name, text in answers[key]["files"].items():
            Path(name).write_text(text, "utf-8")
    return answers[key]["printed"]


def save_answers():
    if RECORDING:
        ANSWERS.write_bytes(lzma.compress(json.dumps(answers, indent=0).encode(), preset=9))
