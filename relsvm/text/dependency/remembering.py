"""Linked examples and parses from the disk cache, so that a second run needs no parser."""

import functools
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from importlib import metadata
from typing import Any

from relsvm import __version__
from relsvm.data.dependencies import DependencyParse, Token
from relsvm.data.examples import Example, name_of
from relsvm.errors import InputError, placed
from relsvm.formats.records import from_record, to_record
from relsvm.text.dependency import pipelines
from relsvm.text.disk_cache import DiskCache, is_keeping
from relsvm.text.settings import SETTINGS_COLUMN, Linked, Numbered, Settings

# A model that answers a few at a time should not wait for the disk.
_FEWEST_EXAMPLES = 64
_LOOKED_UP_AT_ONCE, _KEPT_AT_ONCE = 32_768, 512
_LIBRARIES = ("spacy", "thinc", "onnxruntime", "tokenizers", "wordfreq")

_Link = Callable[[Sequence[Numbered]], Linked]


def link_remembering(link: _Link, examples: Sequence[Numbered], settings: Settings) -> Linked:
    """What ``link`` gives, which is asked only for the examples that the cache lacks."""
    if len(examples) < _FEWEST_EXAMPLES or not (
        cache := DiskCache[str]("linked", _maker(settings["pipeline"], settings))
    ):
        yield from link(examples)
        return
    for start in range(0, len(examples), _LOOKED_UP_AT_ONCE):
        yield from _through(cache, link, examples[start : start + _LOOKED_UP_AT_ONCE], settings)


def _through(
    cache: DiskCache[str], link: _Link, examples: Sequence[Numbered], settings: Settings
) -> Iterator[Example]:
    keys = [_key(*numbered) for numbered in examples]
    known, fresh = cache.get(keys), {}
    lacking = (own for own, key in zip(examples, keys, strict=True) if key not in known)
    with closing(link([(at, replace(raw, columns=None)) for at, raw in lacking])) as made:
        for done, ((_, raw), key) in enumerate(zip(examples, keys, strict=True), 1):
            example: Any = from_record(json.loads(known[key])) if key in known else next(made)
            if key not in known and is_keeping():
                example.id = example.group = None
                del example.columns[SETTINGS_COLUMN]
                fresh[key] = json.dumps(to_record(example))
            # Before the last is given, since a caller need not come back after it.
            if fresh and (len(fresh) == _KEPT_AT_ONCE or done == len(keys)):
                cache.put(fresh)
                fresh = {}
            columns = {**(raw.columns or {}), **example.columns, SETTINGS_COLUMN: settings}
            yield example.replace(id=raw.id, group=raw.group, columns=columns)


def parse_remembering(pipeline: str, texts: Sequence[str]) -> list[DependencyParse]:
    cache, tidy = DiskCache[str]("dependencies", _maker(pipeline)), [*map(pipelines.tidied, texts)]
    known = cache.get(tidy)
    if lacking := [text for text in dict.fromkeys(tidy) if text not in known]:
        parses = pipelines.load_pipeline(pipeline).parse(lacking)
        fresh = {t: json.dumps(parse.tokens) for t, parse in zip(lacking, parses, strict=True)}
        cache.put(fresh)
        known |= fresh
    return [DependencyParse(tuple(Token(*own) for own in json.loads(known[t]))) for t in tidy]


def _key(position: int, raw: Any) -> str:
    try:
        record = to_record(raw)
    except InputError as error:
        raise placed(name_of(raw, position), error) from None
    content = [own for own in record.items() if own[0] not in ("id", "group", "columns")]
    return json.dumps(content, default=repr)  # a user's parse may hold numpy's numbers


def _maker(pipeline: str | None, settings: Settings | None = None) -> str:
    """All that decides the output. A pipeline may be trained again under the same version."""
    files = pipeline and pipelines.files_of(pipeline)
    return json.dumps([__version__, _versions(), pipeline, files, settings], sort_keys=True)


@functools.cache
def _versions() -> list[list[str]]:
    return [[found.version for found in metadata.distributions(name=name)] for name in _LIBRARIES]
