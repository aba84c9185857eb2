"""Files that are each past one limit, and how soon the command line refuses them."""

import gzip
import json
import os
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from experiments.benchmark.measuring import Result, Setup, medians

_MEMORY_CAP = 2 * 10**9


class Oversized(NamedTuple):
    content: Callable[[], bytes]
    message: str


def _pairs(*texts: str) -> bytes:
    records = (
        {"label": at % 2, "text_tree": text, "hypothesis_tree": "(H[0] h)"}
        for at, text in enumerate([*texts, "(T t)"])
    )
    return "\n".join(map(json.dumps, records)).encode()


def _flat(child: Callable[[int], str], count: int) -> str:
    return f"(S {' '.join(map(child, range(count)))})"


def _graph(seed: int) -> str:
    """A random graph on 20 placeholders. K_max of two is their largest common subgraph."""
    name = partial(random.Random(seed).randrange, 20)
    return _flat(lambda at: f"(E{'' if at else seed} (N[{name()}] w) (N[{name()}] w))", 60)


OVERSIZED = {
    "depth": Oversized(lambda: _pairs("(A " * 10**6 + "x" + ")" * 10**6), "deeper than the limit"),
    "nodes": Oversized(lambda: _pairs(_flat(lambda _: "(A a)", 10**6)), "more nodes than"),
    "placeholders": Oversized(
        lambda: _pairs(_flat(lambda n: f"(A[{n}] a)", 10**5)), "more than 1000 placeholders"
    ),
    "matching nodes": Oversized(
        lambda: _pairs(_flat(lambda n: f"(A (B w{n}))", 10**5)), "pairs of nodes that match"
    ),
    "search work": Oversized(lambda: _pairs(_graph(0), _graph(1)), 'method="beam"'),
    "line length": Oversized(lambda: _pairs(f"(A {'x' * 2**25})"), "line is longer than"),
    "passages": Oversized(
        lambda: json.dumps({"query": "a", "pos": "b", "neg": ["c"] * 3 * 10**6}).encode(),
        "the query passes the limit",
    ),
    "lines": Oversized(lambda: gzip.compress(b"\n" * 2**20) * 100, "more lines than"),
    "compression ratio": Oversized(
        lambda: gzip.compress(b"#" * (2**20 - 1) + b"\n") * 4096, "unpacked: larger than"
    ),
}


def train_within_cap(data: Path) -> subprocess.CompletedProcess[str]:
    import resource  # only POSIX systems have it

    return subprocess.run(
        [sys.executable, "-m", "relsvm", "train", "-q", "-j", "1", data, data.with_suffix(".h5")],
        capture_output=True,
        text=True,
        # The cap is on address space, of which BLAS reserves much for each core.
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_CAP, _MEMORY_CAP)),
    )


def refusals(setup: Setup) -> Iterator[Result]:
    data = setup.scratch / "oversized"

    def refuse(message: str) -> None:
        said = train_within_cap(data).stderr
        if message not in said:
            raise RuntimeError(f"expected a refusal with {message!r}, got: {said}")

    for name, oversized in OVERSIZED.items():
        data.write_bytes(oversized.content())
        (time,) = medians(setup.repeats, partial(refuse, oversized.message))
        work = f"`relsvm train` refuses a file past the limit on {name}"
        yield Result(work, "", "within 2 GB", time, at_most=2, unit=" s")
