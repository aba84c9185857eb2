"""Finding WordNet and the parser's model, which live in NLTK's data folders."""

import os
import zipfile
from importlib.util import find_spec
from pathlib import Path

from relsvm._util.atomic import PathLike
from relsvm.errors import MissingResourceError
from relsvm.text.warm import fork_waits

WORDNET = "corpora/wordnet"
WORDNET_COUNTS = "corpora/wordnet_ic"
PARSER_MODEL = "models/bllip_wsj_no_aux"
# By the names that ``relsvm download`` takes.
PARTS = {"wordnet": (WORDNET, WORDNET_COUNTS), "parser": (PARSER_MODEL,)}

DESCRIPTIONS = {
    WORDNET: "WordNet",
    WORDNET_COUNTS: "WordNet's table of information content",
    PARSER_MODEL: "the model of Charniak's parser",
}


def charniak_is_installed() -> bool:
    """Whether the extra ``relsvm[text]`` is there."""
    return find_spec("bllipparser") is not None


def default_parts() -> list[str]:
    """What ``relsvm download`` fetches unless it is told: what the installed extras use."""
    parts = ["encoder"] if find_spec("onnxruntime") else []
    return [*parts, *PARTS] if charniak_is_installed() or not parts else parts


def find_resource(resource: str, folder: PathLike | None) -> Path:
    """The folder or zip file of a resource: in ``folder`` if given, else on NLTK's data path."""
    roots = nltk_folders() if folder is None else [Path(folder).expanduser()]
    for root in roots:
        if os.path.isdir(root / resource):
            return (root / resource).absolute()
        # NLTK leaves WordNet zipped; the parser can read only a folder.
        if resource != PARSER_MODEL and os.path.isfile(root / f"{resource}.zip"):
            return (root / f"{resource}.zip").absolute()
    if folder is None:
        remedy = f"is not installed: run `{_command(resource)}`, or set NLTK_DATA to its folder"
    else:
        remedy = f"is not in {os.fspath(folder)}: run `relsvm download --to {os.fspath(folder)}`"
    raise MissingResourceError(f"{DESCRIPTIONS[resource]} ({resource}) {remedy}")


def read_resource(location: Path, name: str) -> bytes:
    """One file of a resource that ``find_resource`` located."""
    try:
        if location.is_dir():
            return (location / name).read_bytes()
        with zipfile.ZipFile(location) as archive:
            return archive.read(f"{location.stem}/{name}")
    except (OSError, KeyError, zipfile.BadZipFile) as error:
        raise damaged(location, f"cannot read {name}: {error}") from error


def damaged(location: Path, cause: str) -> MissingResourceError:
    return MissingResourceError(
        f"{location} is damaged ({cause}): delete it and run `{_command(location.stem)}`"
    )


def _command(resource: str) -> str:
    part = "wordnet" if "wordnet" in resource else "parser"
    return "relsvm download" if part in default_parts() else f"relsvm download {part}"


@fork_waits()
def nltk_folders() -> list[Path]:
    import nltk.data

    # NLTK reads the variable only when it is imported.
    named = os.environ.get("NLTK_DATA", "").split(os.pathsep)
    return [Path(str(folder)).expanduser() for folder in [*named, *nltk.data.path] if folder]
