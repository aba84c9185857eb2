"""Finding an encoder's files: in a folder, in Hugging Face's cache, or else on its hub."""

import os
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import xxhash

from relsvm._util.atomic import PathLike
from relsvm.errors import InputError, MissingResourceError, import_extra
from relsvm.text.disk_cache import is_keeping
from relsvm.text.warm import fork_waits

DEFAULT = "default"
# The default encoder, given each word alone.
STATIC = "static"
# Its float32 network: the quantised one gives a sentence other vectors in other batches.
DEFAULT_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"

_TOKENIZER = "tokenizer.json"
_NETWORKS = ("onnx/model.onnx", "model.onnx")
# How a network names a file that holds its weights: a tensor's external_data, in protobuf.
_WEIGHTS_FILE = re.compile(rb"\n\x08location\x12(?<=\x6a.{12})(.)(?=(.{1,127}))", re.DOTALL)


class EncoderFiles(NamedTuple):
    name: str
    version: str
    tokenizer: Path
    network: Path
    # The files of its weights, as the network names them.
    weights: tuple[str, ...]


def find_encoder(name: PathLike) -> EncoderFiles:
    """Only what the cache lacks is downloaded, so a second call needs no network."""
    name = os.fspath(name)
    if name in (DEFAULT, STATIC):
        return _from_hub(DEFAULT_REPOSITORY, DEFAULT_REVISION)
    if os.path.isdir(folder := os.path.abspath(os.path.expanduser(name))):
        return _from_folder(Path(folder))
    repository, _, revision = name.partition("@")
    if repository.count("/") != 1 or repository[0] in "/.~":
        raise MissingResourceError(
            f"there is no encoder {name!r}: give --embeddings the folder where it is, a Hugging "
            f"Face repository as owner/name, or {DEFAULT!r}"
        )
    return _from_hub(repository, revision or None)


def encoder_version(name: str) -> str:
    return DEFAULT_REVISION if name in (DEFAULT, STATIC) else find_encoder(name).version


@cache
def _from_folder(folder: Path) -> EncoderFiles:
    tokenizer = folder / _TOKENIZER
    network = next((folder / name for name in _NETWORKS if (folder / name).is_file()), None)
    if network is None or not tokenizer.is_file():
        raise _lacking(str(folder), _NETWORKS if network is None else (_TOKENIZER,))
    digest, weights = xxhash.xxh3_64(), _weights_files(network)
    for path in (tokenizer, network, *(network.parent / name for name in weights)):
        if not path.is_file():
            raise _lacking(str(folder), (os.path.relpath(path, folder),))
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    return EncoderFiles(str(folder), digest.hexdigest(), tokenizer, network, weights)


@cache
def _from_hub(repository: str, revision: str | None) -> EncoderFiles:
    asked = f"{repository}@{revision}" if revision else repository
    _, tokenizer = _hub_file(asked, revision, _TOKENIZER)
    commit = tokenizer.parent.name
    name, network = _hub_file(asked, commit, *_NETWORKS)
    weights = () if commit == DEFAULT_REVISION else _weights_files(network)
    for own in weights:
        _hub_file(asked, commit, name.removesuffix(network.name) + own)
    return EncoderFiles(repository, commit, tokenizer, network, weights)


def _hub_file(encoder: str, revision: str | None, *names: str) -> tuple[str, Path]:
    """The first of these files that the repository has, and where it is in the cache."""
    repository = encoder.partition("@")[0]
    with fork_waits():
        hub = import_extra("huggingface_hub.file_download", "nlp", "Embedding words")
        from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError
    for name in names:
        try:
            # The cache also knows which files a commit lacks.
            cached = hub.try_to_load_from_cache(repository, name, revision=revision)
            if isinstance(cached, str):
                return name, Path(cached)
            if cached is None:
                return name, Path(hub.hf_hub_download(repository, name, revision=revision))
        except Exception as error:  # the hub's errors, its HTTP library's, and the disk's
            if isinstance(error, EntryNotFoundError) and type(error) is not LocalEntryNotFoundError:
                continue
            raise _out_of_reach(encoder, name, error) from None
    raise _lacking(repository, names)


def _weights_files(network: Path) -> tuple[str, ...]:
    """The files beside a network that it needs, such as ``model.onnx_data``."""
    found = _WEIGHTS_FILE.findall(network.read_bytes())
    names = sorted({os.fsdecode(rest[: ord(length)]) for length, rest in found})
    for name in names:
        if Path(name).anchor or ".." in Path(name).parts:
            raise InputError(f"the network {network} names weights outside its folder: {name}")
    return tuple(names)


def export_advice(model: str) -> str:
    return (
        f"export it to ONNX with `optimum-cli export onnx --model {model} --task feature-extraction"
        " FOLDER`, of the package optimum-onnx[onnxruntime], and give that folder"
    )


def _out_of_reach(encoder: str, name: str, error: Exception) -> MissingResourceError:
    cause = " ".join(str(error).split())[:200]
    is_default = encoder == f"{DEFAULT_REPOSITORY}@{DEFAULT_REVISION}"
    option = "" if is_default else f" --embeddings {encoder}"
    remedy = f"run `relsvm download{option}` with a network"
    if is_keeping():  # as in training: a trained model cannot do without its encoder
        remedy += ", or do without word vectors by --embeddings none"
    return MissingResourceError(
        f"cannot download {name} of the encoder {encoder.partition('@')[0]} ({cause}): {remedy}"
    )


def _lacking(encoder: str, names: tuple[str, ...]) -> MissingResourceError:
    return MissingResourceError(
        f"the encoder {encoder} has no {' or '.join(names)}: {export_advice(encoder)}"
    )
