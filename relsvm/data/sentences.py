"""Where a text's sentences lie. The library sentencex decides, but for line breaks."""

import re
from collections.abc import Iterator
from itertools import pairwise

Span = tuple[int, int]

_ENDS = ".!?…。！？؟।"
_INNER_END = re.compile(rf"[{_ENDS}\r\n][^\w{_ENDS}\r\n]*\w")
_FINAL_STOP = re.compile(rf"[{_ENDS}][\"'”’»)\] ]{{0,3}}\Z")
_AS_SPACE = re.compile("[\r\n\xa0\ud800-\udfff]")
# The library never splits between these, so a quoted passage would be one sentence.
_ENCLOSING = re.compile(r"""["“”«»„()\[\]]|(?<!\w)['‘]|['’](?!\w)""")
_LONG_FOR_A_SENTENCE = 150
# The library is ten times as slow on a much longer text, unless that is ASCII.
_WINDOW = 2000
# It stands before a name, or within a company's. The library lacks some of them.
_TITLE = re.compile(r"\b(?:Capt|Cmdr|Col|Dr|Gen|Gov|Lt|Maj|Mrs?|Ms|Prof|Rep|Rev|Sen|Sgt)\.\Z")
_COMPANY = re.compile(r"\b(?:Bros|Co|Corp|Inc|Ltd|Mfg|Pty|Pvt)\.\Z")
_AFTER_A_COMPANY = re.compile(
    r"(?:C[EFOT]O|Chair\w*|Chief|President|Vice|Director|Founder|Co|Inc|Ltd)\b|\("
)
LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_BREAK = re.compile(r"\r\n|[\r\n]")
_GOES_ON = re.compile(r"(?:[,;(-]|\b(?:a|an|and|at|by|for|from|in|of|on|or|the|to|with))\Z")
_OF_PROSE = re.compile(r"(?:[a-z]{4}| )\. |^[,;.]|,$")
_LAST_WORD = re.compile(r"[a-z]{4}\.\Z")
_BULLET = re.compile(r"(?:[-*•–]|#+|[0-9]{1,2}[.)])\s")
_BEFORE_A_NAME = re.compile(r"(?<=[.!?] )[a-z](?=[a-z]{0,2}[A-Z0-9])")
_WORD = re.compile(r"\S")
_STOP = r"[.!?…。！？][\"'”’»)\]]{0,8}"
_STOP_AT_A_BREAK = re.compile(rf"{_STOP}(?=[^\S\r\n]*[\r\n])")
_LONGEST_PASSAGE = 10_000
_FIRST_PART = re.compile(
    rf".{{1,{_LONGEST_PASSAGE}}}{_STOP}(?:\s|(?<=[。！？]))|.{{1,{_LONGEST_PASSAGE}}}\s", re.S
)
# Beside the longest line of its paragraph, a title is shorter than this, and a wrapped line is not.
_TITLES_WIDTH = 0.5


def may_be_a_passage(text: str) -> bool:
    return bool(_INNER_END.search(text))


def sentence_spans(text: str, language: str) -> Iterator[Span]:
    """Without the white space around them, and without pieces that have no word."""
    for first, last in unwrapped(text):
        block = _AS_SPACE.sub(" ", text[first:last])
        yield from ((first + start, first + end) for start, end in _mended(block, language))


def unwrapped(text: str) -> Iterator[Span]:
    """Runs of lines between which the text is only wrapped."""
    paragraph: list[re.Match[str]] = []
    for line in LINE.finditer(text):
        if paragraph and len(_BREAK.findall(text, paragraph[-1].end(), line.start())) > 1:
            yield from _runs(paragraph)
            paragraph = []
        paragraph.append(line)
    yield from _runs(paragraph)


def passages(text: str) -> Iterator[Span]:
    """Parts that a parser can take whole. Each ends with a line that ends a sentence, if it can."""
    for start, last in unwrapped(text):
        for end in (*(found.end() for found in _STOP_AT_A_BREAK.finditer(text, start, last)), last):
            start = next(_WORD.finditer(text, start, end)).start()
            while end - start > _LONGEST_PASSAGE and (part := _FIRST_PART.match(text, start, end)):
                yield start, part.end()
                start = part.end()
            if start < end:
                yield start, end
            start = end


