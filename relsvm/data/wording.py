"""What an example says, for a reader."""

from relsvm.data.examples import AnyExample, Example, Pair, SentencePair
from relsvm.data.spans import is_candidate, span_pair_of

_SIDES = ("text", "hypothesis")


def sentences_of(example: AnyExample) -> dict[str, str]:
    """By caption: the sentences as they were written, or else the words of the trees."""
    if candidate := span_pair_of(example):
        return {"sentence": candidate.with_marks()}
    sides = _SIDES if isinstance(example, Pair | SentencePair) else _SIDES[:1]
    if not isinstance(example, Example):
        return {side: str(getattr(example, side)) for side in sides}
    if len(example.trees) == 2 and not example.tree_names:  # a pair of SVM-light-TK's
        sides = _SIDES
    columns = example.columns or {}
    kept = {side: columns[side] for side in _SIDES if isinstance(columns.get(side), str)}
    # A lone example's further trees are other views of the same sentence.
    trees = zip(("sentence",) if is_candidate(example) else sides, example.trees, strict=False)
    return {side: " ".join(tree.words()) for side, tree in trees} | kept
