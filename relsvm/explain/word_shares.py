"""What each word adds through the linker's vectors, found by leaving it out."""

import warnings
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from relsvm.compute.linear_machine import LinearMachine
from relsvm.compute.machine import Machine
from relsvm.data.coercion import as_examples
from relsvm.data.examples import AnyExample, Example, Pair, Sentence, SentencePair
from relsvm.data.passages import read_columns
from relsvm.data.representations import vectors_by_name
from relsvm.data.spans import span_pair_of
from relsvm.data.wording import MARK, WORD
from relsvm.errors import MissingExtraError, MissingResourceError
from relsvm.explain.parts import Share
from relsvm.explain.shares import BASELINE

# Each word takes a parse and an encoding. Of a longer text, the longest words are tried.
_MOST_WORDS = 80
_SUPPORTS_FOR_A_MEAN = 200


def word_shares(
    machine: Machine | LinearMachine,
    linker: Any,
    example: Example,
    output: int,
    sign: int,
    ignored: Collection[str],
) -> list[Share]:
    """With their baseline, they add up to each term on the linker's vectors.

    There are none where the example's sentences, the parser or the encoder are not at hand.
    """
    own = vectors_by_name(example)
    terms = {
        name: at
        for at, (name, term) in enumerate(machine.kernel.terms().items())
        if term.name == "vector" and term.is_built_in and term.reads().vectors
    }
    if not terms or not hasattr(linker, "stream"):
        return []
    raw = dict(sorted(_shortened(example, ignored), key=lambda found: -len(found[0]))[:_MOST_WORDS])
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # they were given for the example itself
            linked = linker.transform(list(raw.values())) if raw else []
    except (MissingExtraError, MissingResourceError):
        return []
    variants = [example.replace(vectors=own | vectors_by_name(other)) for other in linked]
    usual = machine.support[:: 1 + len(machine.support) // _SUPPORTS_FOR_A_MEAN]
    usual = [example.replace(vectors=own | vectors_by_name(other)) for other in usual]
    values = sign * machine.contributions([example, *variants, *usual])[:, :, output]
    shares = []
    for name, at in terms.items():
        whole, without, others = np.split(values[at], [1, 1 + len(variants)])
        if not (losses := whole - without).any():  # such as a term on a vector of the user's
            continue
        # What the words do only together is divided by what each does alone.
        baseline = float(others.mean()) if len(others) else 0.0
        losses += (whole - baseline - losses.sum()) * np.abs(losses) / np.abs(losses).sum()
        shares += [Share(name, word, None, c) for word, c in zip(raw, losses.tolist(), strict=True)]
        shares.append(Share(name, BASELINE, None, baseline))
    return shares


def _shortened(example: Example, ignored: Collection[str]) -> Iterator[tuple[str, AnyExample]]:
    """For each distinct word of each side, its name as a reason and the raw example without it."""
    if candidate := span_pair_of(example):
        pieces = MARK.split(candidate.with_marks())
        for word in _words(" ".join(pieces[::2]), ignored):
            shorter = [piece if n % 2 else _without(word, piece) for n, piece in enumerate(pieces)]
            for n in range(2, len(pieces), 4):  # a span cannot be empty
                shorter[n] = shorter[n].strip() or "something"
            yield f"the word “{word}”", as_examples(["".join(shorter)])[0]
        return
    columns, is_pair = read_columns(example), isinstance(example, Pair)
    sides = ("text", "hypothesis") if is_pair else ("text",)
    texts = {side: columns.get(side) for side in sides}
    if not all(isinstance(text, str) for text in texts.values()):
        return
    for side, text in texts.items():
        for word in _words(str(text), ignored):
            others: Any = texts | {side: _without(word, str(text))}
            raw = SentencePair(**others) if is_pair else Sentence(**others)
            where = f" in the {side}" if is_pair else ""
            yield f"the word “{word}”{where}", raw


def _words(text: str, ignored: Collection[str]) -> list[str]:
    words = dict.fromkeys(WORD.findall(text.lower()))
    return [word for word in words if word not in ignored and any(map(str.isalnum, word))]


def _without(word: str, text: str) -> str:
    return WORD.sub(lambda found: "" if found[0].lower() == word else found[0], text)
