"""Small rewrite rules as features. docs/reference/rules.md defines them."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from relsvm import _rules
from relsvm._util.arrays import inverse_roots
from relsvm._util.checks import check_count, check_flag
from relsvm._util.progress import progress
from relsvm.data.examples import Example, Pair
from relsvm.data.representations import named_trees
from relsvm.data.schema import Reads
from relsvm.errors import DataWarning, InputError, LimitError
from relsvm.kernels.axis import Axis
from relsvm.kernels.base import BasicKernel
from relsvm.kernels.context import Context, thread_count
from relsvm.kernels.encoded import Namer
from relsvm.kernels.explicit import (
    KEY_VERSION,
    Keys,
    Listing,
    Numbering,
    SetListing,
    Vocabulary,
    keys_of,
    names_from,
    vocabulary_of,
)
from relsvm.kernels.inputs import examples_of
from relsvm.kernels.parameters import OPTIONAL
from relsvm.kernels.slots import check_representation, read_each, selected
from relsvm.solvers.features import SetRows

GROUPS = ("fragments", "rules", "edits", "words", "paths", "swaps")
# Keys take twice the room of columns, so only this many examples' are held at once.
_BATCH_EXAMPLES = 4096


@dataclass(eq=False, repr=False)
class RuleKernel(BasicKernel):
    """The dot product of two pairs' lists of small rewrite rules, so it is always valid.

    Each group of features is a set, scaled to length 1. An example that is not a pair has only
    fragments.

    Parameters
    ----------
    fragments : int, 0 to 8
        The most productions in a fragment of either tree.
    rules : bool
        A production of the text with one of the hypothesis whose root has the same placeholder.
    edits : bool
        The children that two such productions add, drop or swap.
    words : bool
        The words that only one side has.
    paths : bool
        The path between two anchors in the text, with the one in the hypothesis, if they differ.
    swaps : bool
        A word that only the text has, with one of the same tag that only the hypothesis has; and
        each of the latter with its relation.
    exclude : list of str, optional
        The spellings of features to leave out, in which ``*`` stands for any text.
    representation : str or None
        Read only the trees of this name, such as KeLP's ``"grct"``.
    """

    name = "rules"
    compares_structure = True

    fragments: int = 2
    rules: bool = True
    edits: bool = True
    words: bool = True
    paths: bool = field(default=False, kw_only=True, metadata=OPTIONAL)
    swaps: bool = field(default=False, kw_only=True, metadata=OPTIONAL)
    exclude: Sequence[str] | None = field(default=None, kw_only=True, metadata=OPTIONAL)
    representation: str | None = field(default=None, kw_only=True, metadata=OPTIONAL)

    def check(self) -> None:
        super().check()
        check_count("fragments", self.fragments, at_least=0)
        if self.fragments > (most := _rules.MAX_FRAGMENT_PRODUCTIONS):
            raise InputError(
                f"fragments must be at most {most}, got {self.fragments}; TreeKernel and "
                "PairKernel count fragments of any size"
            )
        for group in GROUPS[1:]:
            check_flag(group, getattr(self, group))
        if not any(getattr(self, group) for group in GROUPS):
            raise InputError(f"a RuleKernel needs at least one of {', '.join(GROUPS)}")
        check_representation(self.representation)
        if not isinstance(self.exclude, str | list | tuple | None) or not all(
            isinstance(name, str) and name.isprintable() for name in self._excluded()
        ):
            raise InputError(f"exclude must be a list of rules' spellings, got {self.exclude!r}")

    def adapt(self, examples: Sequence[Example]) -> None:
        """Warn of an exclusion that changes nothing, since a reading is no spelling."""
        if not self.exclude or not examples:
            return
        keys = replace(self, exclude=None).vocabulary(examples)
        known = vocabulary_of(keys)
        for name in self._excluded():
            if "*" in name:
                is_met = len(replace(self, exclude=[name]).vocabulary(examples)) < len(keys)
            else:
                is_met = known.find(keys_of([name]))[0] < len(keys)
            if not is_met:
                cause = "it takes a rule's spelling, in which * stands for any text"
                message = f"exclude: no training example has a rule {name!r}; {cause}"
                warnings.warn(message, DataWarning, stacklevel=2)

    def _excluded(self) -> Sequence[str]:
        return [self.exclude] if isinstance(self.exclude, str) else self.exclude or ()

    def reads(self) -> Reads:
        return Reads(trees=selected(self.representation), placeholders=True)

    def family(self) -> str:
        return f"{super().family()} keys {KEY_VERSION}"

    def features(self, example: Any) -> dict[str, float]:
        """One example's features by their spellings, group after group."""
        self.check()
        axis = Axis(examples_of([example]))
        keys, sizes, _ = self._extract(axis.examples, axis.name, 1)
        spellings = self.spell(axis.examples, keys).values()
        return dict(zip(spellings, np.repeat(inverse_roots(sizes), sizes).tolist(), strict=True))

    def vocabulary(self, X: Any, *, n_jobs: int | None = None) -> Keys:
        """The distinct keys of X's features, for a ``transform`` in which none share a column."""
        self.check()
        axis, vocabulary = Axis(examples_of(X)), Vocabulary()
        self.rows(axis.examples, axis.name, thread_count(n_jobs), vocabulary.add)
        return vocabulary.keys()

    def transform(
        self,
        X: Any,
        vocabulary: Keys | None = None,
        *,
        n_features: int = 2**22,
        n_jobs: int | None = None,
    ) -> Any:
        """The features as a CSR matrix, whose columns mean the same for any X.

        Parameters
        ----------
        X : examples
        vocabulary : array of keys, optional
            From ``vocabulary(X_train)``: a column for each, and other features are left out.
        n_features : int
            Without a vocabulary, a feature's column is its key modulo this, so that a few
            features share one, as with scikit-learn's ``FeatureHasher``.
        n_jobs : int, optional
        """
        from scipy.sparse import csr_matrix  # late, since training and predicting do without

        self.check()
        check_count("n_features", n_features)
        if n_features >= 2**31:
            raise InputError(f"n_features must be under 2**31, got {n_features}")
        axis, threads = Axis(examples_of(X)), thread_count(n_jobs)
        if vocabulary is None:
            modulus = np.uint64(n_features)
            rows = self.rows(
                axis.examples, axis.name, threads, lambda keys: (keys % modulus).astype(np.int32)
            )
        else:
            n_features = len(vocabulary)
            rows = self.rows(axis.examples, axis.name, threads, vocabulary_of(vocabulary).find)
        # The matrix class narrows indices to the 32 bits that LIBLINEAR and LIBSVM need.
        entries = rows.data, rows.indices, rows.indptr.copy()
        matrix = csr_matrix(entries, shape=(len(axis), n_features + 1))
        matrix.resize(len(axis), n_features)
        matrix.sum_duplicates()
        return self.weight**0.5 * matrix if self.weight != 1 else matrix

    def _listing(self) -> Listing:
        return _Rules(self)

    def rows(
        self, examples: Sequence[Example], name: Namer, threads: int, number: Numbering
    ) -> SetRows:
        """The unweighted features, just wide enough for the columns that ``number`` gives."""
        # Grown in place, since joining the batches would hold everything twice.
        columns, sizes = bytearray(), np.zeros((len(examples), len(GROUPS)), np.int64)
        with progress("listing rules", len(examples), "examples") as advance:
            for start in range(0, len(examples), _BATCH_EXAMPLES):
                batch = examples[start : start + _BATCH_EXAMPLES]
                keys, own, _ = self._extract(batch, names_from(name, start), threads)
                sizes[start : start + len(batch)] = own.reshape(-1, len(GROUPS))
                columns += number(keys).data
                advance(len(batch))
        return SetListing.sets(sizes, np.frombuffer(columns, np.int32))

    def spell(self, examples: Sequence[Example], keys: Keys) -> dict[int, str]:
        """The spellings of those ``keys`` that the examples have."""
        wanted = vocabulary_of(np.unique(keys))
        found, _, spellings = self._extract(examples, Axis(examples).name, 1, wanted)
        return dict(zip(found[wanted.find(found) < len(wanted)].tolist(), spellings, strict=True))

    def _extract(
        self,
        examples: Sequence[Example],
        name: Namer,
        threads: int,
        spelled: Vocabulary | None = None,
    ) -> tuple[Keys, Any, list[str]]:
        trees = read_each(lambda one: named_trees(one, self.representation), examples, name)
        # As for PairKernel, two trees from SVM-light-TK's format are a pair.
        is_pair = [
            len(own) == 2 and (isinstance(example, Pair) or not example.tree_names)
            for example, own in zip(examples, trees, strict=True)
        ]
        excluded = Vocabulary()
        excluded.add(keys_of(self._excluded()))
        patterns = [name.split("*") for name in self._excluded() if "*" in name]
        groups: Any = {group: bool(getattr(self, group)) for group in GROUPS[1:]}
        try:
            return _rules.extract(
                _rules.Selection(
                    int(self.fragments), **groups, excluded=excluded, patterns=patterns
                ),
                [tree.brackets for own in trees for tree in own],
                np.cumsum([0, *map(len, trees)], dtype=np.int64),
                np.array(is_pair, bool),
                spelled,
                threads,
            )
        except OverflowError as error:
            cause, at = error.args
        raise LimitError(f"{name(at)} is past a limit: it has {cause}")


class _Rules(SetListing):
    groups = GROUPS

    def rows(
        self, examples: Sequence[Example], name: Namer, context: Context, number: Numbering
    ) -> SetRows:
        return self.kernel.rows(examples, name, context.feature_threads, number)

    def spell(self, examples: Sequence[Example], keys: Keys) -> dict[int, str]:
        return self.kernel.spell(examples, keys)
