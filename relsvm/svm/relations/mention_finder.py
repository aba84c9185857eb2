"""Finding mentions like those of the training data, with linear SVMs that tag each word."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from relsvm import solvers
from relsvm._util.arrays import Floats, Indices
from relsvm._util.progress import progress
from relsvm.data.spans import Mention
from relsvm.errors import InputError
from relsvm.solvers.features import FeatureMatrix, SetRows
from relsvm.svm.model_file import MENTION_LAYOUT
from relsvm.svm.relations.tagging import PLACES, Tagged, best_mentions, tags_of
from relsvm.text.encoder import unit
from relsvm.text.relations.linking import Analysed, Analyser
from relsvm.text.relations.word_features import FEATURES_A_WORD, word_keys, word_vectors

# Chosen on the development sets of CoNLL04 and SciERC.
_C, _TOL, _FEATURE_VALUE, _AGAINST_OUTSIDE = 1.5, 0.5, 0.25, 0.35
# A feature whose weights are all less than this is not kept.
_LEAST_WEIGHT = 0.002
# Of the training spans, this share is less like their type than a found span must be.
_UNLIKE_SHARE = 0.03


class Found(NamedTuple):
    mention: Mention
    margin: float


@dataclass(eq=False)
class MentionFinder:
    """``weights`` has a column for each tag, and a row for each of ``keys``, for each number of
    the words' vectors, and for the bias.

    Where training marked only some mentions, ``likeness`` has a row for each type: the mean
    vector of its spans, and then the least cosine with it that a found span may have.
    """

    types: list[str | None]
    keys: NDArray[np.uint64]
    weights: NDArray[np.float32]
    likeness: NDArray[np.float32]

    def find(self, texts: Sequence[str], analyser: Analyser) -> list[list[Found]]:
        """In each sentence."""
        sentences = analyser.sentences(texts)
        tagged = [best_mentions(self._scores(own, analyser)) for own in sentences]
        if len(self.likeness):
            vectors = iter(analyser.names(_names(tagged, sentences)))
            tagged = [[m for m in own if self._is_alike(next(vectors), m.type)] for own in tagged]
        return [_located(*own, self.types) for own in zip(tagged, sentences, strict=True)]

    def _scores(self, sentence: Analysed, analyser: Analyser) -> Floats:
        keys, count = word_keys(sentence.parse, analyser.settings["language"]), len(self.keys)
        rows = np.minimum(np.searchsorted(self.keys, keys), count - 1)
        scores = np.einsum("wf,wft->wt", self.keys[rows] == keys, self.weights[rows], dtype=float)
        if len(dense := self.weights[count:-1]):
            if sentence.vectors is None or 3 * sentence.vectors.shape[1] != len(dense):
                raise InputError("the model finds mentions with another encoder than this one")
            # Not by BLAS, whose threads would spin while the encoder's need the cores.
            scores += np.einsum("wf,ft->wt", word_vectors(sentence.vectors), dense)
        return scores + self.weights[-1]

    def _is_alike(self, vector: Any, kind: int) -> bool:
        return bool(vector @ self.likeness[kind, :-1] >= self.likeness[kind, -1])

    def arrays(self) -> dict[str, Any]:
        return dict(zip(MENTION_LAYOUT, (self.keys, self.weights, self.likeness), strict=True))

    @classmethod
    def from_saved(cls, types: Any, arrays: Mapping[str, Any]) -> "MentionFinder":
        keys, weights, likeness = (arrays[name] for name in MENTION_LAYOUT)
        names = [None if name is None else str(name) for name in types]
        width = len(weights) - len(keys) - 1
        fits = weights.shape[1] == 1 + len(PLACES) * len(names) and width >= 0 and len(keys)
        fits = fits and likeness.shape in ((0, 0), (len(names), width // 3 + 1))
        if not (names and fits and np.isfinite(weights).all()):
            raise InputError("its mention finder's weights do not fit their types")
        return cls(names, keys, weights, likeness)


class MentionTraining:
    """Sentences with their mentions, of which ``are_complete`` says whether none is unmarked."""

    def __init__(
        self,
        texts: Sequence[str],
        mentions: Sequence[Iterable[Mention]],
        analyser: Analyser,
        *,
        are_complete: bool,
    ) -> None:
        with progress("parsing for mentions", None, "sentences"):
            self._sentences = sentences = analyser.sentences(texts)
        self._analyser, self._are_complete = analyser, are_complete
        language = analyser.settings["language"]
        self._types = sorted({m.type for own in mentions for m in own}, key=lambda kind: kind or "")
        self._tagged = [self._on_words(*own) for own in zip(sentences, mentions, strict=True)]
        lengths = [len(own.parse.tokens) for own in sentences]
        self._starts = np.r_[0, np.cumsum(lengths)]
        tagged = zip(self._tagged, lengths, strict=True)
        self._tags = np.concatenate([tags_of(*own, len(self._types)) for own in tagged])
        keys = np.concatenate([word_keys(own.parse, language) for own in sentences])
        self._keys, columns = np.unique(keys.ravel(), return_inverse=True)
        starts, values = np.arange(len(keys) + 1) * FEATURES_A_WORD, np.ones((len(keys), 1))
        parts: list[Any] = [SetRows(starts, columns.astype(np.int32), values, len(self._keys))]
        if (first := sentences[0].vectors) is not None:
            parts.append(np.empty((len(keys), 3 * first.shape[1]), np.float32))
            for start, own in zip(self._starts, sentences, strict=False):
                assert own.vectors is not None
                parts[1][start : start + len(own.vectors)] = word_vectors(own.vectors)
        self._features = FeatureMatrix(*parts, scales=[_FEATURE_VALUE, 1][: len(parts)])
        self._weights = np.ones(len(keys)) if are_complete else self._without_the_doubtful()

    def finder(self) -> MentionFinder:
        weights = self._solved(self._weights).T
        weights[: len(self._keys)] *= _FEATURE_VALUE
        kept = np.abs(weights).max(axis=1) >= _LEAST_WEIGHT
        kept[0] = kept[len(self._keys) :] = True
        keys = self._keys[kept[: len(self._keys)]]
        return MentionFinder(self._types, keys, weights[kept].astype(np.float32), self._likeness())

    def held_out(self, folds: Indices) -> list[list[Found]]:
        """Each sentence's mentions, by a finder that has not seen its fold."""
        of_words = np.repeat(folds, np.diff(self._starts))
        scores = np.zeros((len(of_words), 1 + len(PLACES) * len(self._types)))
        for fold in np.unique(folds):
            weights = self._solved(self._weights * (of_words != fold))
            held = np.flatnonzero(of_words == fold)
            scores[held] = self._features.dots(weights[:, :-1].copy(), held) + weights[:, -1]
        parts = zip(np.split(scores, self._starts[1:-1]), self._sentences, strict=True)
        return [_located(best_mentions(own), sentence, self._types) for own, sentence in parts]

    def _on_words(self, sentence: Analysed, mentions: Iterable[Mention]) -> list[Tagged]:
        places = ((sentence.wording.words_of(own.pieces), own.type) for own in mentions)
        return [Tagged(at[0], at[-1], self._types.index(kind)) for at, kind in places if at]

    def _without_the_doubtful(self) -> Floats:
        """A name that is marked in one sentence is no counter-example where it is unmarked."""
        tokens = [token for own in self._sentences for token in own.parse.tokens]
        marked = {token.form for token, tag in zip(tokens, self._tags, strict=True) if tag}
        is_doubtful = [own.form in marked and own.pos in ("NOUN", "PROPN") for own in tokens]
        return np.where((self._tags == 0) & is_doubtful, 0.0, 1.0)

    def _solved(self, weights: Floats) -> Floats:
        """A row for each tag, with its bias last.

        A tag's own SVM is joined by those of its type and of its place, which have more examples.
        """
        tags, count = self._tags, len(self._types)
        places, kinds = np.divmod(np.where(tags > 0, tags - 1, -1 - count * len(PLACES)), count)
        own = [tags == tag for tag in range(1 + len(PLACES) * count)]
        shared = []
        if count > 1:
            shared += [(tags > 0) & (kinds == kind) for kind in range(count)]
            shared += [places == place for place in PLACES]
        found = np.zeros((len(own) + len(shared), self._features.width + 1))
        problems = {}
        for row, members in enumerate([*own, *shared]):
            if weights[members].any() and weights[~members].any():
                problems[row] = solvers.classification_problem(2.0 * members - 1, _C, weights)
            else:
                found[row, -1] = 1 if weights[members].any() else -2
        with progress("learning mentions", None, "iterations") as advance:
            options = solvers.Options(
                tol=_TOL,
                threads=self._analyser.threads,
                on_progress=lambda steps, _: advance(steps),
            )
            solutions = solvers.SOLVERS["linear"](self._features, [*problems.values()], options)
        for row, solution in zip(problems, solutions, strict=True):
            found[row] = np.r_[self._features.weights(solution.coefficients), solution.intercept]
        by_tag, by_type, by_place = np.split(found, [len(own), len(own) + count])
        if shared:
            sums = np.tile(by_type, (len(PLACES), 1)) + np.repeat(by_place, count, axis=0)
            by_tag[1:] = by_tag[1:] / 2 + sums / 4
        by_tag[0, -1] -= _AGAINST_OUTSIDE
        return by_tag

    def _likeness(self) -> NDArray[np.float32]:
        """Such data has few counter-examples: to a finder of places, any name would be one."""
        if self._are_complete or self._sentences[0].vectors is None:
            return np.zeros((0, 0), np.float32)
        names = _names(self._tagged, self._sentences)
        vectors, kinds = self._analyser.names(names), [m.type for own in self._tagged for m in own]
        rows = np.zeros((len(self._types), vectors.shape[1] + 1), np.float32)
        for kind in set(kinds):
            own = np.unique(vectors[np.array(kinds) == kind], axis=0)
            rows[kind, :-1] = unit(total := own.sum(axis=0))
            # Each against the others, or a type of a few spans would take none but those.
            others = np.einsum("sf,sf->s", own, unit(total - own))
            rows[kind, -1] = np.quantile(others, _UNLIKE_SHARE)
        return rows


def _names(tagged: Sequence[list[Tagged]], sentences: Sequence[Analysed]) -> list[str]:
    return [
        " ".join(sentence.wording.forms[mention.first : mention.last + 1])
        for own, sentence in zip(tagged, sentences, strict=True)
        for mention in own
    ]


def _located(tagged: list[Tagged], sentence: Analysed, types: Sequence[str | None]) -> list[Found]:
    starts, ends = sentence.wording.starts, sentence.wording.ends
    return [
        Found(Mention(((starts[own.first], ends[own.last]),), types[own.type]), own.margin)
        for own in tagged
    ]