class LineCounter:
    """Tells the numbers of the lines at rising offsets."""

    def __init__(self, text: str) -> None:
        self._text, self._offset, self._line = text, 0, 1

    def at(self, offset: int) -> int:
        self._line += len(_BREAK.findall(self._text, self._offset, offset))
        self._offset = offset
        return self._line


def _runs(lines: list[re.Match[str]]) -> Iterator[Span]:
    if not lines:
        return
    stops = [bool(_FINAL_STOP.search(line[0][-4:])) for line in lines]
    is_by_line, width = all(stops), max(len(line[0]) for line in lines)
    is_a_list = _is_a_list([line[0] for line in lines], stops, width)
    start, follows_a_stop = lines[0].start(), False
    for (line, following), has_stop in zip(pairwise(lines), stops, strict=False):
        words, next_word = line[0], following[0].split(None, 1)[0]
        if is_by_line or _BULLET.match(following[0]) or words.startswith("#"):
            is_cut = not _TITLE.search(words[-6:])
        elif has_stop or _goes_on(next_word) or _GOES_ON.search(words[-6:]):
            is_cut = False
        else:
            is_short = len(words) + len(next_word) < _TITLES_WIDTH * width and "," not in words
            is_a_title = is_short and (line.start() == start or follows_a_stop)
            is_cut = is_a_list or (is_a_title and not _LAST_WORD.search(next_word))
        follows_a_stop = has_stop
        if is_cut:
            yield start, line.end()
            start = following.start()
    yield start, lines[-1].end()


def _is_a_list(lines: list[str], stops: list[bool], width: int) -> bool:
    """Such as headlines. Prose has a full stop at its end, and seldom a capital on every line."""
    if any(_goes_on(line) or _OF_PROSE.search(line) for line in lines):
        return False
    # Wrapping would have put a word on the line above, if there were room.
    is_ragged = any(len(a) + len(b.split(None, 1)[0]) < width for a, b in pairwise(lines))
    has_case = lines[0].lower() != lines[0]
    return not stops[-1] or (has_case and is_ragged and stops.count(False) > 2)


def _goes_on(words: str) -> bool:
    """Whether they start with a word in lower case, and no name such as eBay or p53."""
    first = words.split(None, 1)[0]
    return first[0].islower() and first.islower() and not any(map(str.isdigit, first))


def _mended(text: str, language: str) -> list[Span]:
    """The library's sentences, joined at the abbreviations that it does not know."""
    spans, has_capitals = list[Span](), text != text.lower()
    # The library starts no sentence with a small letter.
    for start, end in _pieces(_BEFORE_A_NAME.sub("X", text), language):
        before = text[max(0, spans[-1][1] - 6) : spans[-1][1]] if spans else ""
        if (
            (has_capitals and before.endswith(".") and _goes_on(text[start : start + 9]))
            or (_COMPANY.search(before) and _AFTER_A_COMPANY.match(text, start))
            or _TITLE.search(before)
        ):
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _pieces(text: str, language: str, is_inner: bool = False) -> Iterator[Span]:
    end = 0
    for piece in map(str.strip, _split(text, language)):
        start = text.index(piece, end)
        end = start + len(piece)
        inner = []
        if len(piece) > _LONG_FOR_A_SENTENCE and not is_inner and may_be_a_passage(piece):
            inner = list(_pieces(_ENCLOSING.sub(" ", piece), language, is_inner=True))
        if len(inner) > 1:
            yield from ((start + first, start + last) for first, last in inner)
        elif any(map(str.isalnum, piece)):
            yield start, end


def _split(text: str, language: str) -> list[str]:
    if not may_be_a_passage(text):
        return [text]
    from sentencex import segment  # late, since most texts are one sentence

    pieces: list[str] = []
    start, size = 0, _WINDOW
    while start + size < len(text):
        # The last piece may be cut short, so the next window starts with it.
        found = [own for own in segment(language, text[start : start + size]) if own.strip()]
        if len(found) > 1:
            pieces += found[:-1]
            start, size = text.rindex(found[-1], start, start + size), _WINDOW
        else:
            size *= 2
    return pieces + segment(language, text[start:])
