"""The parts of an example that should not give its label away alone, and whether they do."""

import re
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from relsvm._util.arrays import Floats, Indices
from relsvm.compute.tally import evidence_of
from relsvm.data.examples import Example
from relsvm.data.spans import are_candidates
from relsvm.data.wording import UNSPACED, sentences_of
from relsvm.svm.training import Folds

# Chinese and Japanese have no spaces, so their characters count as words.
_WORD = rf"[{UNSPACED}]|[^\W{UNSPACED}]+(?:['’]t\b)?"
_SPAN = re.compile(r"<e([12])>(.*?)</e\1>", re.DOTALL)
# The chance that a file with random labels shows any artefact.
_LEVEL = 0.01
_ARTEFACTS_A_CLASS = 10


class Artefact(NamedTuple):
    """A word that speaks for ``label`` on one ``side`` alone. p is corrected for all words."""

    side: str
    word: str
    label: Any
    counts: dict[Any, int]
    p_value: float


def sides_of(examples: Sequence[Example]) -> dict[str, list[str]]:
    """Each part's text in every example. A single sentence has one part, and vectors none."""
    texts = [list(sentences_of(example).values()) for example in examples]
    if are_candidates(examples):
        spans = [" ".join(found[2] for found in _SPAN.finditer(own[0])) for own in texts]
        return {"spans": spans, "context": [_SPAN.sub(r" e\1 ", own[0]) for own in texts]}
    if all(len(own) == 2 for own in texts):
        return {"hypothesis": [own[1] for own in texts], "text": [own[0] for own in texts]}
    return {"words": [" ".join(own) for own in texts]} if any(texts) else {}


def baseline_predictions(
    sides: dict[str, list[str]], codes: Indices, folds: Folds
) -> dict[str, Indices]:
    """Each example's class when held out: of linear models on words and on pairs of words."""
    from sklearn.dummy import DummyClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import LinearSVC

    linear = LinearSVC(C=0.01, dual=True, tol=0.1, random_state=0)
    models: dict[str, Any] = {"the majority": (DummyClassifier(), codes[:, None])}
    for side, texts in sides.items():
        if any(re.search(_WORD, text) for text in texts):
            models[f"the {side} alone"] = linear, _bags(texts, longest=2)[0]
    if "hypothesis" in sides:
        models["word overlap alone"] = LogisticRegression(), _overlaps(*sides.values())
    found = {name: np.empty_like(codes) for name in models}
    for name, (model, features) in models.items():
        for trained, held in folds:
            own = model if np.ptp(codes[trained]) else DummyClassifier()
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "The number of unique classes")
                found[name][held] = own.fit(features[trained], codes[trained]).predict(
                    features[held]
                )
    return found


def artefacts_of(
    sides: dict[str, list[str]], codes: Indices, classes: list[Any], seed: int
) -> list[Artefact]:
    """By binomial tests with Bonferroni's correction, on one example of each distinct sentence."""
    from scipy.stats import binom

    tested = [side for side in ("hypothesis", "text", "spans") if side in sides]
    members, found = np.eye(len(classes))[codes], []
    order = np.random.RandomState(seed).permutation(len(codes)).tolist()
    for side in tested:
        if not any(re.search(_WORD, text) for text in sides[side]):
            continue
        bags, words = _bags(sides[side], longest=1)
        # A question recurs with each of its answers, which are then no independent trials.
        once = list({sides[side][at]: at for at in order}.values())
        counts, trials = bags.T @ members, bags[once].T @ members[once]
        chances = binom.sf(
            trials - 1, trials.sum(axis=1, keepdims=True), members[once].mean(axis=0)
        )
        chances *= chances.size * len(tested)
        evidence = evidence_of(counts, members.mean(axis=0))
        for code, label in enumerate(classes):
            significant = np.flatnonzero(chances[:, code] < _LEVEL)
            best = significant[np.argsort(-evidence[significant, code], kind="stable")]
            for at in best[:_ARTEFACTS_A_CLASS].tolist():
                own = dict(zip(classes, map(int, counts[at]), strict=True))
                artefact = Artefact(side, str(words[at]), label, own, float(chances[at, code]))
                found.append((evidence[at, code], artefact))
    return [artefact for _, artefact in sorted(found, key=lambda item: -item[0])]


def _bags(texts: list[str], longest: int) -> tuple[Any, Any]:
    from sklearn.feature_extraction.text import CountVectorizer

    counter = CountVectorizer(token_pattern=_WORD, ngram_range=(1, longest), binary=True)
    return counter.fit_transform(texts), counter.get_feature_names_out()


def _overlaps(hypotheses: list[str], texts: list[str]) -> Floats:
    """The share of each side's words that the other has."""
    shares = []
    for own in zip(hypotheses, texts, strict=True):
        first, second = ({*re.findall(_WORD, text.lower())} for text in own)
        shares.append([len(first & second) / max(len(words), 1) for words in (first, second)])
    return np.array(shares)
