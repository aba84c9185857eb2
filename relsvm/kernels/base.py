"""Kernel objects: parameters only, composed with ``+``, ``*`` and weights."""

from __future__ import annotations

import copy
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from numbers import Real
from typing import Any, ClassVar, NamedTuple

import numpy as np
import xxhash

from relsvm._util.arrays import Floats, index_range
from relsvm._util.checks import check_number
from relsvm.data.examples import Example, Pair
from relsvm.data.schema import Reads, aligned
from relsvm.data.trees import Tree
from relsvm.errors import InputError
from relsvm.kernels.axis import Axis
from relsvm.kernels.calls import EncodedCalls
from relsvm.kernels.context import Context
from relsvm.kernels.encoded import Encoded, Encoder, Namer
from relsvm.kernels.explicit import Listing
from relsvm.kernels.inputs import examples_of
from relsvm.kernels.parameters import Parameters
from relsvm.kernels.state import LEARNT, digest_of, digests_of, is_json, state_of

# The kernels that a file may name. Any other is the user's own.
BUILT_IN: dict[str, type[Kernel]] = {}
# Never part of UTF-8, so no two examples have the same bytes.
SEPARATOR = b"\xff"
_HOME = "relsvm.kernels."
# Of a kernel's largest value. Code that computes in float32 is steady to about a tenth of this.
_ROUNDING = 1e-5


class ComparedTrees(NamedTuple):
    """How a kernel set two examples side by side, for an explanation.

    A meeting is a slot of the first example, its tree, one of the second's, and the sign of their
    subset tree kernel. ``links`` maps the first's placeholders to the second's.
    """

    examples: tuple[Example, Example]
    links: dict[str, str]
    meetings: list[tuple[int, Tree, Tree, float]]
    decay: float
    normalize: bool


