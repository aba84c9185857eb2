"""Pairs that teach roles and facts, made from the training sentences by rules of English grammar.

Corpora have too few pairs whose words agree and whose roles do not.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import xxhash

from relsvm.data.examples import Example, SentencePair
from relsvm.data.passages import read_columns
from relsvm.text.dependency.clauses import Clause, clauses_of
from relsvm.text.dependency.facts import FACT_FEATURES
from relsvm.text.dependency.language import language_named
from relsvm.text.dependency.pipelines import TYPEWRITTEN
from relsvm.text.dependency.remembering import parse_remembering
from relsvm.text.dependency.role_features import ROLE_FEATURES
from relsvm.text.settings import SIDES

_MOST_SENTENCES = 200
# So that they stay a small part of a small corpus.
_EXAMPLES_FOR_A_SENTENCE = 10
_PARSED_AT_ONCE, _MOST_PARSED = 64, 2000
# Each suspends its clause, and its twin asserts it.
_FRAMES = (
    ("if {}, the day goes well", "while {}, the day goes well"),
    ("someone claims that {}", "someone notices that {}"),
    ("perhaps {}", "today {}"),
    ("{} if the day goes well", "{} while the day goes well"),
    ("people suppose that {}", "people admit that {}"),
    ("allegedly, {}", "evidently, {}"),
)
# Each adds a fact to a clause, in two versions of which only one can be true.
_FACTS = (
    ("number", "{} for {} minutes", "20", "45"),
    ("name", "{} in {}", "Norway", "Brazil"),
    ("order", "{} {} the storm", "before", "after"),
    ("number", "{} near {} houses", "three", "eight"),
    ("name", "{} with {}", "Maria", "Thomas"),
    ("order", "{} {} the bridge", "above", "below"),
    ("number", "{} in {}", "1994", "2008"),
)


class Derived(NamedTuple):
    """``source`` is the position of the example whose sentence it comes from."""

    source: int
    pair: Example
    is_entailed: bool


class _Wording(NamedTuple):
    rule: str
    text: str
    hypothesis: str
    is_entailed: bool


def derive(examples: Sequence[Example], linker: Any) -> list[Derived]:
    """The same for any order of the examples, but for which of a sentence's is its source."""
    most = min(_MOST_SENTENCES, len(examples) // _EXAMPLES_FOR_A_SENTENCE)
    wordings = [
        (source, wording)
        for turn, (source, sentence, clause) in enumerate(islice(_clauses(examples, linker), most))
        for wording in (*_wordings(sentence, clause, turn), *_facts(clause, turn, linker.version))
    ]
    raw = []
    for source, wording in wordings:
        origin = f"number {source}" if examples[source].id is None else examples[source].id
        name, columns = f"derived from {origin}: {wording.rule}", {"derived": wording.rule}
        sides = map(_as_sentence, (wording.text, wording.hypothesis))
        raw.append(SentencePair(*sides, id=name, columns=columns))
    # One that the parser misreads would teach the opposite.
    return [
        Derived(source, pair, wording.is_entailed)
        for (source, wording), pair in zip(wordings, linker.transform(raw), strict=True)
        if wording.is_entailed != any(map(pair.features.get, (*ROLE_FEATURES, *FACT_FEATURES)))
    ]


def _clauses(examples: Sequence[Example], linker: Any) -> Iterator[tuple[int, str, Clause]]:
    sources: dict[str, int] = {}
    for at, example in enumerate(examples):
        columns = read_columns(example)
        for side, tree in zip(SIDES, example.trees, strict=False):
            sentence = columns.get(side)
            if isinstance(sentence, str) and "obj" in tree.brackets.replace("pobj", ""):
                sources.setdefault(sentence, at)
    order = sorted(sources, key=lambda text: xxhash.xxh64_intdigest(ascii(text).encode()))
    for start in range(0, min(len(order), _MOST_PARSED), _PARSED_AT_ONCE):
        batch = order[start : start + _PARSED_AT_ONCE]
        plain = [sentence.translate(TYPEWRITTEN) for sentence in batch]
        parses = parse_remembering(linker.to_dict()["pipeline"], plain)
        for sentence, parse in zip(batch, parses, strict=True):
            if clause := next(clauses_of(parse, language_named("en", linker.version)), None):
                yield sources[sentence], sentence, clause


def _wordings(sentence: str, clause: Clause, turn: int) -> Iterator[_Wording]:
    """Sentences take turns at the rules, each of which has a true and a false side."""
    core, turned = clause.active(), clause.reversed()
    if turn % 3 == 0 or not clause.participle:
        yield _Wording("its clause", sentence, core, True)
        yield _Wording("roles reversed", sentence, turned.active(), False)
    elif turn % 3 == 1:
        yield _Wording("the passive", sentence, clause.passive(), True)
        yield _Wording("the passive reversed", sentence, turned.passive(), False)
    else:
        yield _Wording("the active", clause.passive(), core, True)
        yield _Wording("the active reversed", clause.passive(), turned.active(), False)
    if clause.others:
        role = ("agent", "patient")[turn % 2]
        other = replace(clause, **{role: clause.others[turn % len(clause.others)]})  # type: ignore[arg-type]
        yield _Wording(f"another {role}", sentence, other.active(), False)
    if turn % 2:
        suspended, asserted = _FRAMES[turn // 2 % len(_FRAMES)]
        yield _Wording("not asserted", suspended.format(core), core, False)
        yield _Wording("asserted", asserted.format(core), core, True)


def _facts(clause: Clause, turn: int, version: int) -> Iterator[_Wording]:
    if version < 3:
        return
    if turn % 2:
        # In a small corpus a negation goes with a contradiction, even if both sides have it.
        yield _Wording("the same negation", clause.negated(), clause.negated(), True)
    else:
        rule, frame, true, false = _FACTS[turn // 2 % len(_FACTS)]
        if turn // 2 // len(_FACTS) % 2:
            true, false = false, true
        text, other = (frame.format(clause.active(), own) for own in (true, false))
        yield _Wording(f"another {rule}", f"{text} once again", other, False)
        yield _Wording(f"the same {rule}", f"{text} once again", text, True)


def _as_sentence(words: str) -> str:
    stop = "." if words[-1:].isalnum() else ""
    return words[:1].upper() + words[1:] + stop
