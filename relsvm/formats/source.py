"""A text file, line by line."""

import codecs
import io
import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, dropwhile, islice
from typing import Any

from relsvm._util.atomic import PathLike
from relsvm.errors import InputError
from relsvm.formats.limits import MIB
from relsvm.formats.opening import Content
from relsvm.formats.origin import Origin

_HEAD_BYTES = 64 * MIB
_SAMPLED_CHARACTERS = 2**16
_CHUNKS_OF_A_BLOCK = 16
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_XML_ENCODING = re.compile(rb"\s*<\?xml[^>]{0,100}encoding=[\"'](?!utf|us-ascii)([\w.-]+)", re.I)
_NAME_IT = "name its encoding with encoding= (--encoding)"


class Source(Origin):
    """``usual`` is a model's encoding, which a file that is not Unicode is taken to have."""

    def __init__(
        self,
        content: Content,
        encoding: str | None = None,
        usual: str | None = None,
        on_bad_row: str | None = None,
    ) -> None:
        super().__init__(content.name, on_bad_row=on_bad_row)
        self.content, self._given, self._usual = content, encoding, usual
        # In a folder: its path there, and the file that each document's name was first met in.
        self.title = os.path.basename(self.name)
        self.documents: dict[str, str] | None = None
        # What the files of a folder find out once for all, and their paths.
        self.shared: dict[Any, Any] = {}
        self.siblings: Sequence[str] = ()
        # A spreadsheet's rows as lines of CSV, which then stand in for the content.
        self.sheet: list[str] | None = None

    def corpus_has(self, pattern: re.Pattern[str]) -> bool:
        """Whether this file does, or another of its folder with the same suffix."""
        if pattern not in self.shared:
            suffix = os.path.splitext(self.name)[1]
            paths = (own for own in self.siblings if own != self.name and own.endswith(suffix))
            sources = chain([self], (read_source(path, self._given) for path in paths))
            self.shared[pattern] = any(any(map(pattern.search, own.blocks())) for own in sources)
        return self.shared[pattern]

    def as_written(self) -> str:
        """The whole text with its own line ends and byte order mark, for offsets to count in."""
        deque(self.blocks(), maxlen=0)  # for its errors, which have a line
        return b"".join(self.content.chunks()).decode(self.encoding)

    def document(self, name: str) -> str:
        """A name for one of its documents, that no other file of its folder has."""
        is_free = (
            self.documents is None or self.documents.setdefault(name, self.title) == self.title
        )
        return name if is_free else f"{self.title}:{name}"

    @cached_property
    def encoding(self) -> str:
        head = self.content.checked_head(0 if self._given else _HEAD_BYTES)
        return self._known(self._given or self._encoding_of(head))

    @cached_property
    def sample(self) -> str:
        """The text from its first line that is no remark, by which its format is recognised."""
        lines, size = [], 0
        for line in dropwhile(is_remark, (line for _, line in islice(self.lines(), 10_000))):
            lines.append(line)
            if (size := size + len(line)) >= _SAMPLED_CHARACTERS:
                break
        return "".join(lines)[:_SAMPLED_CHARACTERS]

    def shows(self, line: re.Pattern[str]) -> bool:
        """Whether one of the sample's first three lines is like this. The others may be strays."""
        return any(map(line.match, self.sample.split("\n", 3)[:3]))

    def lines(self, *, as_written: bool = False) -> Iterator[tuple[int, str]]:
        """Every line with its number, and with a plain newline unless ``as_written``."""
        if self.sheet is not None:
            return enumerate(self.sheet, 1)
        blocks = self.blocks(as_written=as_written)
        files = (io.StringIO(block, newline="" if as_written else "\n") for block in blocks)
        return enumerate(chain.from_iterable(files), 1)

    def filled_lines(self, *comments: str) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, and do not start as one of the ``comments``."""
        for number, line in self.lines():
            if (text := line.lstrip()) and not text.startswith(comments):
                yield number, line

    def blocks(self, *, as_written: bool = False) -> Iterator[str]:
        """The text, in runs of whole lines. Only a JSON array's long lines are cut."""
        decoder = codecs.getincrementaldecoder(self.encoding)()
        newlines = io.IncrementalNewlineDecoder(decoder, translate=not as_written)
        done = 0
        unfinished: list[str] = []
        for chunk in chain(self.content.chunks(), [b""]):
            try:
                text = newlines.decode(chunk, final=not chunk)
            except UnicodeDecodeError as error:
                before = error.object[: error.start].decode(self.encoding, errors="ignore")
                cause = f"the byte 0x{error.object[error.start]:02x} is not {self.encoding} text"
                raise self._error_in(
                    done, before, f"{cause}; mend the file, or {_NAME_IT}"
                ) from None
            except UnicodeError as error:
                raise InputError(f"{self.name} is not {self.encoding} text: {error}") from None
            if "\0" in text:
                raise self._error_in(
                    done, text.partition("\0")[0], "a zero byte; this is not a text file"
                )
            whole, newline, rest = text.rpartition("\n")
            if self.content.is_array and not newline and len(unfinished) > _CHUNKS_OF_A_BLOCK:
                yield "".join(unfinished).removeprefix("\ufeff")
                done, unfinished = done + 1, []
            if newline or not chunk:
                # DOS ends a file with Ctrl-Z, and files that were joined with cat keep a mark each.
                block = "".join([*unfinished, whole, newline, "" if chunk else rest])
                block = block if chunk else block.removesuffix("\x1a")
                if "\ufeff" in block:
                    block = block.removeprefix("\ufeff").replace("\n\ufeff", "\n")
                yield block
                done, unfinished = done + 1, []
            unfinished.append(rest)

    def _error_in(self, block: int, before: str, cause: str) -> InputError:
        above = sum(text.count("\n") for text in islice(self.blocks(), block))
        return self.error(above + before.count("\n") + 1, cause)

    @property
    def data(self) -> bytes:
        """The whole text, as UTF-8."""
        return "".join(self.blocks()).encode()

    def check_not_empty(self) -> None:
        if not any(block.strip() for block in self.blocks()):
            raise InputError(f"{self.name} is empty")

    def _encoding_of(self, head: bytes) -> str:
        from charset_normalizer import from_bytes

        # Trees look like noise to the library, so a sample of one byte makes validity decide.
        match = from_bytes(
            head,
            cp_isolation=_ENCODINGS,
            steps=1,
            chunk_size=1,
            threshold=99,
            preemptive_behaviour=False,
        ).best()
        if 0 in head[:1000] and not (match and match.bom) and (unmarked := _unmarked(head[:1000])):
            return unmarked
        if match and match.encoding != "cp1252":
            return match.encoding
        if declared := _XML_ENCODING.match(head):
            return declared[1].decode()
        if self._usual and not self._known(self._usual).startswith(("utf", "ascii")):
            return self._usual
        if match is None:
            raise InputError(f"{self.name} is not Unicode or cp1252 text; {_NAME_IT}")
        self.warn(None, "not UTF-8, so read as Windows-1252", f"if it is not that, {_NAME_IT}")
        return match.encoding

    def _known(self, encoding: str) -> str:
        try:
            "a".encode(encoding)  # refuses codecs, such as hex, that are not for text
        except (LookupError, ValueError):
            raise InputError(f"{self.name}: {encoding!r} is not a known text encoding") from None
        return codecs.lookup(encoding).name


def _unmarked(head: bytes) -> str | None:
    """Without its mark, UTF-16 is valid UTF-8 too. Its zero bytes tell it, and their order."""
    even, odd = head[::2].count(0), head[1::2].count(0)
    if even + odd < 3:
        return None
    return "utf_16_be" if even > odd else "utf_16_le"


def is_remark(line: str) -> bool:
    """Blank, a comment, or the Penn Treebank's notice."""
    return line.isspace() or line.lstrip().startswith(("#", "*x*"))


def read_source(path: PathLike, encoding: str | None = None) -> Source:
    """A file, a pipe or standard input (``"-"``)."""
    return Source(Content(path), encoding)
