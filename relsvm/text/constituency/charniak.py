"""Charniak's parser, in worker processes."""

import atexit
import json
import os
import subprocess
import sys
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue

import xxhash

from relsvm.errors import import_extra
from relsvm.text.constituency.charniak_worker import OPTIONS
from relsvm.text.constituency.resources import damaged, read_resource
from relsvm.text.warm import fork_waits

# Starting a worker costs as much as parsing about this many sentences.
_SENTENCES_PER_WORKER = 8
# So many stay alive for the next call, until the process ends.
_MOST_IDLE = 2


@dataclass(frozen=True, slots=True)
class Parse:
    """What a parser made of one sentence: a bracketed tree, or why there is none."""

    sentence: str
    tree: str | None = None
    failure: str | None = None
    crashed: bool = False  # such a failure may not recur


def parser_identity(model: Path, as_treebank: bool = False) -> str:
    """A digest of what decides a parse, beside the sentence."""
    vocabulary = read_resource(model, "parser/pSgT.txt")
    options = json.dumps(OPTIONS) + ("treebank" if as_treebank else "")
    return xxhash.xxh3_64_hexdigest(options.encode() + vocabulary)


def parse_in_workers(
    sentences: Sequence[str], model: Path, n_workers: int, as_treebank: bool = False
) -> Generator[Parse, None, None]:
    """Yield each sentence's parse as it is finished. Closing the generator ends busy workers."""
    with fork_waits():
        import_extra("bllipparser", "text", "Parsing sentences")
    count = min(n_workers, 1 + len(sentences) // _SENTENCES_PER_WORKER)
    workers = [_warm_worker(model) for _ in range(count)]
    free: SimpleQueue[_Worker] = SimpleQueue()
    for worker in workers:
        free.put(worker)

    def parse(sentence: str) -> Parse:
        worker = free.get()
        try:
            return worker.parse(sentence, as_treebank)
        finally:
            free.put(worker)

    with ThreadPoolExecutor(count) as pool:
        try:
            for finished in as_completed([pool.submit(parse, s) for s in sentences]):
                yield finished.result()
        except BaseException:
            for worker in workers:
                worker.kill()
            pool.shutdown(cancel_futures=True)
            for worker in workers:
                worker.close()
            raise
    _idle.extend(workers)
    _close_idle(_MOST_IDLE)


class _Worker:
    """One process at a time, which is replaced when it dies."""

    def __init__(self, model: Path) -> None:
        self.model = model
        self._process: subprocess.Popen[bytes] | None = None
        self._launching = threading.Lock()
        self._killed = False

    def parse(self, sentence: str, as_treebank: bool) -> Parse:
        process = self._process
        if process is None or process.poll() is not None:
            self.close()
            process = self._launch()
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            process.stdin.write(json.dumps([sentence, as_treebank]).encode() + b"\n")
            process.stdin.flush()
        answer = process.stdout.readline()
        if answer.endswith(b"\n"):
            return Parse(sentence, **json.loads(answer))
        self.close()
        failure = f"the parser stopped with status {process.returncode}"
        return Parse(sentence, failure=failure, crashed=True)

    def kill(self) -> None:
        """From another thread than the one that parses."""
        with self._launching:
            self._killed = True
            if process := self._process:
                process.kill()

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(BrokenPipeError), process:
                process.kill()
            process.wait()

    def _launch(self) -> subprocess.Popen[bytes]:
        # Not multiprocessing, which would run the user's script again.
        program = (
            f"import sys; sys.path[:] = {list(map(str, sys.path))!r}; "
            "from relsvm.text.constituency.charniak_worker import serve; serve(sys.argv[1])"
        )
        # Popen waits for a pipe to close, which the child of a fork would hold open.
        with fork_waits(), self._launching:
            if self._killed:
                raise CancelledError
            process = self._process = subprocess.Popen(
                [sys.executable, "-c", program, str(self.model / "parser")],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C is for the parent to handle
            )
        assert process.stdout
        if not process.stdout.readline():
            raise damaged(self.model, f"the parser stopped on loading it, status {process.wait()}")
        return process


# Workers that have loaded their model and wait for the next call. Each pop is atomic.
_idle: list[_Worker] = []


def _warm_worker(model: Path) -> _Worker:
    with suppress(IndexError):
        while (worker := _idle.pop()).model != model:
            worker.close()
        return worker
    return _Worker(model)


@atexit.register
def _close_idle(keep: int = 0) -> None:
    with suppress(IndexError):
        while len(_idle) > keep:
            _idle.pop(0).close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)
