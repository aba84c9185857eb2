"""Kernel objects: parameters only, composed with ``+``, ``*`` and weights."""

from __future__ import annotations

import copy
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from numbers import Real
from typing import Any, ClassVar

import numpy as np
import xxhash

from relsvm._util.arrays import Floats, index_range
from relsvm._util.checks import check_number
from relsvm.data.examples import Example, Pair
from relsvm.data.schema import aligned
from relsvm.errors import InputError
from relsvm.formats.frames import examples_from
from relsvm.kernels.axis import Axis
from relsvm.kernels.calls import EncodedCalls
from relsvm.kernels.context import Context
from relsvm.kernels.encoded import Encoded, Namer
from relsvm.kernels.parameters import Parameters

# The kernels that a file may name. Any other is the user's own.
BUILT_IN: dict[str, type[Kernel]] = {}
# Never part of UTF-8, so no two examples have the same bytes.
SEPARATOR = b"\xff"


class Kernel(Parameters):
    """The base of all kernels. One of your own needs a single method, ``compute``.

    Its public attributes are its parameters. It then composes with ``+`` and ``*``, and works
    with the cache, the store and ``GridSearchCV``.

    Attributes
    ----------
    weight : float
        A factor on its values; ``0.5 * kernel`` is a copy with half.
    name : str
        Its name in a sum, and for ``load(path, kernels=...)``. By default the class's.
    """

    name = "kernel"
    weight: float = 1.0
    # Computed faster than it could be read from a store or fetched from a cluster.
    cheap: ClassVar[bool] = False
    # Keeps numpy from treating `numpy.float64(2) * kernel` as an array operation.
    __array_ufunc__ = None

    def __init_subclass__(cls) -> None:
        named = isinstance(vars(cls).get("name"), str)
        if cls.__module__.startswith("relsvm.kernels."):
            if named and cls.name:
                BUILT_IN[cls.name] = cls
        elif cls.name == Kernel.name:
            cls.name = cls.__name__

    def compute(self, X: Any, Y: Any) -> Any:
        """The unweighted matrix of X against Y, which are small parts of the data.

        They are lists of ``Pair`` or ``Example``, or matrices if the data was one.
        """
        raise InputError(f"{type(self).__name__} must define compute(self, X, Y)")

    def __call__(self, X: Any, Y: Any = None, *, n_jobs: int | None = None) -> Floats:
        """The matrix of X against Y, or against itself."""
        self.check()
        rows = columns = Axis(examples_from(X))
        if Y is not None:
            columns = Axis(examples_from(Y), role="column")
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
        axis, context = Axis(examples_from(X)), Context(n_jobs)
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
        return type(self).compute not in (Kernel.compute, BasicKernel.compute)

    def encoding(self, examples: Sequence[Example], name: Namer, context: Context) -> Encoded:
        """The examples, ready for blocks of values."""
        if isinstance(self, BasicKernel) and not self._computes_in_python():
            return self.encode(examples, name, context)
        return EncodedCalls(self.compute, repr(self.saved_name()), examples, name)

    def family(self) -> str:
        """A store's key: equal for two kernels only if their values are, weight aside."""
        described = self.to_dict()
        if not self.is_built_in:
            from relsvm._util.fingerprint import fingerprint  # late, as few runs need it

            unweighted = {n: value for n, value in vars(self).items() if n != "weight"}
            described["code"] = fingerprint((type(self), *sorted(unweighted.items())))
        params = {n: float(v) if type(v) is int else v for n, v in described.items()}
        del params["weight"]
        return json.dumps(params, sort_keys=True)

    def identity(self) -> str:
        """Like ``family``, but quick, and good only within this process."""
        if self.is_built_in:
            return self.family()
        params = {n: value for n, value in self._parameters().items() if n != "weight"}
        return repr([id(type(self)), {n: v if _is_json(v) else id(v) for n, v in params.items()}])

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
            "parameters": {n: value for n, value in params.items() if _is_json(value)},
            "unsaved": [n for n, value in params.items() if not _is_json(value)],
            "weight": float(self.weight),
        }

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Kernel) or self.to_dict() != other.to_dict():
            return False
        both = zip(self.basics(), other.basics(), strict=True)
        return all(ours.identity() == theirs.identity() for ours, theirs in both)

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
        raise NotImplementedError

    def compute(self, X: Any, Y: Any) -> Any:
        """The engine's values, for a subclass to build on."""
        context, rows, columns = Context(), Axis(examples_from(X)), Axis(examples_from(Y))
        ours, theirs = (self.encode(a.examples, a.name, context) for a in (rows, columns))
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


def _is_json(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(_is_json, value))
    return isinstance(value, str | int | None) or (isinstance(value, float) and abs(value) < np.inf)
