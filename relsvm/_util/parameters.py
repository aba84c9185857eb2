"""scikit-learn's parameter protocol, without the half second that importing it takes."""

import dataclasses
from typing import Any, ClassVar, TypeVar

from relsvm.errors import InputError

Self = TypeVar("Self", bound="Settable")


class Settable:
    """``get_params`` and ``set_params``, by default for the fields of a dataclass."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def _parameters(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def _assign(self, name: str, value: Any) -> None:
        setattr(self, name, value)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters; with ``deep``, also those of the parts, as ``part__parameter``."""
        params = self._parameters()
        for name, part in self._parameters().items():
            if deep and isinstance(part, Settable):
                params.update({f"{name}__{key}": value for key, value in part.get_params().items()})
        return params

    def set_params(self: Self, **params: Any) -> Self:
        """Set parameters by the names that ``get_params`` gives."""
        # A part is replaced before its own parameters are set.
        for key in sorted(params, key=lambda key: key.count("__")):
            if key not in self.get_params():
                known = ", ".join(self.get_params())
                raise InputError(f"{type(self).__name__} has no parameter {key!r}; it has {known}")
            name, nested, rest = key.partition("__")
            if nested:
                self._parameters()[name].set_params(**{rest: params[key]})
            else:
                self._assign(name, params[key])
        return self
