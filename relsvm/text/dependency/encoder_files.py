"""Finding an encoder's files: in a folder, in Hugging Face's cache, or else on its hub."""

import os
from pathlib import Path
from typing import NamedTuple

import xxhash

from relsvm.errors import MissingResourceError, import_extra

DEFAULT = "default"
# Its float32 network: the quantised one gives a sentence other vectors in other batches.
DEFAULT_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"

_TOKENIZER = "tokenizer.json"
_NETWORK = "onnx/model.onnx"


class EncoderFiles(NamedTuple):
    name: str
    version: str
    tokenizer: Path
    network: Path


def find_encoder(name: str) -> EncoderFiles:
    """Only what the cache lacks is downloaded, so a second call needs no network."""
    if name == DEFAULT:
        return _from_hub(DEFAULT_REPOSITORY, DEFAULT_REVISION)
    folder = Path(name).expanduser()
    if os.path.isdir(folder):
        return _from_folder(folder)
    repository, _, revision = name.partition("@")
    if repository.count("/") != 1 or repository[0] in "/.~":
        raise MissingResourceError(
            f"there is no encoder {name!r}: give {DEFAULT!r}, a folder, or a Hugging Face "
            "repository as owner/name"
        )
    return _from_hub(repository, revision or None)


def _from_folder(folder: Path) -> EncoderFiles:
    tokenizer = folder / _TOKENIZER
    network = folder / _NETWORK if (folder / _NETWORK).exists() else folder / "model.onnx"
    if not (tokenizer.is_file() and network.is_file()):
        raise MissingResourceError(
            f"{folder} is not an encoder: it needs {_TOKENIZER}, and {_NETWORK} or model.onnx"
        )
    digest = xxhash.xxh3_64(tokenizer.read_bytes())
    digest.update(network.read_bytes())
    return EncoderFiles(str(folder), digest.hexdigest(), tokenizer, network)


def _from_hub(repository: str, revision: str | None) -> EncoderFiles:
    tokenizer = _hub_file(repository, _TOKENIZER, revision)
    commit = tokenizer.parent.name
    return EncoderFiles(repository, commit, tokenizer, _hub_file(repository, _NETWORK, commit))


def _hub_file(repository: str, file: str, revision: str | None) -> Path:
    hub = import_extra("huggingface_hub", "nlp", "Embedding words")
    try:
        cached = hub.try_to_load_from_cache(repository, file, revision=revision)
        if isinstance(cached, str):
            return Path(cached)
        return Path(hub.hf_hub_download(repository, file, revision=revision))
    except Exception as error:  # the hub's errors, its HTTP library's, and the disk's
        cause = " ".join(str(error).split())[:200]
        option = "" if repository == DEFAULT_REPOSITORY else f" --embeddings {repository}"
        raise MissingResourceError(
            f"cannot download {file} of the encoder {repository} ({cause}): run `relsvm download"
            f"{option}` with a network, or do without word vectors by --embeddings none"
        ) from None
