"""Charniak's parser, in worker processes."""

import json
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
from relsvm.text.charniak_worker import OPTIONS
from relsvm.text.resources import damaged, read_resource

# Starting a worker costs as much as parsing about this many sentences.
_SENTENCES_PER_WORKER = 8


@dataclass(frozen=True, slots=True)
class Parse:
    """What a parser made of one sentence: a bracketed tree, or why there is none."""

    sentence: str
    tree: str | None = None
    failure: str | None = None
    crashed: bool = False  # such a failure may not recur


def parser_identity(model: Path) -> str:
    """A digest of what decides a parse, beside the sentence."""
    vocabulary = read_resource(model, "parser/pSgT.txt")
    return xxhash.xxh3_64_hexdigest(json.dumps(OPTIONS).encode() + vocabulary)


def parse_in_workers(
    sentences: Sequence[str], model: Path, n_workers: int
) -> Generator[Parse, None, None]:
    """Yield each sentence's parse as it is finished. Closing the generator ends the workers."""
    import_extra("bllipparser", "text", "Parsing sentences")
    waiting: SimpleQueue[str] = SimpleQueue()
    for sentence in sentences:
        waiting.put(sentence)
    finished: SimpleQueue[Parse | Exception] = SimpleQueue()
    count = min(n_workers, 1 + len(sentences) // _SENTENCES_PER_WORKER)
    workers = [_Worker(model, waiting, finished) for _ in range(count)]
    try:
        for worker in workers:
            worker.start()
        for _ in sentences:
            result = finished.get()
            if isinstance(result, Exception):
                raise result
            yield result
    finally:
        for worker in workers:
            worker.stop()


class _Worker(threading.Thread):
    """Feeds sentences to one process, and replaces the process when it dies."""

    def __init__(
        self, model: Path, waiting: SimpleQueue[str], finished: SimpleQueue[Parse | Exception]
    ) -> None:
        super().__init__(daemon=True)
        self._model, self._waiting, self._finished = model, waiting, finished
        self._process: subprocess.Popen[bytes] | None = None
        self._launching = threading.Lock()
        self._stopping = False

    def run(self) -> None:
        try:
            while not self._stopping:
                self._finished.put(self._parse(self._waiting.get_nowait()))
        except Empty:
            pass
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
            process.stdin.write(json.dumps(sentence).encode() + b"\n")
            process.stdin.flush()
        answer = process.stdout.readline()
        if answer.endswith(b"\n"):
            return Parse(sentence, **json.loads(answer))
        self._end_process()
        failure = f"the parser stopped with status {process.returncode}"
        return Parse(sentence, failure=failure, crashed=True)

    def _launch(self) -> subprocess.Popen[bytes]:
        # Not multiprocessing, which would run the user's script again.
        program = (
            f"import sys; sys.path[:] = {list(map(str, sys.path))!r}; "
            "from relsvm.text.charniak_worker import serve; serve(sys.argv[1])"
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
            with suppress(BrokenPipeError), process:
                process.kill()
            process.wait()
