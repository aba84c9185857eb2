"""Finding and downloading WordNet and the parser's model, which live in NLTK's data folders."""

import os
import zipfile
from pathlib import Path

from relsvm._util.atomic import PathLike
from relsvm.errors import InputError, MissingResourceError

WORDNET = "corpora/wordnet"
WORDNET_COUNTS = "corpora/wordnet_ic"
PARSER_MODEL = "models/bllip_wsj_no_aux"

_DESCRIPTIONS = {
    WORDNET: "WordNet",
    WORDNET_COUNTS: "WordNet's table of information content",
    PARSER_MODEL: "the model of Charniak's parser",
}


def download_resources(folder: PathLike | None = None, *, index_url: str | None = None) -> Path:
    """Download what the linker needs, skipping what is up to date, and return the folder.

    Parameters
    ----------
    folder : path, optional
        By default NLTK's own choice, where the linker looks without being told.
    index_url : str, optional
        The index of a mirror of NLTK's data.
    """
    from nltk.downloader import Downloader, ErrorMessage

    from relsvm._util.progress import progress

    downloader = Downloader(server_index_url=index_url)
    target = Path(folder or downloader.default_download_dir()).expanduser().absolute()
    with progress("downloading", len(_DESCRIPTIONS), "resources") as advance:
        for resource, description in _DESCRIPTIONS.items():
            try:
                messages = downloader.incr_download(Path(resource).name, str(target))
                causes = [m.message for m in messages if isinstance(m, ErrorMessage)]
            except (OSError, ValueError, SyntaxError) as error:
                causes = [str(error)]
            if causes:
                cause = " ".join(causes[0].split())
                raise InputError(f"cannot download {description} to {target}: {cause}")
            advance(1)
    return target


def find_resource(resource: str, folder: PathLike | None) -> Path:
    """The folder or zip file of a resource: in ``folder`` if given, else on NLTK's data path."""
    roots = _nltk_folders() if folder is None else [Path(folder).expanduser()]
    for root in roots:
        if os.path.isdir(root / resource):
            return (root / resource).absolute()
        # NLTK leaves WordNet zipped; the parser can read only a folder.
        if resource != PARSER_MODEL and os.path.isfile(root / f"{resource}.zip"):
            return (root / f"{resource}.zip").absolute()
    if folder is None:
        remedy = "is not installed: run `relsvm download`, or set NLTK_DATA to a folder that has it"
    else:
        remedy = f"is not in {os.fspath(folder)}: run `relsvm download --to {os.fspath(folder)}`"
    raise MissingResourceError(f"{_DESCRIPTIONS[resource]} ({resource}) {remedy}")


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
        f"{location} is damaged ({cause}): delete it and run `relsvm download`"
    )


def _nltk_folders() -> list[Path]:
    import nltk.data

    # NLTK reads the variable only when it is imported.
    named = os.environ.get("NLTK_DATA", "").split(os.pathsep)
    return [Path(str(folder)).expanduser() for folder in [*named, *nltk.data.path] if folder]
