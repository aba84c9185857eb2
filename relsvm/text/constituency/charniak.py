"""Charniak's parser, in worker processes."""

import atexit
import json
import os
import subprocess
import sys
import threading
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue

import xxhash

from relsvm.errors import import_extra
from relsvm.text.constituency.charniak_worker import OPTIONS
from relsvm.text.constituency.resources import damaged, read_resource

# Starting a worker costs as much as parsing about this many sentences.
_SENTENCES_PER_WORKER = 8
_MOST_IDLE = 2

Process = subprocess.Popen[bytes]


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
    options = json.dumps(OPTIONS) + "treebank" * as_treebank
    return xxhash.xxh3_64_hexdigest(options.encode() + vocabulary)


def parse_in_workers(
    sentences: Sequence[str], model: Path, n_workers: int, as_treebank: bool = False
) -> Generator[Parse, None, None]:
    """Yield each sentence's parse as it is finished. Closing the generator ends busy workers."""
    import_extra("bllipparser", "text", "Parsing sentences")
    waiting: SimpleQueue[str] = SimpleQueue()
    for sentence in sentences:
        waiting.put(sentence)
    finished: SimpleQueue[Parse | Exception] = SimpleQueue()
    count = min(n_workers, 1 + len(sentences) // _SENTENCES_PER_WORKER)
    workers = [_Worker(model, as_treebank, waiting, finished) for _ in range(count)]
    try:
        for worker in workers:
            worker.start()
        for left in reversed(range(len(sentences))):
            result = finished.get()
            if isinstance(result, Exception):
                raise result
            if not left:
                for worker in workers:
                    worker.join()  # so that each keeps its process warm
            yield result
    finally:
        for worker in workers:
            worker.stop()


class _Idle:
    """Processes that have loaded their model and wait for the next call."""

    def __init__(self) -> None:
        self.forget()
        atexit.register(self.end_all)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self.forget)

    def forget(self) -> None:
        self._lock = threading.Lock()
        self._waiting: list[tuple[Path, Process]] = []

    def take(self, model: Path) -> Process | None:
        with self._lock:
            for entry in self._waiting:
                if entry[0] == model and entry[1].poll() is None:
                    self._waiting.remove(entry)
                    return entry[1]
        return None

    def keep(self, model: Path, process: Process) -> None:
        with self._lock:
            self._waiting.append((model, process))
            if len(self._waiting) > _MOST_IDLE:
                _end(self._waiting.pop(0)[1])

    def end_all(self) -> None:
        with self._lock:
            while self._waiting:
                _end(self._waiting.pop()[1])


_IDLE = _Idle()


class _Worker(threading.Thread):
    """Feeds sentences to one process, and replaces the process when it dies."""

    def __init__(
        self,
        model: Path,
        as_treebank: bool,
        waiting: SimpleQueue[str],
        finished: SimpleQueue[Parse | Exception],
    ) -> None:
        super().__init__(daemon=True)
        self._model, self._waiting, self._finished = model, waiting, finished
        self._as_treebank = as_treebank
        self._process = _IDLE.take(model)
        self._launching = threading.Lock()
        self._stopping = False

    def run(self) -> None:
        try:
            while not self._stopping:
                self._finished.put(self._parse(self._waiting.get_nowait()))
        except Empty:
            with self._launching:
                if self._process and not self._stopping:
                    _IDLE.keep(self._model, self._process)
                    self._process = None
        except Exception as error:
            self._finished.put(error)
        finally:
            self._end_process()

    def stop(self) -> None:
        with self._launching:
            self._stopping = True
            if process := self._process:
                process.kill()
        if self.is_alive():
            self.join()

    def _parse(self, sentence: str) -> Parse:
        process = self._process or self._launch()
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            process.stdin.write(json.dumps([sentence, self._as_treebank]).encode() + b"\n")
            process.stdin.flush()
        answer = process.stdout.readline()
        if answer.endswith(b"\n"):
            return Parse(sentence, **json.loads(answer))
        self._end_process()
        failure = f"the parser stopped with status {process.returncode}"
        return Parse(sentence, failure=failure, crashed=True)

    def _launch(self) -> Process:
        # Not multiprocessing, which would run the user's script again.
        program = (
            f"import sys; sys.path[:] = {list(map(str, sys.path))!r}; "
            "from relsvm.text.constituency.charniak_worker import serve; serve(sys.argv[1])"
        )
        with self._launching:
            if self._stopping:
                raise Empty
            process = self._process = subprocess.Popen(
                [sys.executable, "-c", program, str(self._model / "parser")],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C is for the parent to handle
            )
        assert process.stdout
        if not process.stdout.readline():
            raise damaged(self._model, f"the parser stopped on loading it, status {process.wait()}")
        return process

    def _end_process(self) -> None:
        process, self._process = self._process, None
        if process:
            _end(process)


def _end(process: Process) -> None:
    with suppress(BrokenPipeError), process:
        process.kill()
    process.wait()
