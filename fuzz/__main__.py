"""Run one target under atheris. Other arguments, such as -max_total_time=60, go to libFuzzer."""

import argparse
import sys
import warnings
from contextlib import suppress
from pathlib import Path

import atheris


def main() -> None:
    # Imported here, so that atheris sees them load.
    from fuzz.targets import TARGETS
    from relsvm.errors import InputError

    parser = argparse.ArgumentParser(prog="python -m fuzz", description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("corpus", type=Path, help="a folder for the inputs that it keeps")
    options, flags = parser.parse_known_args()
    target = TARGETS[options.target]
    options.corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds()):
        (options.corpus / f"seed-{number}").write_bytes(seed)

    def run(data: bytes) -> None:
        with suppress(InputError):
            target.run(data)

    warnings.simplefilter("ignore")
    findings = f"-artifact_prefix={options.corpus}-"
    atheris.Setup([sys.argv[0], str(options.corpus), findings, "-timeout=30", *flags], run)
    atheris.Fuzz()


if __name__ == "__main__":
    with atheris.instrument_imports(include=["relsvm"], enable_loader_override=False):
        main()
