"""Which examples belong together: by their groups, or by what they repeat."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from relsvm._util.arrays import Indices
from relsvm.data.dependencies import DEPENDENCY
from relsvm.data.examples import AnyExample, Example, reading_of
from relsvm.data.spans import is_candidate
from relsvm.data.wording import is_question, plain_sentences, sentences_of, without_marks
from relsvm.errors import DataWarning

# Of a group, so many members show what they have in common.
_LOOKED_AT = 3


def groups_of(examples: Sequence[AnyExample]) -> list[str] | None:
    """Each example's group, with one of its own for any that lacks one; None if all do."""
    if all(example.group is None for example in examples):
        return None
    return [f"\0{at}" if e.group is None else e.group for at, e in enumerate(examples)]


def groups_hold_candidates(examples: Sequence[AnyExample]) -> bool:
    """Whether most examples are among several for one question, or for one document's relations.

    Other groups only keep examples together.
    """
    members = defaultdict(list)
    for example in examples:
        if example.group is not None:
            members[example.group].append(example)
    if not members or (are_documents(examples) and not is_candidate(examples[0])):
        return False
    # A hypothesis that the groups share, such as a stance's target, is no group's question.
    hypotheses = {sentences_of(own[0]).get("hypothesis") for own in members.values()}
    if len(members) > 1 and len(hypotheses) == 1 and None not in hypotheses:
        return False
    rivals = sum(len(own) for own in members.values() if _are_rivals(own[:_LOOKED_AT]))
    return 2 * rivals > len(examples)


def are_documents(examples: Sequence[AnyExample]) -> bool:
    """Whether their groups come from a column such as ``doc_id``."""
    return bool(reading_of(examples).get("by_document"))


def fold_units(examples: Sequence[AnyExample], folds: int) -> Indices:
    """A number for each example. No fold may part those with the same one.

    They are a group, or else examples that share their text, and a pair with its reverse.
    A group that holds every example says nothing.
    """
    sizes = Counter(example.group for example in examples)
    grouped = [e.group is not None and 1 < sizes[e.group] < len(examples) for e in examples]
    keys = [
        [(example.group,)] * 3 if is_grouped else [*_repeatable(example), at]
        for at, (example, is_grouped) in enumerate(zip(examples, grouped, strict=True))
    ]
    texts, wholes, places = ([own[kind] for own in keys] for kind in range(3))
    units, finest = _joined(texts, wholes), _joined(places)
    if _can_be_dealt(units, folds) or units.max(initial=0) == finest.max(initial=0):
        return units
    repeats = _joined(wholes)
    is_enough = _can_be_dealt(repeats, folds)
    warnings.warn(
        "the examples have too few distinct texts for each to stay in one fold, so "
        + ("only repeats of a whole example do" if is_enough else "folds share them"),
        DataWarning,
        stacklevel=3,
    )
    return repeats if is_enough else finest


def _repeatable(example: AnyExample) -> tuple[Hashable, Hashable]:
    """Its text, and its whole content in any order of the sides."""
    said = plain_sentences(example)
    whole = example if isinstance(example, Example) and not any(said) else frozenset(said)
    return without_marks(said[0]) if said and said[0] else whole, whole


def _can_be_dealt(units: Indices, folds: int) -> bool:
    sizes = np.bincount(units)
    return len(sizes) >= folds and 2 * sizes.max() <= len(units)


def _joined(*keys: Iterable[Hashable]) -> Indices:
    """Examples with the same key in any one of these lists get one number."""
    from scipy.sparse import coo_array, csgraph  # late, since predicting does without

    firsts = []
    for own in keys:
        seen: dict[Hashable, int] = {}
        firsts.append([seen.setdefault(key, at) for at, key in enumerate(own)])
    size = len(firsts[0])
    ends = np.tile(np.arange(size, dtype=np.int32), len(keys)), np.array(firsts, np.int32).ravel()
    links = coo_array((np.ones(len(ends[0])), ends), shape=(size, size))
    return csgraph.connected_components(links, directed=False)[1].astype(np.int64)


def _are_rivals(members: Sequence[AnyExample]) -> bool:
    first = members[0]
    if len(members) < 2 or is_candidate(first):
        return len(members) > 1
    sides = [list(sentences_of(example).values()) for example in members]
    if any(len(own) != 2 for own in sides):
        # Trees and vectors have groups from SVM-light's qid; a sentence's is its document.
        return isinstance(first, Example) and first.tree_names != (DEPENDENCY,)
    texts, hypotheses = (set(own) for own in zip(*sides, strict=True))
    if len(texts) == 1:
        return len(hypotheses) > 1 and is_question(*texts)
    # The Answer Validation Exercise has the answer after the question.
    return len({hypothesis.partition("?")[0] for hypothesis in hypotheses}) == 1