class Kernel(Parameters):
    """The base of all kernels. One of your own needs one method: ``features`` or ``compute``.

    Its public attributes are its parameters. It then composes with ``+`` and ``*``, and works
    with the cache, the store and ``GridSearchCV``.

    Attributes
    ----------
    weight : float
        A factor on its values; ``0.5 * kernel`` is a copy with half.
    name : str
        Its name in a sum, and for ``load(path, kernels=...)``. By default the class's.
    reads_columns : list of str
        The examples' ``columns`` that a kernel of your own reads, or "id" or "group". A model
        file keeps no others.
    """

    name = "kernel"
    reads_columns: Sequence[str] = ()
    weight: float = 1.0
    # Computed faster than it could be read from a store or fetched from a cluster.
    cheap: ClassVar[bool] = False
    # On the shape of trees. Such terms' weights are the ones that ``tune`` varies.
    compares_structure: ClassVar[bool] = False
    # Its input is the matrix of its values, not examples.
    takes_matrix: ClassVar[bool] = False
    # Keeps numpy from treating `numpy.float64(2) * kernel` as an array operation.
    __array_ufunc__ = None

    def __init_subclass__(cls) -> None:
        named = isinstance(vars(cls).get("name"), str)
        if cls.__module__.startswith(_HOME):
            if named and cls.name:
                BUILT_IN[cls.name] = cls
        elif cls.name == Kernel.name:
            cls.name = cls.__name__

    def features(self, example: Any) -> Mapping[str, float]:
        """One example's features by name, if the kernel is their dot product."""
        raise InputError(
            f"{type(self).__name__} must define compute(self, X, Y) or features(self, example)"
        )

    def compute(self, X: Any, Y: Any) -> Any:
        """The unweighted matrix of X against Y, which are small parts of the data.

        They are lists of ``Pair`` or ``Example``, or matrices if the data was one.
        """
        return _matrix(self._way_to_encode(), examples_of(X), examples_of(Y))

    def __call__(self, X: Any, Y: Any = None, *, n_jobs: int | None = None) -> Floats:
        """The matrix of X against Y, or against itself."""
        self.check()
        rows = columns = Axis(examples_of(X))
        if Y is not None:
            columns = Axis(examples_of(Y), role="column")
            rows = Axis(aligned(rows.examples, columns.examples))
        context = Context(n_jobs)
        items = index_range(0, len(rows))

        def block(basic: Kernel) -> Floats:
            ours, theirs = rows.encoded(basic, context), columns.encoded(basic, context)
            ours.check_job(theirs)
            return ours.block(items, theirs, None, Y is None, context)

        terms = (term.evaluate(block) for term in self.terms().values())
        values = reduce(np.add, terms)
        context.cutoffs.warn()
        return rows.finite(values, items)

    def diag(self, X: Any, *, n_jobs: int | None = None) -> Floats:
        """Each example's kernel with itself."""
        self.check()
        axis, context = Axis(examples_of(X)), Context(n_jobs)
        items = index_range(0, len(axis))
        values = self.evaluate(lambda basic: axis.encoded(basic, context).diagonal(items, context))
        context.cutoffs.warn()
        return axis.finite(values, items)

    def check(self) -> None:
        """Raise an ``InputError`` if a parameter is out of range."""
        check_number("a kernel's weight", self.weight, at_least=0)
        if type(self).__call__ is not Kernel.__call__ and not self._computes_in_python():
            raise InputError(
                f"{type(self).__name__} overrides __call__, which training never uses: "
                "define compute(self, X, Y)"
            )

    def adapt(self, examples: Sequence[Example]) -> None:
        """Called on the copy that training uses, to set what depends on the training data."""

    def reads(self) -> Reads:
        """The parts of an example that it looks at."""
        return Reads(None, None, None)

    def idle_parameters(self) -> set[str]:
        """Those that change nothing, as the others now stand."""
        return set()

    def feature_listing(self) -> Listing | None:
        """Its features, if it is their dot product. A subclass inherits no such claim."""
        if self.is_built_in:
            return self._listing()
        is_listed = self._has_own_features() and not self._computes_in_python()
        return Listing(self) if is_listed else None

    def may_be_indefinite(self) -> bool:
        return not (self.feature_listing() or (self.is_built_in and self._is_valid()))

    def searches_links(self) -> bool:
        """Whether it is indefinite as K_max is, by how it treats the correspondences."""
        return False

    def compared_trees(self, first: Example, second: Example) -> ComparedTrees | None:
        """For a kernel that links placeholders or counts subset trees."""
        return None

    def _listing(self) -> Listing | None:
        return None if type(self).features is Kernel.features else Listing(self)

    def _is_valid(self) -> bool:
        return True

    def basics(self) -> Iterator[Kernel]:
        """The kernels at the leaves of the expression."""
        yield self

    def terms(self) -> dict[str, Kernel]:
        """Named kernels, none of them a sum, that add up to this one."""
        return {self.name: self}

    def evaluate(self, value_of: Callable[[Kernel], Floats]) -> Floats:
        """Combine the unweighted values of the basic kernels."""
        values = self._unweighted(value_of)
        return values if self.weight == 1 else self.weight * values

    def _unweighted(self, value_of: Callable[[Kernel], Floats]) -> Floats:
        return value_of(self)

    @property
    def is_built_in(self) -> bool:
        return BUILT_IN.get(self.name) is type(self)

    def _computes_in_python(self) -> bool:
        return type(self).compute is not Kernel.compute

    def _has_own_features(self) -> bool:
        method = type(self).features
        return callable(method) and not method.__module__.startswith(_HOME)

    def _way_to_encode(self) -> Encoder:
        return Listing(self).encode

    def encoding(self, examples: Sequence[Example], name: Namer, context: Context) -> Encoded:
        """The examples, ready for blocks of values."""
        if self._computes_in_python():
            return EncodedCalls(self.compute, repr(self.saved_name()), examples, name)
        return self._way_to_encode()(examples, name, context)

    def family(self) -> str:
        """A store's key: equal for two kernels only if their values are, weight aside."""
        described = self.to_dict()
        if not self.is_built_in:
            from relsvm._util.fingerprint import fingerprint  # late, as few runs need it

            described["code"] = fingerprint((type(self), *sorted(state_of(self).items())))
        params = {n: float(v) if type(v) is int else v for n, v in described.items()}
        del params["weight"]
        return json.dumps(params, sort_keys=True)

    def identity(self, *, across_copies: bool = False) -> str:
        """Like ``family``, but quick, and good only within this process.

        ``across_copies`` takes longer: a private array or dict then counts by its content.
        """
        if self.is_built_in:
            return self.family()
        state = {
            n: v if is_json(v) else (digest_of(v) if across_copies and n[0] == "_" else id(v),)
            for n, v in state_of(self).items()
        }
        return repr([id(type(self)), state])

    def content(self, example: Example) -> bytes:
        """All of the example that the kernel may read: the rest of a store's key."""
        # A Pair's placeholders mean something else than the same spelling in a lone tree.
        parts = [b"pair" if isinstance(example, Pair) else b"example"]
        parts += [tree.brackets.encode() for tree in example.trees]
        for vector in example.vectors:
            parts.append(b"vector " + xxhash.xxh3_128_hexdigest(vector.tobytes()).encode())
        is_custom = not self.is_built_in
        if is_custom or getattr(self, "representation", None):
            parts.append(ascii((example.tree_names, example.vector_names)).encode())
        if is_custom:
            widths, features = [v.width for v in example.vectors], sorted(example.features.items())
            parts.append(
                ascii((features, widths, example.id, example.group, example.columns)).encode()
            )
        return SEPARATOR.join(parts)

    def saved_name(self) -> str:
        """A subclass of a built-in kernel goes by its class's name, unless it sets its own."""
        return self.name if self.is_built_in or self.name not in BUILT_IN else type(self).__name__

    def _parameters(self) -> dict[str, Any]:
        return {**super()._parameters(), "weight": self.weight}

    def to_dict(self) -> dict[str, Any]:
        if self.is_built_in:
            return super().to_dict()
        params = {n: v for n, v in self._parameters().items() if n not in ("weight", "name")}
        return {
            "type": "custom",
            "name": self.saved_name(),
            "parameters": {n: value for n, value in params.items() if is_json(value)},
            "unsaved": [n for n, value in params.items() if not is_json(value)],
            "weight": float(self.weight),
        }

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Kernel) or self.to_dict() != other.to_dict():
            return False
        ours, theirs = ([b.identity(across_copies=True) for b in k.basics()] for k in (self, other))
        return ours == theirs

    def __add__(self, other: Kernel) -> Kernel:
        return _composed("sum", self, other) if isinstance(other, Kernel) else NotImplemented

    def __radd__(self, other: int) -> Kernel:
        # The 0 that sum() starts from.
        return copy.deepcopy(self) if other == 0 else NotImplemented

    def __mul__(self, other: Kernel | float) -> Kernel:
        if isinstance(other, Kernel):
            return _composed("product", self, other)
        if not isinstance(other, Real):
            return NotImplemented
        return copy.deepcopy(self).set_params(weight=self.weight * other)

    __rmul__ = __mul__


