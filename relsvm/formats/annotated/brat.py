"""brat's standoff format: a text in a .txt file, and its annotations in a .ann file."""

import os
import re
from collections.abc import Iterator
from itertools import combinations, pairwise

from relsvm.errors import LimitError
from relsvm.formats.annotated.brat_settings import settings_for
from relsvm.formats.annotated.drafts import Draft, Placed
from relsvm.formats.options import ReadingOptions
from relsvm.formats.origin import quoted
from relsvm.formats.source import Source, read_source

_MENTION = re.compile(r"(T\S*)\s+(\S+) ([0-9]{1,9} [0-9]{1,9}(?:;[0-9]{1,9} [0-9]{1,9})*);?\s(.*)")
_RELATION = re.compile(r"R\S*\s+(\S+) ([^\s:]+):(\S+) ([^\s:]+):(\S+)(?:\t.*)?")
_EQUIVALENCE = re.compile(r"\*\s+(\S+)((?: \S+){2,100})")
_EVENT = re.compile(r"E\S*\s+[^\s:]+:(\S+).*")
_IGNORED = re.compile(r"[AMN#]\S*\s.*")  # attributes, normalisations and notes
_LARGEST_SET = 100


def recognises(source: Source, options: ReadingOptions) -> bool:
    return source.name.lower().endswith(".ann")


def documents(source: Source, options: ReadingOptions) -> Iterator[Placed]:
    stem, settings = os.path.splitext(source.name)[0], settings_for(source)
    text = read_source(f"{stem}.txt", options.encoding).as_written()
    id, sentences = settings.saved_for(stem)
    draft = Draft(source, 1, id or os.path.splitext(source.title)[0], text)
    draft.take_sentences(sentences)
    mentions, triggers, ends = [], set(), set()
    # For each label and mention, the line and the mentions of its equivalence set.
    sets: dict[tuple[str, str], tuple[int, list[str]]] = {}
    for number, line in source.filled_lines():
        if found := _MENTION.fullmatch(line := line.strip()):
            mentions.append((number, found))
        elif found := _RELATION.fullmatch(line):
            label, first, head, second, tail = found.groups()
            if settings.is_reversed(label, first, second):
                head, tail = tail, head
                if label in settings.guessed:
                    what = f"the roles of {label} come in both orders, so {second} is the head"
                    source.note(number, what, "an annotation.conf settles it")
            if head.startswith("E") or tail.startswith("E"):
                source.count(number, "relation{s} of an event")
            else:
                ends |= {head, tail}
                is_directed = label not in settings.symmetric
                draft.relation(head, tail, settings.spelled(label), is_directed, number)
        elif found := _EQUIVALENCE.fullmatch(line):
            joined = (sets.get((found[1], own), (0, [own]))[1] for own in found[2].split())
            members = list(dict.fromkeys(name for own in joined for name in own))
            if len(members) > _LARGEST_SET:
                cause = f"a set has over {_LARGEST_SET} equivalent mentions"
                raise source.error(number, LimitError(cause))
            sets |= {(found[1], name): (number, members) for name in members}
            ends |= {*members}
        elif found := _EVENT.fullmatch(line):
            source.count(number, "event{s}")
            triggers.add(found[1])
        elif not _IGNORED.fullmatch(line):
            cause = f"{quoted(line)} is not one of brat's annotations"
            if line.startswith("T"):
                draft.bad_mention(line.split()[0], cause, number)
            else:
                named = re.findall(r"(?<=[: ])T\w+", line[:1000])
                head, tail = named[:2] if len(named) > 1 else ("", "")
                draft.bad_relation(head, tail, cause, number)
    for (label, name), (number, members) in sets.items():
        if name == members[0]:  # so that each set counts once
            for pair in combinations(members, 2):
                draft.relation(*pair, label, False, number)
    for number, found in mentions:
        if found[1] not in triggers or found[1] in ends:
            offsets = list(pairwise(map(int, re.findall("[0-9]+", found[3]))))[::2]
            draft.mention(found[1], offsets, settings.spelled(found[2]), found[4], number)
    yield draft.finished()
