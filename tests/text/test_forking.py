"""A fork while another thread links raw text, in a new process, where nothing is loaded yet."""

import subprocess
import sys
import threading

import pytest

from relsvm.text.warm import fork_waits

PROGRAM = """
import faulthandler, itertools, os, sys, threading
import relsvm
from relsvm.text.disk_cache import keeping
from relsvm.text.encoder import cached_word_vectors, load_encoder

pair = ("A man is playing a guitar.", "Nobody is playing.")
work = {
    "dependency": lambda n: relsvm.DependencyLinker().transform([pair, *others(n)])[0],
    "constituency": lambda n: relsvm.Linker().transform([pair, *others(min(n, 1))])[0],
    "words": lambda n: list(cached_word_vectors(load_encoder(), sum(others(n), pair))[0]),
}[sys.argv[1]]
counter, started, stop = itertools.count(), threading.Event(), threading.Event()

def others(n):
    return [(f"{next(counter)} dogs bark at the moon.", "Dogs bark.") for _ in range(n)]

@keeping()
def keep_working():
    while not stop.is_set():
        started.set()
        work(20)

thread = threading.Thread(target=keep_working)
thread.start()
for _ in range(4):
    started.wait()
    started.clear()
    stop.wait(0.02)  # into the work
    if not (child := os.fork()):
        faulthandler.dump_traceback_later(120, exit=True)
        with keeping():
            print(work(0), flush=True)
        os._exit(0)
    os.waitpid(child, 0)
stop.set()
thread.join()
print(work(0))
"""


@pytest.mark.parametrize(
    ("kind", "needs"),
    [
        ("dependency", ["english_pipeline"]),
        ("words", ["english_pipeline"]),
        ("constituency", ["parser_model", "wordnet_files"]),
    ],
)
def test_the_child_links_as_the_parent_does(kind, needs, request):
    for fixture in needs:
        request.getfixturevalue(fixture)
    command = [sys.executable, "-W", "error::UserWarning", "-c", PROGRAM, kind]
    done = subprocess.run(command, capture_output=True, text=True, timeout=280)
    *children, parent = done.stdout.splitlines()
    assert children == [parent] * 4, done.stderr
    assert "Exception in thread" not in done.stderr


def test_threads_do_not_wait_for_each_other():
    both_inside = threading.Barrier(2, timeout=60)
    thread = threading.Thread(target=fork_waits()(both_inside.wait))
    with fork_waits(), fork_waits():
        thread.start()
        both_inside.wait()
    thread.join()
    assert not both_inside.broken
