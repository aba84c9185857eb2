"""``relsvm prepare``, ``relsvm download`` and ``relsvm sample``."""

from argparse import Namespace
from pathlib import Path

from relsvm._util.atomic import replacing
from relsvm.cli import inputs, output, reading
from relsvm.errors import InputError
from relsvm.formats import write_examples
from relsvm.sample import SAMPLE_FILES, sample_path
from relsvm.text import download_resources


def prepare(args: Namespace) -> None:
    inputs.check_output(args.output, args.data)
    X, y = reading.read(args, args.data, unlabelled="keep")
    args.preset = args.preset or "best"
    write_examples(args.output, inputs.linked(inputs.choose_preset(args, X), X), y)
    output.note(args, f"wrote {len(X):,} examples to {args.output}")


def download(args: Namespace) -> None:
    output.note(args, f"WordNet and the parser's model are in {download_resources(args.to)}")


def sample(args: Namespace) -> None:
    copies = {Path(args.folder, name): sample_path(name).read_bytes() for name in SAMPLE_FILES}
    for path, content in copies.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path} exists and differs from the sample; choose another folder")
    Path(args.folder).mkdir(parents=True, exist_ok=True)
    for path, content in copies.items():
        with replacing(path) as temporary:
            temporary.write_bytes(content)
    output.note(args, f"wrote {', '.join(SAMPLE_FILES)} to {args.folder}")
