"""Objects that are copied and saved by their parameters."""

import copy
import dataclasses
from typing import Any, TypeVar

from relsvm._util.parameters import Settable

Self = TypeVar("Self", bound="Parameters")
# A field's metadata: ``to_dict`` leaves it out at its default, so stored values keep their key.
OPTIONAL = {"optional": True}


class Parameters(Settable):
    """An object that is nothing but its parameters: its dataclass fields and public attributes."""

    name: str

    def _parameters(self) -> dict[str, Any]:
        fields = sorted(self._fields().values(), key=lambda field: field.kw_only is True)
        names = [field.name for field in fields] + [n for n in vars(self) if not n.startswith("_")]
        return {name: getattr(self, name) for name in names}

    def _fields(self) -> dict[str, dataclasses.Field[Any]]:
        return (
            {f.name: f for f in dataclasses.fields(self)} if dataclasses.is_dataclass(self) else {}
        )

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON, which ``kernel_from_dict`` reads back."""
        implied = {n: f.default for n, f in self._fields().items() if f.metadata == OPTIONAL}
        params = {name: _plain(value) for name, value in self._parameters().items()}
        return {"type": self.name} | {
            name: value
            for name, value in params.items()
            if name not in implied or value != implied[name]
        }

    def __sklearn_clone__(self: Self) -> Self:
        return copy.deepcopy(self)

    def __repr__(self) -> str:
        defaults = {"weight": 1} | {name: field.default for name, field in self._fields().items()}
        changed = {k: v for k, v in self._parameters().items() if _plain(v) != defaults.get(k, ...)}
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in changed.items())})"


def _plain(value: Any) -> Any:
    if isinstance(value, Parameters):
        return value.to_dict()
    if isinstance(value, tuple):
        return list(value)
    return value.tolist() if hasattr(value, "tolist") else value
