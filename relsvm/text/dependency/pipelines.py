"""spaCy's pipelines, which make a ``DependencyParse`` of a text."""

import json
import threading
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from relsvm.data.dependencies import NEEDS_UNIVERSAL_TAGS, DependencyParse
from relsvm.data.spacy_docs import entities_by_sentence, parse_of
from relsvm.errors import DataWarning, InputError, MissingResourceError, import_extra
from relsvm.text.warm import fork_waits, kept_warm

_LABELLERS = ("entity_linker", "textcat", "textcat_multilabel", "spancat")
_SIZES = ("sm", "md", "lg", "trf")
_ENDINGS = ".!?…。！？"
_TEXTS_PER_BATCH = 64
# A zero-width space, NUL, a byte order mark, a soft hyphen, and lone surrogates.
_INVISIBLE = {0x200B: " ", 0: " ", **dict.fromkeys([0xFEFF, 0xAD, *range(0xD800, 0xE000)])}

# Quotes and dashes as the parsers' training data has them: "wasn’t" is else no negation.
TYPEWRITTEN = str.maketrans("’‘‚‛ʼ′´`“”„‟″‐‑‒–—―−", "'" * 8 + '"' * 5 + "-" * 7)

# For offsets to hold, a soft hyphen stays in its word until the word is cut out.
_AS_SPACE = dict.fromkeys(_INVISIBLE.keys() - {0xAD}, " ")


class Pipeline:
    """A loaded pipeline. It is safe across threads; get it from ``load_pipeline``."""

    # Names come from the tags, and finding entities would take as long as parsing.
    _UNUSED: tuple[str, ...] = ("ner", "entity_ruler", *_LABELLERS)

    def __init__(self, name: str) -> None:
        spacy = import_extra("spacy", "nlp", "Parsing sentences")
        # Else spaCy would import any package of that name, and the name may come from a file.
        version_of(name)
        files_of(name)
        try:
            self._nlp = spacy.load(name, exclude=self._UNUSED)
        except (ImportError, OSError, ValueError) as error:
            cause = " ".join(str(error).split())[:300]
            raise MissingResourceError(
                f"cannot load the spaCy pipeline {name!r}: {cause}"
            ) from None
        self._lock = threading.Lock()
        self._make_ready(name)

    def _make_ready(self, name: str) -> None:
        probe = self._nlp("a b")
        if not probe.has_annotation("DEP"):
            raise InputError(f"the spaCy pipeline {name!r} has no dependency parser")
        if not probe.has_annotation("POS"):
            message = f"the spaCy pipeline {name!r} gives {NEEDS_UNIVERSAL_TAGS}"
            warnings.warn(message, DataWarning, stacklevel=1)

    def parse(self, texts: Sequence[str]) -> list[DependencyParse]:
        with self._in_use():
            return [parse_of(doc) for doc in self._parsed(map(tidied, texts))]

    def parse_words(self, texts: Sequence[tuple[Any, Any]]) -> list[DependencyParse]:
        """Each text is its words, and whether a space follows each. The words stay as they are.

        A sentence may start only after a full stop or its like, since in unfamiliar text the
        parser would start them anywhere.
        """
        from spacy.tokens import Doc

        def doc(words: Sequence[str], spaces: Sequence[bool]) -> Doc:
            starts: list[Any] = [
                True,
                *(None if word[-1] in _ENDINGS else False for word in words[:-1]),
            ]
            return Doc(self._nlp.vocab, [*words], [*spaces], sent_starts=starts[: len(words)])

        parts = self._nlp.pipe_names
        retokenizing = [part for part in parts if self._nlp.get_pipe_meta(part).retokenizes]
        parses = []
        with self._in_use():
            docs = self._parsed((doc(*text) for text in texts), without=retokenizing)
            for (words, spaces), parsed in zip(texts, docs, strict=True):
                if _words_of(parsed) != list(words):  # a part need not declare that it retokenizes
                    parsed = self._without_retokenizing(doc(words, spaces), retokenizing)
                parses.append(parse_of(parsed))
        return parses

    def tokenize(self, texts: Sequence[str]) -> list[tuple[tuple[int, int], ...]]:
        """Where each word starts and ends in the text as it is."""
        with self._in_use():
            docs = (self._nlp.make_doc(text.translate(_AS_SPACE | TYPEWRITTEN)) for text in texts)
            return [tuple((t.idx, t.idx + len(t)) for t in doc if not t.is_space) for doc in docs]

    def _parsed(self, texts: Iterable[Any], without: Sequence[str] = ()) -> Iterator[Any]:
        return self._nlp.pipe(texts, batch_size=_TEXTS_PER_BATCH, disable=without)

    def _without_retokenizing(self, doc: Any, known: Sequence[str]) -> Any:
        """Each part works on a copy, which is dropped if its words have changed."""
        for name, part in self._nlp.pipeline:
            if name not in known and _words_of(result := part(doc.copy())) == _words_of(doc):
                doc = result
        return doc

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        # Outside a memory zone the vocabulary would keep every word that it ever met.
        # The zone is closed without the exception, on which older spaCy would skip its cleaning.
        with fork_waits(), self._lock, closing(ExitStack()) as zone:
            zone.enter_context(self._nlp.memory_zone())
            yield


