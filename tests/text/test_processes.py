"""Linkers within other tools' processes and pipelines, and the end of their own processes."""

import os
import subprocess
import sys

import pytest
from sklearn.pipeline import make_pipeline

from relsvm import DependencyLinker, Linker, Pair, RelationLinker

pytestmark = pytest.mark.usefixtures("english_pipeline")

GUITAR = ("A man is playing a guitar", "Nobody is playing")
WITH_TWO_PROCESSES = """
import multiprocessing, os, signal, sys, time
from relsvm.text.dependency.distributed import link_on_cores

def link(examples, settings, threads):
    if examples[0] > 0 and ending != "finished":
        time.sleep(600)
    return examples

ending = sys.argv[1]
settings = {"encoder_version": None, "model": None}
try:
    for at in link_on_cores(link, range(4000), settings, 2):
        if at == 0 and ending == "interrupted":
            os.killpg(0, signal.SIGINT)
        if at == 0 and ending == "failed":
            raise ValueError
        if at == 0 and ending == "killed":
            os.kill(multiprocessing.active_children()[0].pid, signal.SIGKILL)
except BaseException as error:
    print(type(error).__name__)
else:
    print(at)
"""
IN_A_POOL = f"""
import multiprocessing, relsvm

def predict(pair):
    return len(model.predict([pair]))

X, y = relsvm.read_examples(relsvm.sample.sample_path("sentences.csv"))
model = relsvm.RelationalSVC.from_preset("rules", n_jobs=-1).fit(X[:12], y[:12])
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map(predict, [{GUITAR}]))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it needs process groups")
@pytest.mark.parametrize(
    ("ending", "printed"),
    [
        ("finished", "3999"),
        ("interrupted", "KeyboardInterrupt"),
        ("failed", "ValueError"),
        ("killed", "OSError"),
    ],
)
def test_processes_end_without_pgrep_and_psutil(tmp_path, interruptible, ending, printed):
    program = f"import sys; sys.modules['psutil'] = None\n{WITH_TWO_PROCESSES}"
    done = subprocess.run(
        [sys.executable, "-c", program, ending],
        env=os.environ | {"PATH": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=40,
        start_new_session=True,
    )
    assert (done.stdout, done.stderr) == (f"{printed}\n", "")


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a safe fork")
def test_prediction_in_a_pool_is_quiet():
    program = f"import relsvm.sample\n{IN_A_POOL}"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("[1]\n", "")


@pytest.mark.parametrize("container", ["pandas", "default"])
@pytest.mark.parametrize(
    ("linker", "example"),
    [
        (DependencyLinker(), GUITAR),
        (RelationLinker(), "<e1>Smoke</e1> follows <e2>fire</e2>."),
        (Linker("stem"), Pair("(NN dogs)", "(NN dog)")),
    ],
)
def test_set_output_leaves_the_examples_as_they_are(linker, example, container):
    pipeline = make_pipeline(linker).set_output(transform=container)
    assert pipeline.fit_transform([example]) == linker.transform([example])
