"""Which sentences to annotate next: those of whose candidates the model is least sure."""

import heapq
import re
from collections.abc import Iterable, Iterator
from typing import Any

from relsvm.data.documents import Document
from relsvm.data.wording import UNSPACED
from relsvm.errors import InputError
from relsvm.svm.relations.extraction import Judged

# So many are kept for each that is wanted, since some will turn out to be repeats.
_SPARE = 20
# Two sentences that share this much of their words are nearly the same.
_NEARLY_THE_SAME = 0.7


def suggestions(judged: Iterable[Judged], top: int, exclude: Any, language: str) -> list[Document]:
    """The most uncertain first."""
    seen = list(map(_words, _sentences_of(exclude, language)))
    known, doubtful = set(seen), dict[frozenset[str], tuple[float, Document]]()
    for own in judged:
        if own.gaps and (words := _words(own.reading.text)) not in known:
            doubtful.setdefault(words, (worth(own.gaps), _as_document(own)))
        if len(doubtful) > 2 * _SPARE * top:
            doubtful = dict(heapq.nlargest(_SPARE * top, doubtful.items(), lambda own: own[1][0]))
    chosen: list[Document] = []
    for words, (_, document) in sorted(doubtful.items(), key=lambda own: -own[1][0]):
        if len(chosen) == top:
            break
        if not any(len(words & other) >= _NEARLY_THE_SAME * len(words | other) for other in seen):
            chosen.append(document)
            seen.append(words)
    return chosen


def worth(gaps: list[float]) -> float:
    """Of a sentence: the doubt in its candidates, less for a long one, which is more work.

    ``gaps`` has how far each one's best class leads the next.
    """
    return sum(max(0.0, 1 - gap) for gap in gaps) / len(gaps) ** 0.5 - 1e-3 * min(gaps)


def _sentences_of(exclude: Any, language: str) -> Iterator[str]:
    for item in [exclude] if isinstance(exclude, str | Document) else exclude:
        if not isinstance(text := getattr(item, "text", item), str):
            raise InputError(f"exclude holds Documents or texts, not a {type(item).__name__}")
        document = item if isinstance(item, Document) else Document(text)
        for (start, end, _), _ in document.in_language(language).by_sentence():
            yield text[start:end]


def _words(sentence: str) -> frozenset[str]:
    return frozenset(re.findall(rf"[{UNSPACED}]|[^\W\d{UNSPACED}]+", sentence.casefold()))


def _as_document(judged: Judged) -> Document:
    reading, source = judged.reading, judged.reading.source
    text = source.document.text[reading.start : reading.end]
    places = {entity: at for at, entity in enumerate(dict.fromkeys(judged.entities()))}
    links = [(places[head], places[tail], *rest) for head, tail, *rest in judged.links()]
    name = source.position if source.document.id is None else source.document.id
    mentions = [entity.within(reading.start) for entity in places]
    return Document(text, mentions, links, f"{name}-{reading.start}", sentences=[(0, len(text))])