class Recogniser(Pipeline):
    """The parts of a pipeline that find sentences and entities. Get it from ``load_recogniser``."""

    _UNUSED = ("parser", "tagger", "morphologizer", "lemmatizer", "attribute_ruler", *_LABELLERS)

    def _make_ready(self, name: str) -> None:
        nlp = self._nlp
        if not any("doc.ents" in nlp.get_pipe_meta(part).assigns for part in nlp.pipe_names):
            raise InputError(f"the spaCy pipeline {name!r} has no entity recogniser")
        for part in nlp.pipe_names:
            meta = nlp.get_pipe_meta(part)
            if meta.retokenizes and "token.dep" in meta.requires:  # which the parser would give
                nlp.disable_pipe(part)
        if "senter" in nlp.component_names:
            nlp.enable_pipe("senter")
        elif "sentencizer" not in nlp.pipe_names:
            nlp.add_pipe("sentencizer", first=True)

    def sentences(self, texts: Sequence[str]) -> list[list[tuple[str, list[Any]]]]:
        """Each text's sentences, with their entities."""
        with self._in_use():
            return [entities_by_sentence(doc) for doc in self._parsed(map(tidied, texts))]


load_pipeline, load_recogniser = kept_warm(Pipeline), kept_warm(Recogniser)


@cache
@fork_waits()
def installed_pipelines() -> dict[str, str]:
    """The version of each, by name."""
    points = metadata.entry_points(group="spacy_models")
    return {point.name: point.dist.version for point in points if point.dist}


def pipeline_for(language: str) -> str:
    """The smallest of spaCy's general pipelines for the language that is installed."""
    names = _installed(lambda name: name.startswith(f"{language}_") and _is_general(name))
    if names:
        return min(sorted(names), key=_size)
    spacy = import_extra("spacy", "nlp", "Parsing sentences")
    if not Path(spacy.__path__[0], "lang", language).is_dir():
        raise InputError(f"spaCy has no language {language!r}: give a code such as en, de or zh")
    genre = "web" if language in ("en", "zh") else "news"
    raise MissingResourceError(
        f"no spaCy pipeline is installed for the language {language!r}: "
        f"run `python -m spacy download {language}_core_{genre}_sm`"
    )


def version_of(name: str) -> str:
    if _installed(name.__eq__):
        return installed_pipelines()[name]
    if version := _description(name).get("version"):
        return str(version)
    import_extra("spacy", "nlp", "Parsing sentences")
    if not name.isidentifier():
        raise MissingResourceError(
            f"{name!r} is not the folder of a spaCy pipeline: say where it is with --pipeline"
        )
    remedy = (
        f"run `python -m spacy download {name}`" if _is_general(name) else "install its package"
    )
    raise MissingResourceError(
        f"the spaCy pipeline {name!r} is not installed: {remedy}, or name another with --pipeline"
    )


@cache
def files_of(name: str) -> list[tuple[str, int, int]]:
    """Each file's name, size and time, as of no later than when this process loaded them."""
    package = find_spec(name) if name in installed_pipelines() else None
    folder = Path(package.origin).parent if package and package.origin else Path(name)
    paths = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return sorted((path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in paths)


def language_of(name: str) -> str | None:
    """A folder states its language, and a package's name begins with it."""
    stated = _description(name).get("lang")
    return stated or (name.partition("_")[0] if name.isidentifier() and "_" in name else None)


def _installed(wanted: Callable[[str], bool]) -> list[str]:
    if not any(map(wanted, installed_pipelines())):
        installed_pipelines.cache_clear()  # a notebook may have installed it since
    return list(filter(wanted, installed_pipelines()))


def _is_general(name: str) -> bool:
    """As spaCy's own are, and unlike scispaCy's en_core_sci_sm."""
    return name.partition("_")[2].startswith(("core_web_", "core_news_"))


def _words_of(doc: Any) -> list[str]:
    return [token.text for token in doc]


def _size(name: str) -> int:
    size = name.rpartition("_")[2]
    return _SIZES.index(size) if size in _SIZES else len(_SIZES)


def _description(folder: str) -> dict[str, Any]:
    try:
        return dict(json.loads(Path(folder, "meta.json").read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def tidied(text: str) -> str:
    """Without the differences that a reader cannot see, which would each change the parse."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())
