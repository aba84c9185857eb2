"""A digest of Python code and of what it refers to, equal from one process to the next."""

import sys
import sysconfig
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from relsvm._util.parameters import Settable

_LIBRARY_FOLDERS = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


def fingerprint(value: Any) -> str:
    """It follows functions to their constants, defaults, closures and globals.

    Helpers from installed libraries count by name. Raises ``TypeError`` for data that pickle
    refuses, such as an open file.
    """
    from pickle import PicklingError

    import joblib  # slow to import, and only a store of a custom kernel needs it

    try:
        return joblib.hash(_described(value, set(), follow=True))
    except (PicklingError, AttributeError) as error:
        raise TypeError(str(error)) from None


def _described(value: Any, seen: set[int], *, follow: bool = False) -> Any:
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, [_described(c, seen) for c in value.co_consts]
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    if isinstance(value, partial):
        return _each([value.func, *value.args, *sorted(value.keywords.items())], seen)
    if isinstance(value, MethodType):
        return _each([value.__func__, value.__self__], seen)
    if isinstance(value, staticmethod | classmethod):
        return _described(value.__func__, seen)
    if isinstance(value, property):
        return _described(value.fget, seen)
    if type(value) is tuple:
        return _each(value, seen)
    if hasattr(value, "cache_info"):  # what an lru_cache holds changes no value
        return _described(value.__wrapped__, seen)
    is_code = isinstance(value, FunctionType | type)
    if not is_code and (_is_library(type(value)) or not hasattr(value, "__dict__")):
        return value
    if id(value) in seen:
        return "seen"
    seen.add(id(value))
    if not is_code:
        return _each([type(value), *sorted(vars(value).items())], seen)
    name = f"{value.__module__}.{value.__qualname__}"
    if isinstance(value, type):
        own = [] if _is_library(value) else sorted(vars(value).items())
        members = [(n, m) for n, m in own if n == "__call__" or not n.startswith(("__", "_abc"))]
        # Stores hold keys that were made before kernels had this base.
        bases = [object if base is Settable else base for base in value.__bases__]
        return name, _each([*members, *bases], seen)
    cells = [cell.cell_contents for cell in value.__closure__ or ()]
    defaults = [*(value.__defaults__ or ()), *sorted((value.__kwdefaults__ or {}).items())]
    if _is_library(value) and not follow and "<" not in name:
        return name
    used = [(n, value.__globals__[n]) for n in _names(value.__code__) if n in value.__globals__]
    return name, _each([value.__code__, *defaults, *cells, *used], seen)


def _each(values: Any, seen: set[int]) -> list[Any]:
    return [_described(value, seen) for value in values]


def _names(code: CodeType) -> list[str]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return sorted(set(code.co_names).union(*inner))


def _is_library(code: Any) -> bool:
    package = str(code.__module__).partition(".")[0]
    path = getattr(sys.modules.get(code.__module__), "__file__", None) or ""
    return package in (*sys.stdlib_module_names, "relsvm") or path.startswith(_LIBRARY_FOLDERS)
