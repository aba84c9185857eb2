"""``relsvm prepare``, ``relsvm download`` and ``relsvm sample``."""

from argparse import Namespace
from contextlib import closing
from pathlib import Path

from relsvm._util.atomic import replacing
from relsvm._util.checks import check_choice
from relsvm.cli import output, reading
from relsvm.cli.destinations import check_prepared_output, sources_of
from relsvm.cli.flags import Flags
from relsvm.errors import InputError
from relsvm.formats import write_examples
from relsvm.formats.options import READ_WITH
from relsvm.presets import Data, preset_for
from relsvm.sample import SAMPLE_FILES, sample_path
from relsvm.svm.prepare import choose
from relsvm.text.constituency.resources import PARTS, default_parts
from relsvm.text.disk_cache import keeping


@keeping()
def prepare(args: Namespace) -> None:
    check_prepared_output(args.output, *sources_of(args))
    X, y = reading.read(args, args.data, unlabelled="keep")
    flags = Flags(args)
    choice = choose(X, "classification", args.preset or "auto", changes=flags)
    if choice.linker is None and not args.preset:
        # Pairs with placeholders of their own train with no preset, but here they gain features.
        choice = choose(X, "classification", preset_for(Data.BARE_PAIRS), changes=flags)
    name, linker = choice.preset, choice.linker
    if flags.settings:
        unknown = next(iter(flags.settings))
        raise InputError(f"--set {unknown} names no parameter of the linker of the preset {name}")
    if linker is None:
        # With no linker's settings in it, this marks the file as prepared.
        write_examples(args.output, X, y, reading={READ_WITH: {}} | X.reading)
        output.note(args, f"wrote {len(X):,} examples to {args.output}")
        return
    linker.fit(X)
    if not args.scheduler:
        link = getattr(linker, "stream", linker.transform)
        write_examples(args.output, link(X), y, reading=X.reading)
    elif not hasattr(linker, "stream"):
        raise InputError(
            f"--scheduler needs --preset rules or relations, and the preset here is {name}"
        )
    else:
        from relsvm._util.scheduler import connected  # late, since it loads Dask

        with connected(args.scheduler) as client, closing(linker.stream(X, client=client)) as made:
            write_examples(args.output, made, y, reading=X.reading)
    summary = f"preset {name} ({linker.summary()})"
    output.note(args, f"wrote {len(X):,} examples to {args.output}, for the {summary}")


def download(args: Namespace) -> None:
    for part in args.parts:
        check_choice("a part", part, ("encoder", *PARTS))
    implied = ["encoder"] if args.embeddings else []
    if args.to or args.index_url:
        implied += PARTS
    parts = args.parts or implied or default_parts()
    if "encoder" in parts:
        from relsvm.text.encoder_files import DEFAULT, find_encoder

        files = find_encoder(args.embeddings or DEFAULT)
        output.note(args, f"the encoder {files.name} is in {files.tokenizer.parent}")
    if resources := [resource for part in parts for resource in PARTS.get(part, ())]:
        from relsvm.text.constituency.downloading import download_resources

        folder = download_resources(args.to, index_url=args.index_url, resources=resources)
        output.note(args, f"{folder} holds {', '.join(resources)}")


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