@dataclass(eq=False, repr=False)
class BasicKernel(Kernel):
    """A kernel with an engine of its own. Subclasses are dataclasses of their parameters."""

    weight: float = field(default=1.0, kw_only=True)

    def encode(self, examples: Sequence[Example], name: Namer, context: Context) -> Encoded:
        """Prepare the examples, or say which of them this kernel cannot take."""
        return (self._listing() or Listing(self)).encode(examples, name, context)

    def _way_to_encode(self) -> Encoder:
        return super()._way_to_encode() if self._has_own_features() else self.encode


def adapted(kernel: Kernel, examples: Sequence[Example]) -> Kernel:
    """The copy that training on these examples uses."""
    kernel = copy.deepcopy(kernel)
    for basic in kernel.basics():
        is_watched = not basic.is_built_in and type(basic).adapt is not Kernel.adapt
        before = digests_of(basic) if is_watched else {}
        basic.adapt(examples)
        if is_watched:
            changed = {name for name, _ in digests_of(basic).items() - before.items()}
            setattr(basic, LEARNT, tuple(changed.union(getattr(basic, LEARNT, ()))))
    return kernel


def reads_of(kernel: Kernel) -> Reads:
    """Of the whole expression. Code of the user's own may read anything."""
    own = (b.reads() if b.is_built_in else b.reads() | Kernel.reads(b) for b in kernel.basics())
    return reduce(Reads.__or__, own)


def sample_values(basic: Kernel, rows: Sequence[Example], columns: Sequence[Example]) -> Floats:
    """A few unweighted values, computed afresh and counted nowhere."""
    return _matrix(basic.encoding, rows, columns)


def agree(kept: Any, computed: Floats) -> bool:
    """Whether values of a user's kernel are the same as before, but for rounding."""
    slack = _ROUNDING * np.abs(computed).max()
    return np.shape(kept) == computed.shape and bool((np.abs(computed - kept) <= slack).all())


def _matrix(encode: Encoder, rows: Sequence[Any], columns: Sequence[Any]) -> Floats:
    context = Context()
    ours, theirs = (encode(a.examples, a.name, context) for a in (Axis(rows), Axis(columns)))
    values = ours.block(index_range(0, len(rows)), theirs, None, False, context)
    context.cutoffs.warn()
    return values


def __getattr__(name: str) -> type[Kernel]:
    # Version 0.1 defined these two here, and its pickles say so.
    if name not in ("Sum", "Product"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return BUILT_IN[name.lower()]


def _composed(operation: str, first: Kernel, second: Kernel) -> Kernel:
    # By name, since sums and products are built on this module.
    composite: Any = BUILT_IN[operation]
    return composite.of(first, second)
