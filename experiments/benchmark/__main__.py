"""Measure speed and memory against their targets, on one thread unless a row says otherwise."""

import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from threadpoolctl import threadpool_limits

from experiments.arguments import experiment_parser
from experiments.benchmark import (
    auditing,
    engine,
    kelp,
    oversized,
    peers,
    presets,
    reading,
    relations,
    rules,
    scale,
    start,
    store,
    text,
    tuning,
)
from experiments.benchmark.beside import ONE_THREAD
from experiments.benchmark.measuring import Result, Setup
from relsvm.study.running import describe_machine, describe_versions

_USUAL = (
    peers.entailment,
    peers.questions,
    scale.fits,
    scale.single_trees,
    scale.many_classes,
    engine.values,
    engine.exactness,
    engine.threads,
    engine.solver,
    rules.rules,
    auditing.evidence,
    kelp.smoothed,
    kelp.partial_pairs,
    tuning.tuning,
    store.store,
    store.cluster,
    text.serving,
    reading.reading,
    scale.growth,
    start.start,
    oversized.refusals,
)
# Minutes each, so they run only when named.
_LONG = (
    scale.memory,
    scale.three_classes,
    scale.hundred_thousand,
    store.cluster_training,
    rules.linear_training,
    rules.a_million,
    presets.default_training,
    presets.default_relations,
    presets.averaging,
    presets.four_parts,
    presets.half_a_million,
    reading.reading_at_scale,
    text.prepared_pairs,
    text.preparing,
    text.training_again,
    text.preparing_ten_times,
    relations.linking_relations,
    relations.training_relations,
    relations.documents,
    relations.extracting,
    auditing.auditing,
    auditing.auditing_at_scale,
)
BENCHMARKS: dict[str, Callable[[Setup], Iterator[Result]]] = {
    benchmark.__name__: benchmark for benchmark in (*_USUAL, *_LONG)
}


def main() -> None:
    parser = experiment_parser("benchmark", __doc__)
    for flag, version in [("--tk12", "1.2"), ("--tk15", "1.5")]:
        parser.add_argument(
            flag, type=Path, help=f"the folder of SVM-light-TK {version}'s binaries"
        )
    parser.add_argument("--release", type=Path, help="the Python of a venv with the last release")
    parser.add_argument(
        "--only", nargs="+", choices=BENCHMARKS, default=[b.__name__ for b in _USUAL]
    )
    parser.add_argument("--repeats", type=int, default=5, help="runs behind each median")
    options = parser.parse_args()
    os.environ.update(ONE_THREAD)
    options.out.mkdir(parents=True, exist_ok=True)

    with (
        (options.out / "benchmark.md").open("w", encoding="utf-8") as report,
        tempfile.TemporaryDirectory(dir=options.out) as scratch,
        threadpool_limits(1),
    ):
        # Else what the user has linked before would be looked up, and not timed.
        os.environ["RELSVM_CACHE"] = str(Path(scratch, "cache").resolve())

        def say(line: str) -> None:
            print(line, flush=True)
            print(line, file=report, flush=True)

        say(", ".join(f"{k}: {v}" for k, v in (describe_machine() | describe_versions()).items()))
        say("\n| work | relsvm | beside | figure | target | |\n|---|---|---|---|---|---|")
        binaries = options.tk12, options.tk15
        setup = Setup(options.data, Path(scratch), *binaries, options.repeats, options.release)
        for name in options.only:
            for result in BENCHMARKS[name](setup):
                say(f"| {' | '.join(result.row())} |")


if __name__ == "__main__":
    main()
