"""Downloading WordNet and the parser's model from NLTK's data server, or a mirror of it.

NLTK's own downloader refuses proxies, mirrors on a private network, and a group's shared folder.
"""

import hashlib
import os
import tempfile
import zipfile
from collections.abc import Iterable
from http.client import HTTPException
from pathlib import Path
from typing import IO
from urllib.parse import urljoin, urlsplit
from urllib.request import urlopen
from xml.etree import ElementTree

from relsvm._util.atomic import PathLike
from relsvm._util.progress import progress
from relsvm.errors import InputError
from relsvm.text.constituency.resources import DESCRIPTIONS, nltk_folders

INDEX_URL = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/index.xml"
_SECONDS_OF_SILENCE = 60
_BLOCK_BYTES = 1 << 16


def download_resources(
    folder: PathLike | None = None,
    *,
    index_url: str | None = None,
    resources: Iterable[str] = tuple(DESCRIPTIONS),
) -> Path:
    """Download what ``Linker`` needs, skipping what the folder has, and return the folder.

    Parameters
    ----------
    folder : path, optional
        By default the first of NLTK's data folders that can be written, or ``~/nltk_data``.
    index_url : str, optional
        The ``index.xml`` of a mirror of NLTK's data.
    resources : list of str
        Any of ``"corpora/wordnet"``, ``"corpora/wordnet_ic"`` and ``"models/bllip_wsj_no_aux"``.
    """
    writable = (path for path in nltk_folders() if os.access(path, os.W_OK))
    target = Path(folder or next(writable, "~/nltk_data")).expanduser().absolute()
    for resource in resources:
        if os.path.isdir(target / resource):
            continue
        try:
            _install(_package(index_url or INDEX_URL, Path(resource).name), target / resource)
        except (OSError, ValueError, SyntaxError, HTTPException, zipfile.BadZipFile) as error:
            cause = " ".join(str(error).split())
            raise InputError(
                f"cannot download {DESCRIPTIONS[resource]} to {target}: {cause}. A proxy is named "
                "by HTTPS_PROXY, a mirror by --index-url, and another folder by --to"
            ) from None
    return target


def _package(index_url: str, name: str) -> dict[str, str]:
    """The index's entry, with the address to fetch it from."""
    with urlopen(index_url, timeout=_SECONDS_OF_SILENCE) as response:
        entry = ElementTree.parse(response).find(f".//package[@id='{name}']")
    if entry is None or not entry.attrib.keys() >= {"url", "size", "checksum"}:
        raise ValueError(f"{index_url} does not list {name}")
    # A plain copy of the server still names the original in its index.
    url = urljoin(index_url, entry.attrib["url"].removeprefix(urljoin(INDEX_URL, ".")))
    if urlsplit(url).scheme not in ("https", urlsplit(index_url).scheme):
        raise ValueError(f"{index_url} points to {url}, which is less safe than itself")
    return entry.attrib | {"url": url}


def _install(package: dict[str, str], location: Path) -> None:
    location.parent.mkdir(parents=True, exist_ok=True)
    # Unpacked in private and renamed into place, so that a stopped run leaves no half resource.
    with tempfile.TemporaryDirectory(prefix=".download", dir=location.parent) as scratch:
        with tempfile.TemporaryFile(dir=scratch) as file:
            _fetch(package, file)
            with zipfile.ZipFile(file) as archive:
                archive.extractall(scratch)
        if not location.is_dir():  # else another run was faster
            Path(scratch, location.name).rename(location)


def _fetch(package: dict[str, str], file: IO[bytes]) -> None:
    expected = package.get("sha256_checksum")
    digest = hashlib.sha256() if expected else hashlib.md5(usedforsecurity=False)
    size = int(package["size"])
    with (
        urlopen(package["url"], timeout=_SECONDS_OF_SILENCE) as response,
        progress(package["id"], size, "bytes") as advance,
    ):
        while file.tell() <= size and (block := response.read(_BLOCK_BYTES)):
            digest.update(block)
            advance(file.write(block))
    if digest.hexdigest() != (expected or package["checksum"]):
        raise ValueError(f"{package['url']} does not have the checksum that the index gives")
