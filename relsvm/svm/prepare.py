"""What an estimator concludes from the kind of examples that it is given."""

from collections.abc import Sequence

from relsvm.data.examples import AnyExample, Example, Pair, SentencePair
from relsvm.errors import InputError
from relsvm.kernels import (
    FeatureKernel,
    Kernel,
    LexicalKernel,
    PairKernel,
    TreeKernel,
    VectorKernel,
)


def default_kernel(examples: Sequence[AnyExample]) -> Kernel:
    """K_max for pairs, plus LK if they are scored; else SST on trees plus linear on vectors."""
    pairs = [example for example in examples if isinstance(example, Pair)]
    if len(pairs) == len(examples):
        scored = all("lexical" in pair.features for pair in pairs)
        return LexicalKernel() + PairKernel() if scored else PairKernel()
    parsed = [example for example in examples if isinstance(example, Example)]
    if not any(example.vectors for example in parsed):
        return TreeKernel()
    return (
        TreeKernel() + VectorKernel()
        if any(example.trees for example in parsed)
        else VectorKernel()
    )


def has_sentences(examples: Sequence[AnyExample]) -> bool:
    return any(isinstance(example, SentencePair) for example in examples)


def needs_linker(kernel: Kernel | None, examples: Sequence[AnyExample]) -> bool:
    """Whether there are sentences to parse, or the kernel reads scores that the pairs lack."""
    basics = kernel.basics() if kernel else ()
    reads_scores = any(isinstance(basic, LexicalKernel | FeatureKernel) for basic in basics)
    unscored = (isinstance(example, Pair) and not example.features for example in examples)
    return has_sentences(examples) or (reads_scores and any(unscored))


def check_same_kind(support: Sequence[Example], examples: Sequence[AnyExample]) -> None:
    """Refuse data that a model would score without reading it as it was meant."""
    if not support or not examples:
        return
    has_trees = any(not isinstance(e, Example) or e.trees for e in examples)
    most_trees = max(len(example.trees) for example in support)
    if most_trees and not has_trees:
        raise InputError("the model was trained on trees, but the examples have none")
    if not most_trees and has_trees and not any(getattr(e, "vectors", ()) for e in examples):
        raise InputError("the model was trained on vectors, but the examples have none")
    if most_trees == 1 and isinstance(examples[0], Pair | SentencePair):
        raise InputError("the model was trained on single trees, but the examples are pairs")
